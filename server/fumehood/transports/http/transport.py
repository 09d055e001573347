"""The life of an HTTP server: start, reload on SIGHUP, and drain on SIGTERM."""

import contextlib
import logging
import signal
import sys
from dataclasses import replace
from types import FrameType
from typing import cast

import anyio
import click
import uvicorn
from anyio.abc import TaskGroup, TaskStatus

from fumehood.service.turns import Turns
from fumehood.toolkit.errors import FumehoodError
from fumehood.transports.base import Load, Transport
from fumehood.transports.http.address import Address
from fumehood.transports.http.app import App
from fumehood.transports.http.connection import KEEP_ALIVE_SECONDS, Connection
from fumehood.transports.http.metrics import Metrics
from fumehood.transports.http.site import Site

log = logging.getLogger(__name__)

MAX_CONNECTIONS = 10_000
LAME_DUCK_SECONDS = 1
"""How long new requests are still served after SIGTERM, each answer telling its client to connect anew."""


class _Uvicorn(uvicorn.Server):
    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """Unlike uvicorn's own, this does not raise the signal again afterwards: the sandbox is still to close."""
        self.force_exit = self.should_exit and sig == signal.SIGINT
        self.should_exit = True
        cast(App, self.config.app).is_draining = True


def _allow_many_descriptors() -> None:
    """The usual soft limit of 1,024 would let idle connections use up what calls need."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 2 * MAX_CONNECTIONS if hard == resource.RLIM_INFINITY else min(hard, 2 * MAX_CONNECTIONS)
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))


class HttpTransport(Transport):
    def __init__(self, address: Address) -> None:
        self._address = address
        self._turns = Turns()
        self._metrics = Metrics(self._turns)

    async def serve(self, load: Load) -> None:
        _allow_many_descriptors()
        with self._address.listen() as listener:
            self._address = replace(self._address, port=listener.getsockname()[1])
            app = App(await self._open_site(load, None), self._metrics)
            try:
                async with anyio.create_task_group() as group:
                    group.start_soon(self._keep_keys_fresh, app)
                    await group.start(self._reload_on_hangup, app, load, group)
                    self._announce(app.site)
                    await _Uvicorn(self._config(app)).serve([listener])
                    group.cancel_scope.cancel()
            finally:
                with anyio.CancelScope(shield=True):
                    await app.site.server.aclose()

    async def _open_site(self, load: Load, last: Site | None) -> Site:
        server = load()
        try:
            site = Site(server, self._address, self._turns, self._metrics, last)
            await site.start()
        except BaseException:
            with anyio.CancelScope(shield=True):
                await server.aclose()
            raise
        self._turns.limits, self._turns.workers = site.limits, server.policy.table("sandbox")["workers"]
        return site

    def _config(self, app: App) -> uvicorn.Config:
        config = uvicorn.Config(
            app,
            http=Connection,
            ws="none",
            lifespan="off",
            interface="asgi3",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            limit_concurrency=MAX_CONNECTIONS,
            timeout_keep_alive=KEEP_ALIVE_SECONDS,
            timeout_lame_duck=LAME_DUCK_SECONDS,
        )
        config.load()
        if tls := app.site.tls:
            tls.sni_callback = lambda connection, *_: setattr(connection, "context", app.site.tls)  # as last reloaded
            config.ssl = tls
        return config

    def _announce(self, site: Site) -> None:
        if site.first_secret:
            click.echo(f"Until this server stops, send the header  Authorization: Bearer {site.first_secret}", err=True)
        click.echo(f"Serving MCP at {self._address.url}", err=True)

    async def _keep_keys_fresh(self, app: App) -> None:
        while True:
            if provider := app.site.auth.provider:
                await provider.keep_fresh()
            await anyio.sleep(1)

    async def _reload_on_hangup(self, app: App, load: Load, group: TaskGroup, *, task_status: TaskStatus[None]) -> None:
        if sys.platform == "win32":
            task_status.started()
        else:
            with anyio.open_signal_receiver(signal.SIGHUP) as hangups:
                task_status.started()
                async for _ in hangups:
                    await self._reload(app, load, group)

    async def _reload(self, app: App, load: Load, group: TaskGroup) -> None:
        last = app.site
        try:
            app.use(await self._open_site(load, last))
        except Exception as error:
            self._metrics.reloads.labels("failed").inc()
            is_bug = not isinstance(error, FumehoodError)
            log.error("Not reloaded, so the old policy and tokens stay in force: %s", error, exc_info=is_bug)
        else:
            self._metrics.reloads.labels("ok").inc()
            group.start_soon(last.retire)
            click.echo("Reloaded the policy and tokens.", err=True)
