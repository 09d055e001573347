"""The interface that every way of isolating a call implements."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import Any, ClassVar

from fumehood.worker.messages import Call, Setup

OnProgress = Callable[[float, float | None], Awaitable[None]]


async def ignore_progress(done: float, total: float | None) -> None:
    pass


class Backend(ABC):
    name: ClassVar[str]
    """What results give as `isolation`."""

    def __init__(self, setup: Setup, roots: Sequence[Path]) -> None:
        self.setup = setup
        self.roots = roots

    @abstractmethod
    async def start(self) -> str:
        """Prove that it works here, and say in a few words with what. Raises `SandboxUnavailable`."""

    @abstractmethod
    async def run(self, call: Call, on_progress: OnProgress) -> Any:
        """The unchecked result of a fresh worker, which is ended however this ends. Raises `ToolError`."""

    @abstractmethod
    async def aclose(self) -> None:
        """Leave nothing running."""
