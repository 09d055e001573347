"""The routes, and the order of the checks at the door: Host and Origin, the token, the rate, and only then the body."""

import contextlib
import logging
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

import anyio
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route, Router
from starlette.types import ASGIApp, Receive, Scope, Send

from fumehood.policy.access import Caller
from fumehood.protocol.headers import SESSION
from fumehood.service.audit import AuditFailed, Entry
from fumehood.toolkit.errors import ToolError
from fumehood.transports.http.address import ENDPOINT
from fumehood.transports.http.allowances import Buckets, OpenRequests
from fumehood.transports.http.auth import METADATA_PATH
from fumehood.transports.http.exchange import NO_STORE, Exchange, Running, read_message
from fumehood.transports.http.metrics import Metrics
from fumehood.transports.http.refusal import Refusal
from fumehood.transports.http.site import Site

log = logging.getLogger(__name__)

REFUSALS_LOGGED_PER_SECOND, REFUSALS_LOGGED_AT_ONCE = 10, 100
"""For each caller. A flood must not fill the disk, since a log that cannot be written stops everyone's calls."""
PAUSE_BEFORE_429_SECONDS = 0.05
"""Without it, a client that retries at once keeps a processor busy with refusing it."""
_STATUS_HEADERS = {
    405: {"allow": "POST"},
    408: {"connection": "close"},
    429: {"retry-after": "1"},
    503: {"retry-after": "5"},
}


@dataclass
class _Visit:
    request: Request
    send: Send
    site: Site
    who: str | None = None


class App:
    """An ASGI application."""

    def __init__(self, site: Site, metrics: Metrics) -> None:
        self.is_draining = False
        self._metrics = metrics
        self._rates, self._logged = Buckets(), Buckets()
        self._omitted: Counter[str | None] = Counter()
        self._open, self._running = OpenRequests(), Running()
        self._router = Router(
            [
                Route(ENDPOINT, _Door(self, self._endpoint)),
                Route("/metrics", _Door(self, self._scrape), methods=["GET"]),
                Route("/healthz", PlainTextResponse("ok\n"), methods=["GET"]),
                Route("/readyz", self._readiness),
                Route(METADATA_PATH + "{rest:path}", self._metadata),
            ],
            redirect_slashes=False,
        )
        self.use(site)

    def use(self, site: Site) -> None:
        """From the next request on."""
        self.site = site
        self._entrance: ASGIApp = self._router
        if origins := site.limits.origins:
            exposed = [SESSION, "www-authenticate", "retry-after"]
            self._entrance = CORSMiddleware(self._router, origins, ["GET", "POST"], ["*"], expose_headers=exposed)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._entrance(scope, receive, send)

    async def _endpoint(self, visit: _Visit) -> None:
        request, site, limits = visit.request, visit.site, visit.site.limits
        self._check_source(visit)
        caller = await self._admit(visit)
        if request.method != "POST":
            raise Refusal(405, "Only POST is served: there is no stream to listen to, and no session to end.")
        with self._open.one_more(caller.subject, limits.caller_requests):
            message = await read_message(request, limits.receive_seconds)
            if isinstance(message, list):
                self._charge(caller, site, len(message) - 1)
            await Exchange(request, visit.send, caller.subject, self._running).answer(message, site.service_for(caller))

    async def _scrape(self, visit: _Visit) -> None:
        if visit.site.auth.settings.anonymous:  # otherwise the token is enough, and scrapers use a pod's address
            self._check_source(visit)
        if not visit.site.may_scrape(await self._admit(visit)):
            raise Refusal(403, "No [[access]] rule gives you metrics.")
        response = Response(self._metrics.text(), media_type=CONTENT_TYPE_LATEST)
        await response(visit.request.scope, visit.request.receive, visit.send)

    async def _readiness(self, request: Request) -> Response:
        """Open to all, so the reason goes only to the log."""
        if self.is_draining:
            return PlainTextResponse("draining\n", 503)
        try:
            with self.site.in_use():
                await self.site.check_ready()
        except ToolError as error:
            log.warning("Not ready: %s", error)
            return PlainTextResponse("not ready\n", 503)
        return PlainTextResponse("ready\n")

    async def _metadata(self, request: Request) -> Response:
        metadata = self.site.auth.metadata()
        return JSONResponse(metadata) if metadata else PlainTextResponse("Not Found", 404)

    @staticmethod
    def _check_source(visit: _Visit) -> None:
        host, origin = visit.request.headers.get("host", ""), visit.request.headers.get("origin")
        if not visit.site.answers_to(host):
            raise Refusal(403, "This server does not go by that Host. Its --url or http.hosts can add it.")
        if origin is not None and origin not in (f"http://{host}", f"https://{host}", *visit.site.limits.origins):
            raise Refusal(403, "Pages from that Origin may not use this server. Its http.origins can add it.")

    async def _admit(self, visit: _Visit) -> Caller:
        caller = await visit.site.auth.identify(visit.request.headers.get("authorization", ""))
        visit.who = caller.subject
        self._charge(caller, visit.site, 1)
        return caller

    def _charge(self, caller: Caller, site: Site, requests: int) -> None:
        rate = site.limits.caller_rate
        if not self._rates.take(caller.subject, rate, site.limits.caller_burst, requests):
            raise Refusal(429, f"You are over the limit of {rate:g} requests a second. Retry later.")

    def refuse(self, visit: _Visit, refusal: Refusal) -> Response:
        self._metrics.refusals.labels(refusal.status).inc()
        if refusal.status != 405:  # clients ask for a stream as a matter of course
            self._record(visit, refusal)
        headers = NO_STORE | _STATUS_HEADERS.get(refusal.status, {})
        if refusal.status == 401 or refusal.oauth_error:
            headers["www-authenticate"] = visit.site.auth.challenge(refusal)
        body = {"jsonrpc": "2.0", "error": {"code": refusal.status, "message": str(refusal)}}
        return JSONResponse(body, refusal.status, headers)

    def _record(self, visit: _Visit, refusal: Refusal) -> None:
        if not (audit := visit.site.audit):
            return
        if not self._logged.take(visit.who, REFUSALS_LOGGED_PER_SECOND, REFUSALS_LOGGED_AT_ONCE):
            self._omitted[visit.who] += 1
            return
        peer, omitted = visit.request.client, self._omitted.pop(visit.who, 0)
        with contextlib.suppress(AuditFailed):  # it is being refused as it is
            audit.write(Entry(visit.who, refusal.decision, peer and peer.host, outcome=str(refusal), omitted=omitted))


@dataclass
class _Door:
    """A route whose handler writes its own answer, or raises `Refusal`. It keeps to one `Site` throughout."""

    app: App
    handler: Callable[[_Visit], Awaitable[None]]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        visit = _Visit(Request(scope, receive), send, self.app.site)
        try:
            with visit.site.in_use(), contextlib.suppress(ClientDisconnect):
                await self.handler(visit)
        except Refusal as refusal:
            if refusal.status == 429:
                await anyio.sleep(PAUSE_BEFORE_429_SECONDS)
            await self.app.refuse(visit, refusal)(scope, receive, send)
