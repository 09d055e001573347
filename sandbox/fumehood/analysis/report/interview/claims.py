"""The technologies that a README names, and whether anything in the project bears them out."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from fumehood.analysis.report.dossier import Dossier
from fumehood.analysis.report.pen import Pen
from fumehood.analysis.report.stack import declared_at
from fumehood.analysis.tables import read_table
from fumehood.results.audit import Evidence

_TECHNOLOGIES = {
    name: (re.compile(rf"(?<![\w/.-])(?:{row.get('named', name)})(?![\w-])", re.ASCII), re.compile(row["seen"]))
    for name, row in read_table(__file__, "claims.toml").items()
}
_NOT_A_CLAIM = re.compile(
    r"(?i)\A>|\[ \]|\b(?:todo|would|could|plan(?:ned)?|future|instead of|unlike|no|not)\b|计划|未来|后续"
)
_PROSE = (".md", ".rst", ".txt", ".png", ".jpg", ".svg", ".pdf")


class Claim(NamedTuple):
    name: str
    made: Evidence
    seen: Evidence | None


def check_claims(dossier: Dossier, pen: Pen) -> Iterator[Claim]:
    """A library's README names what it can be used with, so only a service's is held to its word."""
    readme = dossier.readme
    if readme is None or not dossier.is_service:
        return
    lines = [(number, line) for number, line in enumerate(readme.lines, 1) if line and not _NOT_A_CLAIM.search(line)]
    for name, (named, seen) in _TECHNOLOGIES.items():
        if found := next(((number, match) for number, line in lines if (match := named.search(line))), None):
            yield Claim(name, pen.at(readme.path, found[0], found[1][0]), next(_traces(dossier, pen, seen), None))


def _traces(dossier: Dossier, pen: Pen, seen: re.Pattern[str]) -> Iterator[Evidence]:
    yield from (declared_at(entry) for entry in dossier.inventory.entries if seen.search(entry.name.lower()))
    yield from (pen.at_use(use) for use in dossier.uses if seen.search(use.statement.name.lower()))
    yield from (
        pen.at(path) for path in sorted(dossier.own.files) if seen.search(path.lower()) and not path.endswith(_PROSE)
    )
