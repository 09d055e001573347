from abc import ABC, abstractmethod
from collections.abc import Callable

from fumehood.service.server import Server

Load = Callable[[], Server]
"""Reads the policy afresh, and makes a server of it."""


class Transport(ABC):
    """Carries messages between clients and their `Session`s, and bounds what it reads."""

    @abstractmethod
    async def serve(self, load: Load) -> None:
        """Return when there will be no more clients, with every server that was loaded closed."""
