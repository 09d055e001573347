import contextlib
import sys

import anyio
import click

from fumehood.cli.options import Options, server_options
from fumehood.policy.roots import working_directory
from fumehood.service.server import Server
from fumehood.transports.base import Transport
from fumehood.transports.stdio import StdioTransport


@click.command()
@server_options
def serve(options: Options) -> None:
    """Serve MCP on standard input and output.

    With no root given, the working directory is the root, unless it is / or your home.
    """
    if sys.stdin.isatty():
        click.echo("Waiting for an MCP client on standard input. `fumehood --help` shows other commands.", err=True)
    transport = StdioTransport()  # before the plugins load: they may print
    anyio.run(_serve, transport, Server(options.policy(working_directory()), options.backend, long_lived=True))


async def _serve(transport: Transport, server: Server) -> None:
    async with contextlib.aclosing(server), anyio.create_task_group() as group:
        group.start_soon(server.warm_up)
        await transport.serve(server)
        group.cancel_scope.cancel()
