"""How a forked child becomes a confined worker or helper."""

import contextlib
import math
import os
import resource
import socket
import struct
import sys
from collections.abc import Sequence
from multiprocessing.connection import Connection
from typing import NamedTuple, Self

from fumehood.toolkit.errors import SandboxUnavailable
from fumehood.toolkit.grant import MEGABYTE, Limits
from fumehood.toolkit.parallel import Channel, Helpers
from fumehood.worker import landlock, libc, runtime, seccomp
from fumehood.worker.messages import Setup

assert sys.platform == "linux"

MAX_DESCRIPTORS = 256
MAX_HELPERS = 8
LEAST_HELPER_MEMORY = 128 * MEGABYTE
WORKER_SHARE = 1 / 3
"""Of the call's memory, once it has helpers. They divide the rest."""


class Seal(NamedTuple):
    """What a worker tells the parent, along with its rulesets, before it parses anything."""

    memory: int
    seconds: int
    helpers: int

    def pack(self) -> bytes:
        return struct.pack("QQQ", *self)

    @classmethod
    def unpack(cls, data: bytes) -> Self:
        return cls(*struct.unpack("QQQ", data))


class Confinement:
    """Everything that can be worked out once, in the parent."""

    def __init__(self, setup: Setup) -> None:
        machine = os.uname().machine
        if machine not in seccomp.ARCHITECTURES or sys.maxsize < 1 << 32:
            raise SandboxUnavailable(f"there is a system call filter only for 64-bit x86 and Arm, not {machine}")
        self._filter = seccomp.build_filter(machine)
        self.abi = landlock.abi_version()
        if setup.landlock_abi is not None:
            self.abi = min(self.abi, setup.landlock_abi)
        self._code = [
            (path, landlock.READ_FILE | landlock.READ_FOLDER * os.path.isdir(path))
            for path in runtime.outermost(map(os.path.realpath, runtime.code_paths(setup.plugins)))
        ]
        self.processors = len(os.sched_getaffinity(0))
        self.measure()

    def measure(self) -> None:
        """Note the parent's address space: a child's memory limit comes on top of it."""
        with open("/proc/self/statm", "rb") as status:
            self._inherited = int(status.read().split()[0]) * resource.getpagesize()

    def enter(self) -> None:
        """The part that is the same for every call, done while the child waits for one."""
        libc.die_with_parent()
        _lower(0, resource.RLIMIT_NOFILE, MAX_DESCRIPTORS)
        seccomp.install(self._filter)

    def limit_memory(self, memory: float, pid: int = 0) -> None:
        _lower(pid, resource.RLIMIT_AS, self._inherited + int(memory))

    def new_ruleset(self) -> int:
        ruleset = landlock.new_ruleset(self.abi)
        for path, rights in self._code:
            landlock.allow_path(ruleset, path, rights)
        return ruleset

    def enter_as_helper(self, seal: Seal, rulesets: Sequence[int]) -> None:
        self.enter()
        self.limit_memory(seal.memory * (1 - WORKER_SHARE) / seal.helpers)
        _lower(0, resource.RLIMIT_CPU, seal.seconds)
        for ruleset in rulesets:
            landlock.enforce(ruleset)


def _lower(pid: int, which: int, value: int) -> None:
    ceiling = resource.prlimit(pid, which)[1]
    value = value if ceiling == resource.RLIM_INFINITY else min(value, ceiling)
    resource.prlimit(pid, which, (value, value))


def _open_folder(root: str, folder: str) -> int:
    """Step by step, so that a link swapped in since the policy's check cannot lead out of the root."""
    descriptor = os.open(root, os.O_PATH | os.O_DIRECTORY)
    for name in folder.split("/")[:-1]:
        inner = os.open(name, os.O_PATH | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=descriptor)
        os.close(descriptor)
        descriptor = inner
    return descriptor


class KernelCage:
    """A `Cage`, and its source of `Helpers`. `link` leads to the parent."""

    start_seconds = 0.002

    def __init__(self, confinement: Confinement, link: socket.socket) -> None:
        self._confinement = confinement
        self._link = link
        self._enforced: list[int] = []
        self._final = confinement.new_ruleset() if confinement.abi else None
        self.count = 1

    def limit(self, limits: Limits) -> None:
        memory = limits.memory_mb * MEGABYTE
        affordable = int(memory * (1 - WORKER_SHARE) / LEAST_HELPER_MEMORY)
        self.count = max(1, min(self._confinement.processors, affordable, MAX_HELPERS))
        self._seal = Seal(memory, math.ceil(limits.seconds) + 1, self.count)
        self._confinement.limit_memory(memory)
        _lower(0, resource.RLIMIT_CPU, self._seal.seconds)

    def narrow(self, root: str, folder: str) -> None:
        descriptor = _open_folder(root, folder)
        if self._final is not None:
            ruleset = self._confinement.new_ruleset()
            landlock.allow(ruleset, descriptor, landlock.READ_FILE | landlock.READ_FOLDER)
            self._enforce(ruleset)
        os.close(descriptor)

    def lock(self, root: str, folder: str, paths: Sequence[str]) -> Helpers:
        if self._final is not None:
            if paths:
                descriptor = _open_folder(root, folder)
                for path in paths:
                    with contextlib.suppress(OSError):  # it stays locked, and reading it will say so
                        landlock.allow_path(self._final, path or ".", landlock.READ_FILE, descriptor)
                os.close(descriptor)
            self._enforce(self._final)
        socket.send_fds(self._link, [self._seal.pack()], self._enforced)
        for ruleset in self._enforced:  # while it is open, rules can be added for future helpers
            os.close(ruleset)
        return self

    def _enforce(self, ruleset: int) -> None:
        landlock.enforce(ruleset)
        self._enforced.append(ruleset)

    def start(self, slot: int) -> Channel:
        ours, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(self._link, [bytes([slot])], [theirs.fileno()])
        return Connection(ours.detach())

    def stop(self, slot: int) -> None:
        """Nothing to do: the parent kills a helper as soon as its channel is closed."""
