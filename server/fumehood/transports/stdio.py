"""One client, one message per line, on standard input and output."""

import contextlib
import logging
import os
import stat
import sys
from collections.abc import AsyncIterable, AsyncIterator

import anyio
import anyio.to_thread

from fumehood.protocol.codec import MAX_MESSAGE_BYTES, decode, encode
from fumehood.protocol.errors import TransportError
from fumehood.protocol.lifecycle import Lifecycle
from fumehood.service.attendant import attended_locally
from fumehood.service.server import Service
from fumehood.service.session import Session
from fumehood.transports.base import Load, Transport

log = logging.getLogger(__name__)

CHUNK_BYTES = 1 << 16
GRACE_SECONDS = 1.5
"""For calls still running at the end of input. Clients wait about two seconds before they kill us."""


class _Descriptor:
    """A pipe or socket is served by the event loop. Anything else needs a thread, which is much slower."""

    def __init__(self, number: int) -> None:
        self._number = number
        mode = os.fstat(number).st_mode
        self._pollable = sys.platform != "win32" and (stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode))
        if sys.platform != "win32" and self._pollable:
            os.set_blocking(number, False)

    async def read(self) -> bytes:
        if not self._pollable:
            return await anyio.to_thread.run_sync(os.read, self._number, CHUNK_BYTES, abandon_on_cancel=True)
        await anyio.wait_readable(self._number)
        return os.read(self._number, CHUNK_BYTES)

    async def write(self, data: bytes) -> None:
        rest = memoryview(data)
        while rest:
            try:
                if self._pollable:
                    rest = rest[os.write(self._number, rest) :]
                else:
                    rest = rest[await anyio.to_thread.run_sync(os.write, self._number, rest) :]
            except BlockingIOError:
                await anyio.wait_writable(self._number)


class StdioTransport(Transport):
    def __init__(self) -> None:
        """Takes the real streams for itself, so that a stray `print` or a child cannot corrupt them."""
        self._input, self._output = _Descriptor(os.dup(0)), _Descriptor(os.dup(1))
        with open(os.devnull, "rb") as null:
            os.dup2(null.fileno(), 0)
        os.dup2(2, 1)

    async def serve(self, load: Load) -> None:
        async with contextlib.aclosing(load()) as server:
            service = attended_locally(server)
            async with anyio.create_task_group() as group:
                group.start_soon(server.warm_up)
                await self._converse(service)
                group.cancel_scope.cancel()

    async def _converse(self, service: Service) -> None:
        outbox, outgoing = anyio.create_memory_object_stream[bytes]()
        try:
            async with anyio.create_task_group() as group:
                group.start_soon(self._write_all, outgoing)
                async with outbox, anyio.create_task_group() as requests:
                    session = Session(service, lambda message: outbox.send(encode(message)), Lifecycle())
                    async for line in self._lines():
                        if line.strip() and (task := session.accept(decode(line))):
                            requests.start_soon(task)
                    group.cancel_scope.deadline = anyio.current_time() + GRACE_SECONDS
        except* TransportError as errors:
            log.info("%s", errors.exceptions[0])
        finally:
            outgoing.close()

    async def _lines(self) -> AsyncIterator[bytes]:
        """Of a line over the limit, only enough is kept to show that it is."""
        line = bytearray()
        while chunk := await self._input.read():
            *ends, start = chunk.split(b"\n")
            for end in ends:
                yield bytes(line + end)
                line.clear()
            line += start[: MAX_MESSAGE_BYTES + 1 - len(line)]
        yield bytes(line)

    async def _write_all(self, messages: AsyncIterable[bytes]) -> None:
        """The only writer. It belongs to no request, so a cancellation cannot cut a message short."""
        async for message in messages:
            try:
                await self._output.write(message + b"\n")
            except OSError as error:
                raise TransportError(f"The client has stopped reading: {error.strerror}") from error
