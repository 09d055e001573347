"""Continuous integration: what the pipelines really run, and when."""

import re
from collections.abc import Iterable, Iterator

from fumehood.analysis.engineering.facts import Fact, Facts, Verdict, distinct
from fumehood.analysis.engineering.signals import SIGNALS
from fumehood.analysis.formats import Node, parse_yaml_documents
from fumehood.analysis.trust.follow import Follower, Step
from fumehood.analysis.trust.links import Links
from fumehood.analysis.trust.sweep import hooks_of
from fumehood.toolkit import Project, Unreadable

MOST_STEPS = 200
"""How many scripts and package scripts are opened in search of tests and linters."""

_DOES = SIGNALS["pipeline"]
_COMMAND_KEYS = re.compile(
    r"run|uses|(?:\w+_)?scripts?|commands?|cmds?|sh|bash|pwsh|powershell|ps|args|steps|goals|tasks?|arguments|install"
)
_GROOVY_STEP = re.compile(r"^(?![ \t]*(?://|\*|stage\b|echo\b))[ \t]*(\S.*)", re.MULTILINE)
_TOOTHLESS = (("continue-on-error", "true"), ("allow_failure", "true"), ("if", "false"))
_PULL_REQUEST_EVENTS = {"pull_request", "pull_request_target", "merge_group"}
_STUB = re.compile(r"\s*(?:echo\b[^&;|\n]*+(?:(?:&&|;) *exit \d)?|exit 0|true)\s*")
_FORK = re.compile(r"pull_request\.head\.|head_ref|refs/pull/")
_PINNED = re.compile(r"@(?:[0-9a-f]{40}|sha256:\w+)$|^\./|^(?:actions|github)/")


def read_pipeline(path: str, data: bytes) -> Iterator[Fact]:
    text = data.decode()
    if "jenkinsfile" in path.lower():
        lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if _GROOVY_STEP.match(line)]
    else:
        documents = parse_yaml_documents(text)
        lines = [line for root in documents for line in _command_lines(root)]
        if documents and "/workflows/" in path:
            yield from _read_workflow(path, documents[0])
    if lines:
        yield Fact("pipeline", path, lines[0][0])
    for number, line in lines:
        yield from _what_it_does(path, number, line)
        yield Fact("command", path, number, line)


def _command_lines(node: Node, ending: str = "") -> Iterator[tuple[int, str]]:
    """A step that cannot fail, or never runs, is read as if it ended in `|| true`."""
    if node.fields and any(node[key].text == value for key, value in _TOOTHLESS):
        ending = " || true"
    for value in node.scalars() if _COMMAND_KEYS.fullmatch(node.name) else ():
        if value is node or not value.name:
            yield from ((number, line + ending) for number, line in _lines_of(value.text, value.text_line))
    for child in node:
        yield from _command_lines(child, ending)


def _lines_of(script: str, first: int) -> Iterator[tuple[int, str]]:
    for line in re.split(r"(?<!\\)\n", script):
        if line.strip() and not line.lstrip().startswith("#"):
            yield first, line.replace("\\\n", " ")
        first += line.count("\n") + 1


def _what_it_does(path: str, number: int, line: str) -> Iterator[Fact]:
    for command in re.split(rb"&&|;", line.encode()):
        does = _DOES.occurring(command)
        if "installs" not in does:
            if "tests" in does:
                yield Fact("ci-skips" if "skips" in does else "ci-tests", path, number)
            yield from (Fact(f"ci-{kind}", path, number) for kind in ("lints", "covers", "releases") if kind in does)


