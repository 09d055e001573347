"""Sharing the workers between callers: a bounded queue, in which the caller who has least goes first."""

import contextlib
import os
from collections import Counter, deque
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import anyio

from fumehood.isolation.backend import OnProgress
from fumehood.isolation.sandbox import Sandbox
from fumehood.policy.file import HttpTable
from fumehood.protocol.errors import Busy
from fumehood.worker.messages import Call

LEAST_PROCESSES = 2
"""A worker and one helper: risky parsing is never done by the worker itself."""


@dataclass(eq=False)
class _Ticket:
    wanted_helpers: int
    processes: int = 0
    """Set when it is called."""
    called: anyio.Event = field(default_factory=anyio.Event)


class Turns:
    def __init__(self) -> None:
        self.limits = HttpTable()
        self.workers = 1
        self.running = 0
        self.waiting = 0
        self._processes: Counter[str] = Counter()
        self._queues: dict[str, deque[_Ticket]] = {}
        """Whoever was served longest ago comes first."""

    @contextlib.asynccontextmanager
    async def take(self, who: str, wanted_helpers: int) -> AsyncIterator[int]:
        """Wait for a turn, and learn how many helpers it may have. Raises `Busy`."""
        ticket = _Ticket(wanted_helpers)
        self._queues.setdefault(who, deque()).append(ticket)
        self.waiting += 1
        try:
            self._call_next()
            if not ticket.called.is_set():
                if self.waiting > self.limits.queue:
                    self._turn_one_away()
                with anyio.move_on_after(self.limits.queue_seconds):
                    await ticket.called.wait()
            if not ticket.processes:
                raise Busy("The server is busy, and did not start this call. Retry later.")
            yield ticket.processes - 1
        finally:
            if ticket.processes:
                self.running -= 1
                self._processes -= Counter({who: ticket.processes})
                self._call_next()
            elif not ticket.called.is_set():
                self._withdraw(who, ticket)

    def _call_next(self) -> None:
        while self.running < self.workers and self._queues:
            who = min(self._queues, key=self._processes.__getitem__)
            room = self.limits.caller_processes - self._processes[who]
            if room < LEAST_PROCESSES:
                return
            ticket = self._queues[who][0]
            self._withdraw(who, ticket)
            ticket.processes = 1 + min(ticket.wanted_helpers, room // 2)  # half, to leave room for the next call
            self._processes[who] += ticket.processes
            self.running += 1
            if who in self._queues:
                self._queues[who] = self._queues.pop(who)
            ticket.called.set()

    def _turn_one_away(self) -> None:
        """The newest of whoever has most waiting, so that a full queue is the loss of the one who filled it."""
        who = max(reversed(self._queues), key=lambda each: len(self._queues[each]))
        ticket = self._queues[who][-1]
        self._withdraw(who, ticket)
        ticket.called.set()

    def _withdraw(self, who: str, ticket: _Ticket) -> None:
        self._queues[who].remove(ticket)
        self.waiting -= 1
        if not self._queues[who]:
            del self._queues[who]


class InTurn(NamedTuple):
    """The `Runner` of one caller."""

    turns: Turns
    who: str
    sandbox: Sandbox

    async def run(self, call: Call, on_progress: OnProgress) -> tuple[str, Any]:
        limits = call.grant.limits
        async with self.turns.take(self.who, min(limits.helpers, os.cpu_count() or 1)) as helpers:
            grant = call.grant.model_copy(update={"limits": limits.model_copy(update={"helpers": helpers})})
            return await self.sandbox.run(call.model_copy(update={"grant": grant}), on_progress)
