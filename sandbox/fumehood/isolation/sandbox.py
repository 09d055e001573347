"""Choose a backend by trying it, and run calls on it. Nothing here ever falls back to `none`."""

import logging
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import anyio

from fumehood.isolation.backend import Backend, OnProgress
from fumehood.toolkit.errors import SandboxUnavailable
from fumehood.worker.messages import Call, Setup

log = logging.getLogger(__name__)

UNCONFINED = "none"


def _process(setup: Setup, roots: Sequence[Path]) -> Backend:
    if sys.platform == "linux":
        from fumehood.isolation.process import ProcessBackend

        return ProcessBackend(setup, roots)
    raise SandboxUnavailable("it needs Linux (on Windows, WSL 2 will do)")


def _unconfined(setup: Setup, roots: Sequence[Path]) -> Backend:
    from fumehood.isolation.unconfined import UnconfinedBackend

    return UnconfinedBackend(setup, roots)


CONFINING: dict[str, Callable[[Setup, Sequence[Path]], Backend]] = {"process": _process}
"""In the order in which `auto` tries them."""
BACKENDS = {**CONFINING, UNCONFINED: _unconfined}


class Sandbox:
    def __init__(self, choice: str, setup: Setup, roots: Sequence[Path], max_workers: int) -> None:
        self._names = list(CONFINING) if choice == "auto" else [choice]
        self._setup = setup
        self._roots = roots
        self._backend: Backend | None = None
        self._starting = anyio.Lock(fast_acquire=True)
        self._workers = anyio.Semaphore(max_workers, fast_acquire=True)

    async def backend(self) -> Backend:
        """Started on first use. If that fails, the next use tries again."""
        async with self._starting:
            self._backend = self._backend or await self._first_that_works()
            return self._backend

    async def _first_that_works(self) -> Backend:
        reasons = []
        for name in self._names:
            try:
                backend = BACKENDS[name](self._setup, self._roots)
                log.info("isolation: %s (%s)", name, await backend.start())
            except SandboxUnavailable as error:
                reasons.append(f"{name}: {error}")
            else:
                return backend
        raise SandboxUnavailable(
            f"No sandbox works on this machine, so nothing was read. {'; '.join(reasons)}. Run `fumehood doctor` "
            "for details. To go without one, for files that you trust, start fumehood with --no-sandbox."
        )

    async def run(self, call: Call, on_progress: OnProgress) -> tuple[str, Any]:
        """The name of the backend, and the worker's unchecked result."""
        backend = await self.backend()
        async with self._workers:
            return backend.name, await backend.run(call.model_copy(update={"isolation": backend.name}), on_progress)

    async def aclose(self) -> None:
        if self._backend:
            await self._backend.aclose()
