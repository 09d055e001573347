"""trustCheck: weigh what was found by what reaches it, and put it into words."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from fumehood.analysis.source.origin import is_vendored
from fumehood.analysis.source.roles import role_of
from fumehood.analysis.tables import Language, Wording, sentences
from fumehood.analysis.trust.follow import Step, owner_of
from fumehood.analysis.trust.hooks import Hook
from fumehood.analysis.trust.reach import Reach, is_danger
from fumehood.analysis.trust.signs import Hit, clues_in, quoted
from fumehood.analysis.trust.survey import Survey, survey
from fumehood.results.trust import Finding, Level, LevelCounts, Trigger, TrustReport
from fumehood.toolkit import Project
from fumehood.toolkit.masking import credential_spans

OTHERS_SHOWN = 5
LISTED_SINGLY = 3
"""More routine commands of one rule than this are told as one."""

say = Wording(__file__)

_LEVELS: tuple[Level, ...] = ("danger", "review", "runs")
_TRIGGERS: tuple[Trigger, ...] = ("unpack", "git", "editor", "devcontainer", "agent", "install", "build", "run", "read")
_ON_UNPACKING = ("link-", "colliding-", "escaping-", "duplicate-", "encrypted-", "bomb-")
_NOT_CODE = ("secret", "key-store", "wrapper-jar", "archive")
"""Being run changes nothing about these."""
_AS_ONE = {
    "binary-program",
    "archive",
    "colliding-name",
    "dependency-address",
    "lock-mismatch",
    "lock-address",
    "key-store",
}
_IMPLIED_BY = {
    "download": {"download-run", "download-then-run", "hidden-order"},
    "fetch-near-eval": {"fetch-eval", "disguised-eval"},
    "credentials": {"credentials-sent", "hidden-order"},
}


@dataclass(frozen=True)
class Draft:
    """A finding before it is grouped, cited and worded."""

    level: Level
    trigger: Trigger
    rules: tuple[str, ...]
    """Its sentences, the first of which names it."""
    place: Step
    excerpt: str = ""
    route: list[Step] = field(default_factory=list)
    aside: bool = False
    single: bool = False
    """Never told as one with others."""


def check_trust(project: Project, language: Language = "en") -> TrustReport:
    """The whole report, unpaged. The project must have been listed without regard to `.gitignore`."""
    found = survey(project)
    sidelines = Sidelines(project, found.hooks)
    hooks = sorted(found.hooks, key=lambda hook: (sidelines.hold_hook(hook), not hook.automatic))
    reach = Reach(project, found, hooks)
    drafts = [*_from_hooks(hooks, reach, sidelines), *_from_files(found, reach, sidelines)]
    for draft in drafts:
        if draft.rules[0] == "malformed" and not draft.aside:
            project.skip(draft.place.path, f"line {draft.place.line}: {draft.excerpt}")
            found.unread += 1
    findings = [_finding(group, project, language) for group in _grouped(drafts)]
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


class Sidelines:
    """Tests, examples, docs and copied code: what lies there counts for less, unless the project itself reaches it."""

    def __init__(self, project: Project, hooks: list[Hook]) -> None:
        self._top = len(_top_folder(project.listing.files))
        self._has_workspaces = any(hook.rule == "workspace" and "/" not in hook.path[self._top :] for hook in hooks)

    def hold(self, path: str) -> bool:
        return role_of(path[self._top :]) != "product" or is_vendored(path[self._top :])

    def hold_hook(self, hook: Hook) -> bool:
        """Test runners and workspaces look for their files in any folder."""
        if is_vendored(hook.path[self._top :]):
            return True
        role = role_of(f"{owner_of(hook.path)}/"[self._top :])
        if hook.rule == "test-setup":
            return role == "example"
        return role != "product" and not (hook.rule == "install-script" and self._has_workspaces)


def _top_folder(paths: list[str]) -> str:
    """The one folder that an unpacked project came in. It may well be called `demo`."""
    top = paths[0].partition("/")[0] + "/" if paths else ""
    is_only = all(path.startswith(top) for path in paths)
    return top if is_only and any(path.count("/") == 1 for path in paths) and role_of(top) != "test" else ""


def _from_hooks(hooks: list[Hook], reach: Reach, sidelines: Sidelines) -> Iterator[Draft]:
    for hook in hooks:
        step = Step.of(hook)
        aside = sidelines.hold_hook(hook)
        shown = f"{hook.label}: {hook.command}" if hook.label else hook.command or ""
        draft = Draft(hook.level, hook.trigger, (hook.rule,), step._replace(line=hook.line), shown, aside=aside)
        if danger := reach.danger_from(hook):
            route, hit = danger
            if hook.command is None and len(route) == 1:
                continue  # the file's own finding says it all
            route[-1] = route[-1]._replace(line=hit.line)
            draft = replace(draft, level="danger", rules=(hook.rule, hit.rule), route=route, single=True)
        elif hook.command is not None and not hook.is_setting and (hits := _telling(reach.hits.get(step, []))):
            if hook.automatic or hits[0].alone:
                draft = replace(draft, level="review", rules=(hook.rule, hits[0].rule))
        elif hook.rule == "trigger-file":
            continue
        if draft.level == "danger" and aside:
            draft = replace(draft, level="review")
        elif draft.level == "runs" and aside:
            draft = replace(draft, rules=("trigger-file",))
        yield replace(draft, single=draft.single or (hook.rule == "install-script" and not aside))


def _telling(hits: list[Hit]) -> list[Hit]:
    rules = {hit.rule for hit in hits}
    return [hit for hit in hits if rules.isdisjoint(_IMPLIED_BY.get(hit.rule, ()))]


def _from_files(found: Survey, reach: Reach, sidelines: Sidelines) -> Iterator[Draft]:
    for path, hits in sorted(found.hits.items()):
        hook = reach.origin.get(Step(path))
        for hit in _telling(hits):
            place = Step(path, hit.line)
            stands_alone = hit.alone == "anywhere" or (hit.alone == "code" and path in found.code)
            if hook and not hit.rule.startswith(_NOT_CODE) and (stands_alone or _matters(hit, hook)):
                aside = sidelines.hold_hook(hook)
                level: Level = "danger" if is_danger(hit, hook) and not aside else "review"
                route = [*reach.route_to(Step(path))[:-1], place]
                rules = (hit.rule, f"when-{hook.trigger}")
                yield Draft(level, hook.trigger, rules, place, hit.excerpt, route, aside, is_danger(hit, hook))
            elif hit.rule == "wrapper-jar":
                yield Draft("runs", "build", (hit.rule,), place, aside=sidelines.hold(path))
            elif stands_alone:
                trigger: Trigger = "run" if hit.alone == "code" else "read"
                trigger = "unpack" if hit.rule.startswith(_ON_UNPACKING) else trigger
                aside = sidelines.hold(path) and not hit.rule.endswith("-entry")
                yield Draft("review", trigger, (hit.rule,), place, hit.excerpt, aside=aside)


def _matters(hit: Hit, hook: Hook) -> bool:
    """Whether a hit that would go unmentioned alone is worth telling because this hook reaches it."""
    if hit.rule == "invisible-character":
        return hook.rule == "agent-instructions"
    return hook.automatic or bool(hit.alone) or hit.danger == "reached" or hit.rule in ("unread", "malformed", "binary")


def _grouped(drafts: list[Draft]) -> list[list[Draft]]:
    alike: dict[tuple[object, ...], list[Draft]] = {}
    for draft in drafts:
        alike.setdefault((draft.level, draft.trigger, draft.rules, draft.aside, draft.single), []).append(draft)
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
