"""One POST to the endpoint: from its body to a JSON answer, or to a stream of events if there is progress to tell."""

import contextlib
from collections.abc import Iterator

import anyio
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Send

from fumehood.protocol import codec
from fumehood.protocol.codec import MAX_MESSAGE_BYTES, Malformed, Message, Notification
from fumehood.protocol.errors import CODES, InvalidRequest, MethodNotFound, MissingCapability, ProtocolError
from fumehood.protocol.headers import NAMING_PARAMS, SESSION, new_session_id, revision_of
from fumehood.protocol.lifecycle import Lifecycle
from fumehood.protocol.revisions import NEWEST, NEWEST_WITH_HANDSHAKE, Json
from fumehood.service.server import Service
from fumehood.service.session import Session
from fumehood.transports.http.refusal import Refusal

JSON, EVENTS = "application/json", "text/event-stream"
NO_STORE = {"cache-control": "no-store"}
_STREAM_HEADERS = [(b"content-type", EVENTS.encode()), (b"cache-control", b"no-store"), (b"x-accel-buffering", b"no")]
_STATELESS_STATUS = {CODES[MethodNotFound]: 404, CODES[MissingCapability]: 400}
"""Every other answer from a session is a 200."""


async def read_message(request: Request, seconds: float) -> Message | list[Message]:
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != JSON:
        raise Refusal(415, f"Send Content-Type: {JSON}.")
    too_large = Refusal(413, f"The message is over the limit of {MAX_MESSAGE_BYTES >> 20} MiB.")
    if int(request.headers.get("content-length", 0)) > MAX_MESSAGE_BYTES:
        raise too_large
    body = bytearray()
    with anyio.move_on_after(seconds):
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_MESSAGE_BYTES:
                raise too_large
        return codec.decode(bytes(body))
    raise Refusal(408, f"The body did not arrive within {seconds:g} s.")


class Running:
    """The sessions that have a request running, by caller and session id. A cancellation reaches no others."""

    def __init__(self) -> None:
        self._sessions: dict[tuple[str, str], set[Session]] = {}

    @contextlib.contextmanager
    def holding(self, client: tuple[str, str], session: Session) -> Iterator[None]:
        self._sessions.setdefault(client, set()).add(session)
        try:
            yield
        finally:
            self._sessions[client].remove(session)
            if not self._sessions[client]:
                del self._sessions[client]

    def tell(self, client: tuple[str, str], notification: Notification) -> None:
        for session in self._sessions.get(client, ()):
            session.accept(notification)


class Exchange:
    def __init__(self, request: Request, send: Send, who: str, running: Running) -> None:
        self._request, self._send, self._running = request, send, running
        self._client = who, request.headers.get(SESSION, "")
        self._headers = dict(NO_STORE)
        self._is_stateless = self._is_streaming = self._is_answered = False

    async def answer(self, message: Message | list[Message], service: Service) -> None:
        try:
            lifecycle = self._lifecycle(message)
        except ProtocolError as error:
            request_id = message.id if isinstance(message, codec.Request | Malformed) else None
            response = codec.error_response(request_id, error, NEWEST if self._is_stateless else NEWEST_WITH_HANDSHAKE)
            return await self._respond(404 if isinstance(error, MethodNotFound) else 400, response)
        members = message if isinstance(message, list) else [message]
        for member in members:
            if isinstance(member, Notification):
                self._running.tell(self._client, member)
        session = Session(service, self._deliver, lifecycle)
        if (task := session.accept(message)) is None:
            return await self._respond(202, None)
        requests = [member for member in members if isinstance(member, codec.Request)]
        if any(request.method == "initialize" for request in requests) and not self._is_stateless:
            self._headers[SESSION] = new_session_id(lifecycle.revision)
        if not any(request.method in NAMING_PARAMS for request in requests):
            return await task()
        with self._running.holding(self._client, session):
            async with anyio.create_task_group() as group:
                group.start_soon(self._cancel_on_disconnect, group.cancel_scope)
                await task()
                group.cancel_scope.cancel()
        if not self._is_answered:  # it was cancelled: the stream ends without a response
            await self._stream(b"", more=False)
        return None

    def _lifecycle(self, message: Message | list[Message]) -> Lifecycle:
        """Raises `ProtocolError` for what is wrong with the message as a whole."""
        if isinstance(message, Malformed):
            raise message.error
        revision = revision_of(message, self._request.headers)
        self._is_stateless = revision.is_stateless
        if isinstance(message, list) and not revision.takes_batches:
            raise InvalidRequest("Only revision 2025-03-26 has batches.")
        return Lifecycle(None if isinstance(message, codec.Request) and message.method == "initialize" else revision)

    async def _cancel_on_disconnect(self, scope: anyio.CancelScope) -> None:
        """In every revision: streams cannot be resumed and calls change nothing, so to go on would serve no one."""
        await self._request.receive()
        scope.cancel()

    async def _deliver(self, message: Json | list[Json]) -> None:
        is_progress = isinstance(message, dict) and "method" in message
        accepted = self._request.headers.get("accept", "*/*")
        if is_progress and EVENTS not in accepted and "*/*" not in accepted:
            return
        self._is_answered = not is_progress
        if is_progress or self._is_streaming:
            await self._stream(b"event: message\ndata: " + codec.encode(message) + b"\n\n", more=is_progress)
        else:
            error = message.get("error") if isinstance(message, dict) and self._is_stateless else None
            await self._respond(_STATELESS_STATUS.get(error["code"], 200) if error else 200, message)

    async def _stream(self, data: bytes, *, more: bool) -> None:
        if not self._is_streaming:
            self._is_streaming = True
            await self._send({"type": "http.response.start", "status": 200, "headers": _STREAM_HEADERS})
        await self._send({"type": "http.response.body", "body": data, "more_body": more})

    async def _respond(self, status: int, message: Json | list[Json] | None) -> None:
        response = Response(codec.encode(message) if message else b"", status, self._headers, JSON if message else None)
        await response(self._request.scope, self._request.receive, self._send)
