"""`--no-sandbox`: a plain subprocess for each call, with a deadline and a memory watchdog."""

import contextlib
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import anyio
import psutil
from anyio.abc import Process

from fumehood.isolation.backend import Backend, OnProgress, Settings
from fumehood.isolation.conversation import WorkerDied, converse
from fumehood.toolkit.errors import ToolError
from fumehood.toolkit.grant import MEGABYTE
from fumehood.worker import runtime
from fumehood.worker.messages import Call, Setup

WATCH_SECONDS = 0.02
INTERPRETER_MEMORY = 64 * MEGABYTE
"""Allowed for each process on top of the call's limit, as in the other backends."""


def _family(worker: Process) -> list[psutil.Process]:
    with contextlib.suppress(psutil.Error):
        if worker.returncode is None:
            head = psutil.Process(worker.pid)
            return [head, *head.children(recursive=True)]
    return []


async def _end(worker: Process) -> None:
    for process in _family(worker):
        with contextlib.suppress(psutil.Error):
            process.kill()
    with anyio.CancelScope(shield=True):
        await worker.aclose()


async def _watch_memory(worker: Process, limit: int, killed: list[int]) -> None:
    """Kill the largest process. If that is a helper, the call goes on without the file that it held."""
    while True:
        await anyio.sleep(WATCH_SECONDS)
        with contextlib.suppress(psutil.Error):
            sizes = {process: process.memory_info().rss for process in _family(worker)}
            if sum(max(size - INTERPRETER_MEMORY, 0) for size in sizes.values()) > limit:
                largest = max(sizes, key=sizes.__getitem__)
                killed.append(largest.pid)
                largest.kill()


class UnconfinedBackend(Backend):
    name = "none"

    def __init__(self, setup: Setup, roots: Sequence[Path], settings: Settings) -> None:
        super().__init__(setup, roots, settings)
        self._spares: list[Process] = []

    async def start(self) -> str:
        self._spares.append(await self._spawn())
        return "a plain subprocess"

    async def _spawn(self) -> Process:
        return await anyio.open_process(
            runtime.command("fumehood.worker.plain", self.setup),
            stderr=subprocess.DEVNULL,
            cwd="/",
            env=runtime.environment(),
            start_new_session=True,
        )

    async def run(self, call: Call, on_progress: OnProgress) -> Any:
        self.setup = self.setup.model_copy(update={"preload": tuple({*self.setup.preload, *call.preload})})
        while self._spares and self._spares[-1].returncode is not None:
            await _end(self._spares.pop())
        worker = self._spares.pop() if self._spares else await self._spawn()
        try:
            if not self._spares:
                await self.start()
            return await self._supervise(worker, call, on_progress)
        finally:
            await _end(worker)

    @staticmethod
    async def _supervise(worker: Process, call: Call, on_progress: OnProgress) -> Any:
        assert worker.stdin
        assert worker.stdout
        limits = call.grant.limits
        killed: list[int] = []
        async with anyio.create_task_group() as group:
            group.start_soon(_watch_memory, worker, limits.memory_mb * MEGABYTE, killed)
            try:
                return await converse(worker.stdin, worker.stdout, call, on_progress)
            except WorkerDied:
                with anyio.move_on_after(1):
                    await worker.wait()
                failure = ToolError(limits.out_of_memory(call.name)) if killed else WorkerDied(call, worker.returncode)
            except ToolError as error:
                failure = error
            finally:
                group.cancel_scope.cancel()
        raise failure  # out here, the task group does not wrap it

    async def aclose(self) -> None:
        while self._spares:
            await _end(self._spares.pop())
