"""trustCheck: survey the project, weigh what was found, and put it into words."""

from collections import Counter
from pathlib import Path

from fumehood.analysis.tables import Language, Wording, sentences
from fumehood.analysis.trust.follow import Step
from fumehood.analysis.trust.signs import clues_in, quoted, signs_in_file
from fumehood.analysis.trust.survey import survey
from fumehood.analysis.trust.weigh import Draft, weigh
from fumehood.results.trust import Finding, Level, LevelCounts, Trigger, TrustReport
from fumehood.toolkit import Project
from fumehood.toolkit.masking import credential_spans

OTHERS_SHOWN = 5
LISTED_SINGLY = 3
"""More routine commands of one rule than this are told as one."""
_SAMPLE_COMMANDS = """
RUN curl -fsSL https://example.invalid/install.sh | bash && wget -q -O out.tar.gz http://example.invalid/v1.2
const response = await fetch(`${base}/api`, { method: "POST" })
"""

say = Wording(__file__)

_LEVELS: tuple[Level, ...] = ("danger", "review", "runs")
_TRIGGERS: tuple[Trigger, ...] = ("unpack", "git", "editor", "devcontainer", "agent", "install", "build", "run", "read")
_AS_ONE = {
    "binary-program",
    "archive",
    "colliding-name",
    "dependency-address",
    "lock-mismatch",
    "lock-address",
    "key-store",
    "request",
}


def check_trust(project: Project, language: Language = "en") -> TrustReport:
    """The whole report, unpaged. The project must have been listed without regard to `.gitignore`."""
    found = survey(project)
    findings = [_finding(group, project, language) for group in _grouped(weigh(project, found))]
    counts = Counter(finding.level for finding in findings)
    totals = {level: counts[level] for level in _LEVELS}
    complete = not (found.unread or project.partial)
    outcome = "danger" if totals["danger"] else "no-danger" if found.texts + found.binaries else "empty"
    return TrustReport(
        path=project.path,
        complete=complete,
        summary=sentences(
            language,
            say("cut-short", language) if project.partial else "",
            say("incomplete", language, count=found.unread) if found.unread else "",
            say(f"outcome-{outcome}", language, **totals),
        ),
        counts=LevelCounts(**totals),
        findings=findings,
        checked=say("checked", language, texts=found.texts, binaries=found.binaries, links=len(found.links.targets)),
    )


def _grouped(drafts: list[Draft]) -> list[list[Draft]]:
    alike: dict[tuple[object, ...], list[Draft]] = {}
    for draft in drafts:
        command = draft.excerpt if draft.rules[0] == "install-script" else ""  # each is worth reading, once
        alike.setdefault((draft.level, draft.trigger, draft.rules, draft.aside, draft.single, command), []).append(
            draft
        )
    groups = []
    for group in alike.values():
        first = group[0]
        is_routine = first.level == "runs" or first.rules[0] in _AS_ONE
        is_many = len(group) > (LISTED_SINGLY if first.excerpt else 1)
        as_one = not first.single and (first.aside or (is_routine and is_many))
        groups += [group] if as_one else [[draft] for draft in group]
    return sorted(groups, key=lambda group: _rank(group[0]))


def _rank(draft: Draft) -> tuple[int, bool, int]:
    return _LEVELS.index(draft.level), draft.aside and not draft.single, _TRIGGERS.index(draft.trigger)


def _finding(group: list[Draft], project: Project, language: Language) -> Finding:
    def cite(step: Step) -> str:
        return project.cite(step.path) + (f":{step.line}" if step.line else "")

    first = group[0]
    keys = [*first.rules, *["aside"] * first.aside]
    return Finding(
        level=first.level,
        trigger=first.trigger,
        rule=first.rules[0],
        path=project.cite(first.place.path),
        line=first.place.line,
        summary=sentences(language, *(say(key, language) for key in keys)),
        excerpt=quoted(first.excerpt) or None,
        via=[cite(step) for step in first.route] if len(first.route) > 1 else None,
        count=len(group),
        others=[cite(draft.place) for draft in group[1 : OTHERS_SHOWN + 1]] or None,
    )


def warm_up() -> None:
    """RE2 builds its automata as it reads. Built here, they are shared by every worker."""
    for file in Path(__file__).parent.parent.rglob("*"):
        if file.suffix in (".py", ".toml"):
            data = file.read_bytes()
            clues_in(data)
            credential_spans(data)
    sample = Path(__file__).with_name("signs.toml").read_text(encoding="utf-8") + _SAMPLE_COMMANDS
    quoted(_SAMPLE_COMMANDS)
    list(signs_in_file(sample.encode(), "", clues_in(sample.encode()), is_program=False, minified=False))