def _read_workflow(path: str, root: Node) -> Iterator[Fact]:
    on = root["on"]
    events = {on.text, *(event.name or event.text for event in on)}
    limited = any(key in on["push"] for key in ("branches", "tags"))
    if events & {*_PULL_REQUEST_EVENTS, "workflow_call"} or ("push" in events and not limited):
        yield Fact("on-pull-request", path, on.line)
    yield Fact("workflow", path, on.line or 1)
    if "permissions" not in root and not all("permissions" in job for job in root["jobs"]):
        yield Fact("broad-token", path, root["jobs"].line)
    for step in (step for job in root["jobs"] for step in (job, *job["steps"])):
        uses, ref = step["uses"], step["with"]["ref"]
        if uses.text and not _PINNED.search(uses.text):
            yield Fact("unpinned-action", path, uses.line)
        if "pull_request_target" in events and uses.text.startswith("actions/checkout") and _FORK.search(ref.text):
            yield Fact("fork-checkout", path, ref.line)
        for script in (step["run"], step["with"]["script"]):
            if "github." in script.text:
                lines = _lines_of(script.text, script.text_line)
                yield from (
                    Fact("injection", path, at) for at, line in lines if "untrusted" in _DOES.occurring(line.encode())
                )


def follow_scripts(project: Project, facts: Facts) -> None:
    """A pipeline often calls `make ci` or a script: what that does counts too. One that only prints does not."""
    if not facts["command"]:
        return
    try:
        scripts = hooks_of("package.json", project.read_source("package.json"), project)[0]
    except Unreadable:
        scripts = []
    follower = Follower(project, Links(), scripts)
    origins = {Step(fact.path, fact.line, fact.name): fact for fact in facts["command"]}
    _drop_stubs(follower, origins, facts["ci-tests"])
    pending = [] if facts["ci-tests"] and facts["ci-lints"] else list(origins)
    most = len(pending) + MOST_STEPS
    for step in pending:
        for other in follower.next_steps(step):
            if other not in origins and len(pending) < most and (script := follower.shell_text(other)):
                origin = origins[other] = origins[step]
                pending.append(other)
                for _, line in _lines_of(script, 1):
                    for fact in _what_it_does(origin.path, origin.line, line):
                        facts[fact.kind].append(fact)


def _drop_stubs(follower: Follower, commands: Iterable[Step], tests: list[Fact]) -> None:
    testing = {(fact.path, fact.line) for fact in tests}
    stubs = set()
    for step in commands:
        called = follower.next_steps(step) if (step.path, step.line) in testing else []
        if called and all(_STUB.fullmatch(other.command or "") for other in called):
            stubs.add((step.path, step.line))
    tests[:] = [fact for fact in tests if (fact.path, fact.line) not in stubs]


def judge_ci(facts: Facts) -> Verdict:
    verdict = Verdict()
    verdict.fault("ci-malformed", facts["malformed-pipeline"])
    if not facts["pipeline"]:
        return verdict if verdict.gaps else verdict.absent("ci-absent")
    testing = {fact.path for fact in facts["ci-tests"]}
    on_requests = [fact for fact in facts["on-pull-request"] if fact.path in testing]
    verdict.note("ci-found", distinct(facts["pipeline"]), count=len(facts["pipeline"]))
    gates = {fact.path for fact in on_requests} or testing
    verdict.note("ci-tests", [fact for fact in facts["ci-tests"] if fact.path in gates])
    verdict.note("ci-pull-requests", on_requests)
    verdict.note("ci-lints", facts["ci-lints"])
    verdict.note("ci-releases", facts["ci-releases"])
    if not testing and facts["ci-skips"]:
        verdict.fault("ci-skips-tests", facts["ci-skips"])
    elif not testing:
        verdict.lack("ci-no-tests")
    elif not on_requests and testing <= {fact.path for fact in facts["workflow"]}:
        verdict.fault("ci-not-on-requests", [fact for fact in facts["workflow"] if fact.path in testing])
    verdict.fault("ci-injection", facts["injection"])
    verdict.fault("ci-fork-checkout", facts["fork-checkout"])
    verdict.fault("ci-unpinned", facts["unpinned-action"], minor=True)
    verdict.fault("ci-permissions", facts["broad-token"], minor=True)
    return verdict
