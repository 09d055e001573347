"""The near end of a warm parent's control socket: streams to workers that were forked ahead.

It imports nothing heavy, as the relay in a container starts afresh for every container.
"""

import contextlib
import json
import socket
import sys
from collections.abc import Sequence

assert sys.platform == "linux"

SPARES = 2
"""With one, calls that come back to back would find it still getting ready."""


def is_quiet(connection: socket.socket) -> bool:
    """Neither a parent nor a waiting worker has anything to say, so anything to read means it has died."""
    try:
        connection.recv(1, socket.MSG_PEEK | socket.MSG_DONTWAIT)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


class Spares:
    def __init__(self, control: socket.socket, preloaded: Sequence[str]) -> None:
        self._control = control
        self._preloaded = list(preloaded)
        self._waiting: list[socket.socket] = []

    def _fork(self) -> socket.socket:
        ours, theirs = socket.socketpair()
        with theirs:
            try:
                socket.send_fds(self._control, [json.dumps(self._preloaded).encode()], [theirs.fileno()])
            except OSError:
                ours.close()
                raise
        return ours

    def take(self, preload: Sequence[str]) -> socket.socket:
        """A stream to a worker that has these modules. Closing it kills the worker."""
        missing = [module for module in preload if module not in self._preloaded]
        self._preloaded += missing
        while self._waiting and (missing or not is_quiet(self._waiting[0])):
            self._waiting.pop(0).close()
        return self._waiting.pop(0) if self._waiting else self._fork()

    def refill(self, count: int = SPARES) -> None:
        """Do this after a call, so that forking does not slow it."""
        with contextlib.suppress(OSError):  # `take` will meet the same error, and has a caller to tell
            while len(self._waiting) < count:
                self._waiting.append(self._fork())

    def close(self) -> None:
        while self._waiting:
            self._waiting.pop().close()
