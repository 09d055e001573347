import contextlib
import json
import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import anyio
import click

from fumehood.cli.options import Options, server_options
from fumehood.isolation.backend import OnProgress, ignore_progress
from fumehood.policy.policy import Layer
from fumehood.policy.roots import is_address
from fumehood.service.dispatch import ToolReply
from fumehood.service.server import Server
from fumehood.toolkit.declarations import Tool
from fumehood.toolkit.errors import InvalidArguments
from fumehood.worker.catalog import load_catalog

WHOLE_RESULT_BYTES = 1 << 30
"""`reply_bytes` protects a model's context and a shared server. Here there is neither."""


@click.command()
@click.argument("tool")
@click.argument("path", required=False)
@click.option(
    "--arg", "pairs", multiple=True, metavar="NAME=VALUE", help="An argument of the tool. Repeat it for more."
)
@click.option("--json", "as_json", is_flag=True, help="Print the structured result.")
@server_options
def call(options: Options, tool: str, path: str | None, pairs: Sequence[str], as_json: bool) -> None:
    """Run one tool in the sandbox, and print its whole result.

    With no root given, PATH itself is the root. An unknown TOOL lists those that there are.

    \b
    Examples:
      fumehood call codeStats ~/code/take-home
      fumehood call searchCode . --arg query=TODO --arg 'glob=*.java'
      fumehood call readFile pom.xml --arg endLine=40
      fumehood call analyzeResume cv.pdf --arg project=~/code/take-home
    """
    for pair in pairs:
        if "=" not in pair:
            raise click.BadParameter(f"{pair!r} is not NAME=VALUE.", param_hint="--arg")
    try:
        reply = run_tool(options, tool, path, dict(pair.split("=", 1) for pair in pairs))
    except InvalidArguments as error:
        raise InvalidArguments(f"{error} Give each as --arg NAME=VALUE.") from None
    if as_json:
        click.echo(json.dumps(reply.structured or reply.content, ensure_ascii=False, indent=2))
    elif reply.result:
        from fumehood.writers.terminal import write_terminal

        write_terminal(reply.result.document())
    else:
        click.echo("\n".join(block.get("text", f"[{block['type']}: see --json]") for block in reply.content))


def _local(path: str) -> Path:
    return Path(os.path.realpath(os.path.expanduser(path)))


def _folder_of(path: str) -> str:
    local = _local(path)
    return str(next(folder for folder in (local, *local.parents) if os.path.isdir(folder)))


def run_tool(
    options: Options, name: str, path: str | None, arguments: dict[str, Any], on_progress: OnProgress = ignore_progress
) -> ToolReply:
    """Paths are as a shell user means them: from the working directory, unless they are NAME:path."""
    policy = options.policy([_folder_of(path or ".")])
    paths = {} if path is None else {"path": path}
    with contextlib.redirect_stdout(sys.stderr):  # plugins may print
        declared = load_catalog(policy.plugins).get(("tool", name))
    if isinstance(declared, Tool) and declared.next_step:
        second = declared.signature.given_as(declared.next_step.path)
        if arguments.get(second):
            paths[second] = arguments[second]
            policy = options.policy(list(dict.fromkeys(map(_folder_of, paths.values()))))
    whole = Layer("the command line", {"limits": {"reply_bytes": WHOLE_RESULT_BYTES}})
    with contextlib.redirect_stdout(sys.stderr):  # plugins may print
        server = Server(replace(policy, layers=[*policy.layers, whole]), options.backend)
    tool = server.registry.tool(name)
    for key, given in paths.items():
        keep = is_address(given) or (":" in given and given.partition(":")[0] in policy.roots)
        arguments = {**arguments, key: given if keep else str(_local(given))}
    if tool.is_paged:
        arguments = {"maxBytes": WHOLE_RESULT_BYTES, **arguments}

    async def run() -> ToolReply:
        async with contextlib.aclosing(server):
            return await server.dispatcher.call_tool(tool, arguments, on_progress)

    return anyio.run(run)
