"""Settings for several environments, and whether secrets are kept out of them."""

import re
from collections.abc import Iterator

from fumehood.analysis.engineering.facts import Fact, Facts, Verdict, distinct
from fumehood.analysis.engineering.signals import line_at, without_comments
from fumehood.toolkit.masking import secret_spans

LOCAL = {"dev", "development", "local", "test", "testing", "ci", "override"}
_DEPLOYED = {"prod", "production", "prd", "staging", "stage", "uat", "qa", "sit", "pre", "preprod", "live"}
_EXAMPLES = {"example", "sample", "template", "dist"}
_SPRING_FILE = re.compile(r"(?:application|bootstrap)-([a-z0-9-]{1,24})\.\w+")
_SPRING_DOCUMENT = re.compile(
    rb"""(?:on-profile|\n  profiles|\nspring\.profiles)[ \t]*[:=][ \t]*["']?([a-z0-9-]{1,24})\b"""
)


def words_in(path: str) -> list[str]:
    folder, _, name = path.lower().rpartition("/")
    return re.split(r"[._-]", folder.rpartition("/")[2] if name == "kustomization.yaml" else name)


def environment_in_name(path: str) -> Iterator[Fact]:
    spring = _SPRING_FILE.fullmatch(path.lower().rpartition("/")[2])
    for name in [spring[1]] if spring else [word for word in words_in(path) if word in LOCAL | _DEPLOYED][:1]:
        yield Fact("environment", path, 1, name)


def literal_secrets(path: str, data: bytes) -> Iterator[Fact]:
    """A fallback, as in `${DB_PASSWORD:dev}`, is none: the real value comes from outside."""
    data = without_comments(data)
    starts = [start for start, end in secret_spans(data, path) if not data.startswith(b"}", end)]
    if starts:
        yield Fact("literal-secret", path, line_at(data, starts[0]), "", len(starts))


def read_settings(path: str, data: bytes) -> Iterator[Fact]:
    words = set(words_in(path))
    yield from environment_in_name(path)
    if words & _EXAMPLES:
        yield Fact("settings-example", path)
        return
    yield Fact("settings", path)
    meant = without_comments(data)
    for profile in list(_SPRING_DOCUMENT.finditer(meant))[:50]:
        yield Fact("environment", path, line_at(meant, profile.start(1)), profile[1].decode())
    kind = "deployed-secret" if words & _DEPLOYED else "local-secret" if words & LOCAL else "literal-secret"
    yield from (fact._replace(kind=kind) for fact in literal_secrets(path, data))


def judge_environments(facts: Facts) -> Verdict:
    verdict = Verdict()
    named = distinct(facts["environment"])
    from_outside = facts["placeholder"] + facts["reads"]
    if not named and not facts["settings-example"] and not facts.needs_deployment:
        return verdict.not_applicable("not-deployed")
    verdict.note(
        "environments-named", named, files=len({fact.path for fact in facts["environment"] + facts["settings"]})
    )
    verdict.note("environments-outside", from_outside)
    verdict.note("environments-example", facts["settings-example"])
    if not verdict.found:
        verdict.absent("environments-absent")
    elif not named and not facts["settings-example"]:
        verdict.lack("environments-undocumented")
    elif len(named) < 2 and not from_outside and len(facts["settings"]) < 2:
        verdict.lack("environments-single")
    verdict.fault("environments-deployed-secret", facts["deployed-secret"])
    verdict.fault("environments-secret", facts["literal-secret"])
    verdict.fault("environments-local-secret", facts["local-secret"], minor=True)
    return verdict
