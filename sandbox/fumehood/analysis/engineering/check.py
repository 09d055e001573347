"""engineeringCheck: run each check over the facts, and put its verdict into words."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from fumehood.analysis.anatomy.generators import generated_files
from fumehood.analysis.engineering import ci, code, docker, environments, upkeep
from fumehood.analysis.engineering.facts import Facts, Remark, Verdict
from fumehood.analysis.engineering.scan import collect
from fumehood.analysis.engineering.signals import SIGNALS
from fumehood.analysis.tables import Language, Wording, sentences
from fumehood.results.engineering import Check, EngineeringReport, Evidence, Gap
from fumehood.toolkit import Project

PLACES_SHOWN = 3

_LISTS = ("ci-found", "docker-files", "environments-named")
"""Each of their places is news."""

say = Wording(__file__)


class Topic(NamedTuple):
    judge: Callable[[Facts], Verdict]
    reads: tuple[str, ...] = ()
    """The kinds of file without which its verdict is incomplete."""
    needs_code: bool = True


TOPICS = {
    "ci": Topic(ci.judge_ci, ("pipeline",)),
    "docker": Topic(docker.judge_docker, ("dockerfile", "compose")),
    "tests": Topic(code.judge_tests),
    "logging": Topic(code.judge_logging, ("log-settings",)),
    "environments": Topic(environments.judge_environments, ("settings",)),
    "license": Topic(upkeep.judge_licence, ("licence-file",), needs_code=False),
    "docs": Topic(upkeep.judge_docs, ("readme",), needs_code=False),
    "linting": Topic(upkeep.judge_linting, ("linter",)),
    "lockfiles": Topic(upkeep.judge_locks, ("lock",)),
    "updates": Topic(upkeep.judge_updates, ("updater",)),
}


def check_engineering(project: Project, language: Language = "en", paths: list[str] | None = None) -> EngineeringReport:
    """The whole report, unpaged. `paths` narrows a listing that holds ignored files."""
    paths = project.listing.files if paths is None else paths
    generated = {path for output in generated_files(project, paths) for path in output.files}
    facts = collect(project, [path for path in paths if path not in generated])
    ci.follow_scripts(project, facts)
    checks = [_check(name, _verdict(topic, facts), project, language) for name, topic in TOPICS.items()]
    counts = Counter(check.status for check in checks)
    tally = say("tally", language, present=counts["present"], partial=counts["partial"], absent=counts["absent"])
    kind = facts.project_kind
    summary = sentences(language, say(f"kind-{kind}", language), tally)
    return EngineeringReport(path=project.path, kind=kind, summary=summary, checks=checks)


def _verdict(topic: Topic, facts: Facts) -> Verdict:
    verdict = topic.judge(facts)
    unread = [fact for kind in topic.reads for fact in facts[f"unread-{kind}"]]
    if verdict.settled:  # what was not found may lie in what was not read
        unread += facts["unread-rest"]
        unread += facts["unread-code"] if topic.needs_code and facts.project_kind == "no-code" else []
    if unread:
        verdict = Verdict() if verdict.settled else verdict
        verdict.lack("unread", count=len(unread))
    elif verdict.status == "absent" and topic.needs_code and facts.project_kind == "no-code":
        return Verdict().not_applicable("kind-no-code")
    return verdict


def _check(name: str, verdict: Verdict, project: Project, language: Language) -> Check:
    def words(remark: Remark, suffix: str = "") -> str:
        return say(remark.key + suffix, language, **remark.values)

    def evidence(remark: Remark, most: int) -> list[Evidence]:
        note = words(remark)
        return [Evidence(path=project.cite(fact.path), line=fact.line, note=note) for fact in remark.places[:most]]

    gaps = sorted(verdict.gaps, key=lambda gap: gap.minor)
    shown = [item for remark in verdict.found for item in evidence(remark, PLACES_SHOWN if remark.key in _LISTS else 1)]
    return Check(
        id=name,
        title=say(f"title-{name}", language),
        status=verdict.status,
        summary=sentences(language, *map(words, verdict.found or gaps[:1])),
        evidence=shown + [item for gap in gaps for item in evidence(gap, 1)],
        gaps=[
            Gap(
                id=gap.key,
                minor=gap.minor,
                summary=words(gap),
                next_step=words(gap, "-next"),
                places=[item.where for item in evidence(gap, PLACES_SHOWN)],
            )
            for gap in gaps
        ],
    )


def warm_up() -> None:
    """RE2 builds its automata as it reads. Built here, they are shared by every worker."""
    sample = Path(__file__).with_name("signals.toml").read_bytes()
    for signals in SIGNALS.values():
        list(signals.search("", sample))
