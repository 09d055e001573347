"""The two container backends. In both, each call gets the same fresh, confined worker as in `process`."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import anyio

from fumehood.isolation.backend import Backend, OnProgress, Settings, identity
from fumehood.isolation.container import Container
from fumehood.isolation.engine import Engine, Plan
from fumehood.isolation.mounts import Mount, inner_root, needed_part, plugin_mounts, project_mounts
from fumehood.toolkit.errors import SandboxUnavailable
from fumehood.worker.messages import Call, Setup
from fumehood.worker.multiplex import fingerprint

KEPT_WARM = 4
"""Past this many, idle containers make way for new ones. `workers` bounds the busy ones."""


def _has_entries(folder: str) -> bool:
    try:
        with os.scandir(folder) as entries:
            return next(entries, None) is not None
    except OSError:
        return False


class _ContainerBackend(Backend):
    _engine: Engine
    _calls = 1
    """How many a container runs at once."""

    def __init__(self, setup: Setup, roots: Sequence[Path], settings: Settings) -> None:
        plugins, self._plugin_mounts = plugin_mounts(setup.plugins)
        super().__init__(setup.model_copy(update={"plugins": plugins}), roots, settings)
        self._fingerprint = fingerprint()
        self._containers: list[Container] = []
        """Each that has not been removed."""

    def seen_as(self, root: str) -> str:
        return root and str(inner_root(Path(root)))

    async def start(self) -> str:
        """The trial container gets no user file, and does not stay."""
        self._engine = await anyio.to_thread.run_sync(Engine, self.settings, abandon_on_cancel=True)
        trial = self._launch(self.setup.model_copy(update={"rehearse": False}), "", [], 0)
        try:
            with trial.in_use():
                self.landlock_abi = await trial.landlock_abi()
            self._check_fitness()
        except BaseException:
            await self.aclose()
            raise
        trial.retire()
        landlock = f"Landlock ABI {self.landlock_abi}" if self.landlock_abi else "no Landlock"
        return f"{self._engine.description}, image {self._engine.image}, {landlock}, seccomp"

    def _check_fitness(self) -> None:
        """Raise `SandboxUnavailable` if what the trial found is not good enough."""

    def _launch(self, setup: Setup, root: str, mounts: Sequence[Mount], memory_mb: int) -> Container:
        # An engine in a virtual machine shows its own, empty folder in place of one that it does not share.
        filled = mounts[0].target if mounts and _has_entries(mounts[0].source) else ""
        idle_seconds = self.settings.idle_seconds
        arguments = [self._fingerprint, setup.model_dump_json(), filled, str(self._calls), str(idle_seconds + 60)]
        plan = Plan(arguments, [*mounts, *self._plugin_mounts], root, self._calls, memory_mb)
        self._containers = [container for container in self._containers if not container.is_removed]
        self._containers.append(Container(self._engine, plan, idle_seconds))
        return self._containers[-1]

    async def _run_in(self, container: Container, call: Call, on_progress: OnProgress) -> Any:
        grant = call.grant.model_copy(update={"root": self.seen_as(call.grant.root)})
        with container.in_use():
            if not await container.landlock_abi() and self.landlock_abi:
                container.retire()
                raise SandboxUnavailable(
                    "The container engine has lost Landlock since fumehood started, so nothing was read. "
                    "Run `fumehood doctor`, then restart fumehood."
                )
            return await container.run(call.model_copy(update={"grant": grant}), on_progress)

    async def aclose(self) -> None:
        for container in self._containers:
            container.retire()
        while self._containers:
            await self._containers.pop().aclose()
        self._engine.close()


class WarmBackend(_ContainerBackend):
    """One container for each root in use, which serves many calls."""

    name = "container"

    def __init__(self, setup: Setup, roots: Sequence[Path], settings: Settings) -> None:
        super().__init__(setup, roots, settings)
        self._calls = settings.workers
        self._warm: dict[str, tuple[object, Container]] = {}
        """By root, each with what was mounted there when it started."""

    def _check_fitness(self) -> None:
        if self.settings.automatic and not self.landlock_abi:
            raise SandboxUnavailable("the engine has no Landlock, so a call could read all of its root")

    async def run(self, call: Call, on_progress: OnProgress) -> Any:
        return await self._run_in(self._container_for(call), call, on_progress)

    def _container_for(self, call: Call) -> Container:
        root = call.grant.root
        mounts = project_mounts(root) if root else []
        state = [(mount, identity(mount.source)) for mount in mounts]
        if root in self._warm:
            mounted, container = self._warm[root]
            if container.is_open and mounted == state:
                return container
            container.retire()
        self._make_room()
        setup = self.setup.model_copy(update={"preload": call.preload})
        container = self._launch(setup, root, mounts, self.settings.memory_mb)
        self._warm[root] = state, container
        return container

    def _make_room(self) -> None:
        self._warm = {root: entry for root, entry in self._warm.items() if entry[1].is_open}
        idle = sorted((each for _, each in self._warm.values() if not each.users), key=lambda each: each.last_used)
        for container in idle[: max(0, len(self._warm) + 1 - KEPT_WARM)]:
            container.retire()


class PerCallBackend(_ContainerBackend):
    """A new container for each call, which is shown only that call's target."""

    name = "container-per-call"

    async def run(self, call: Call, on_progress: OnProgress) -> Any:
        grant = call.grant
        # The engine follows links when it mounts, and on a shared server callers can swap a target for one.
        mounts = project_mounts(grant.root, "" if self.setup.shared else needed_part(grant)) if grant.root else []
        setup = self.setup.model_copy(update={"preload": call.preload, "rehearse": False})
        container = self._launch(setup, grant.root, mounts, grant.limits.memory_mb)
        try:
            return await self._run_in(container, call, on_progress)
        finally:
            container.retire()
