"""The technologies that a README names, and whether anything in the project bears them out."""

import re
from typing import NamedTuple

from fumehood.analysis.report.dossier import Dossier
from fumehood.analysis.report.pen import Pen
from fumehood.analysis.report.readme import plain
from fumehood.analysis.resume.matching import find_technologies
from fumehood.analysis.resume.technologies import mentions
from fumehood.analysis.source.languages import LANGUAGES
from fumehood.results.audit import Evidence

_NOT_A_CLAIM = re.compile(
    r"(?i)\A\s*>|\[ \]|\b(?:todo|would|could|plan(?:ned)?|future|instead of|unlike|such as|e\.g|if|or|no|not)\b"
    r"|计划|未来|后续"
)
_PLATFORMS = ("Android", "iOS", "AWS", "GCP", "Azure", "Node.js", "Oracle")
"""Mostly named as somewhere that it runs, which the code need not show."""


class Claim(NamedTuple):
    name: str
    made: Evidence
    seen: Evidence | None


def check_claims(dossier: Dossier, pen: Pen) -> list[Claim]:
    """A library's README names what it can be used with, so only a service's is held to its word."""
    readme = dossier.readme
    if readme is None or not dossier.is_service:
        return []
    made: dict[str, Evidence] = {}
    for number, line in enumerate(readme.lines, 1):
        for technology, spelling in () if _NOT_A_CLAIM.search(line) else mentions(plain(line)):
            if not technology.is_practice and technology.name not in (*LANGUAGES, *_PLATFORMS, *made):
                made[technology.name] = pen.at(readme.path, number, spelling if spelling in line else "")
    seen = dossier.step("claims", dossier.own, lambda project: find_technologies(project, tuple(made)))
    return [
        Claim(name, place, pen.at(seen[name].path, seen[name].line) if name in seen else None)
        for name, place in made.items()
    ]
