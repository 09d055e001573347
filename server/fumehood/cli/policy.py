from collections.abc import Sequence

import click

from fumehood.cli.options import load_policy, policy_option, root_option
from fumehood.policy.access import Caller, access_rules, narrow, rules_for
from fumehood.policy.policy import Policy
from fumehood.policy.roots import working_directory
from fumehood.service.registry import Registry
from fumehood.service.server import checked_catalog
from fumehood.toolkit.document import Notice, Table, Title, Verbatim
from fumehood.toolkit.errors import Denied
from fumehood.toolkit.visible import reveal


@click.group()
def policy() -> None:
    """Check a policy file, or see what it decides."""


@policy.command()
@click.argument("file")
@root_option
def check(file: str, roots: Sequence[str]) -> None:
    """Validate FILE, load its plugins, and show what each tool gets."""
    from fumehood.writers.terminal import write_terminal

    loaded = Policy.load(file, roots)
    rows = []
    for name, tool in Registry(checked_catalog(loaded), loaded).tools.items():
        where = loaded.describe_roots(name) if loaded.roots else "the working directory"
        limits = loaded.limits(name)
        rows.append((name, where if tool.reads_files else "none", f"{limits.seconds:g} s, {limits.memory_mb} MB"))
    missing = [Notice(f"{each}. A server will not start here until it is.") for each in loaded.missing_roots()]
    write_terminal([Title(Verbatim(file), " is valid."), *missing, Table(("Tool", "Roots", "Limits"), rows)])


@policy.command()
@click.argument("tool")
@click.argument("path")
@root_option
@policy_option
@click.option("--as", "subject", metavar="SUBJECT", help="Decide for this HTTP caller, by the [[access]] rules.")
@click.option("--group", "groups", multiple=True, metavar="GROUP", help="One of that caller's groups.")
def explain(
    tool: str, path: str, roots: Sequence[str], policy_name: str | None, subject: str | None, groups: Sequence[str]
) -> None:
    """Show the rule that decides whether TOOL may read PATH.

    PATH is as a client would give it: absolute, or relative to a root. The exit status is 1 if it is denied.
    """
    loaded = load_policy(policy_name, roots, working_directory())
    registry = Registry(catalog := checked_catalog(loaded), loaded)
    if (subject or groups) and (rules := access_rules(loaded)):
        caller = Caller(subject or "", frozenset(groups))
        loaded, _ = narrow(loaded, catalog, caller.subject, rules_for(caller, rules))
    try:
        if loaded.enables(tool) and not registry.tool(tool).reads_files:
            raise Denied(f"{tool} takes no path, and may read no file.")
        click.echo(reveal(f"Allowed. {loaded.explain(tool, path)}"))
    except Denied as refusal:
        click.echo(reveal(f"Denied. {refusal}"))
        raise SystemExit(1) from None
