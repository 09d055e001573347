"""The `fumehood` command. A command imports what only it needs when it runs, so that serving starts fast."""

import io
import sys
from typing import Any

import click

from fumehood.cli.audit import audit
from fumehood.cli.call import call
from fumehood.cli.config import config
from fumehood.cli.doctor import doctor
from fumehood.cli.image import image
from fumehood.cli.policy import policy
from fumehood.cli.serve import serve
from fumehood.cli.token import token
from fumehood.toolkit.errors import FumehoodError
from fumehood.toolkit.visible import reveal

HELP_OPTIONS = ["-h", "--help"]


class _Commands(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args or (args[0].startswith("-") and args[0] not in (*HELP_OPTIONS, "--version")):
            args = ["serve", *args]
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except FumehoodError as error:
            raise click.ClickException(reveal(str(error))) from None


@click.group(
    cls=_Commands,
    commands=[serve, audit, call, config, doctor, image, policy, token],
    context_settings={"help_option_names": HELP_OPTIONS},
)
@click.version_option(package_name="fumehood", message="fumehood %(version)s")
def commands() -> None:
    """Examine untrusted repositories and PDFs in a sandbox, from an MCP client or from here.

    With no command, it serves MCP on standard input and output.

    \b
    To begin:
      fumehood audit take-home.zip                report on a folder or an archive
      fumehood call codeStats ~/code/take-home    run one tool
      fumehood config claude-code --root ~/code   print the entry for your client
      fumehood doctor                             test the sandbox on this machine
    """


def main() -> None:
    if sys.platform == "linux":
        from fumehood.worker import libc

        libc.forbid_inspection()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # a Windows pipe would have a code page
    commands(prog_name="fumehood")
