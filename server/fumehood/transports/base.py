from abc import ABC, abstractmethod

from fumehood.service.server import Server


class Transport(ABC):
    """Carries bytes between clients and a `Session` for each. It bounds what it reads, and parses nothing."""

    @abstractmethod
    async def serve(self, server: Server) -> None:
        """Return when there will be no more clients."""
