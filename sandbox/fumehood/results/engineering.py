from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from fumehood.toolkit import Model, Result
from fumehood.toolkit.document import Block, Heading, Paragraph, Table, Title, Verbatim, place

Status = Literal["present", "partial", "absent", "not-applicable"]


class Evidence(Model):
    path: str
    line: int
    note: str

    @property
    def where(self) -> str:
        return f"{self.path}:{self.line}"


class Gap(Model):
    id: str
    minor: bool = Field(description="It does not lower the status.")
    summary: str
    next_step: str
    places: list[str] = Field(description="The first few, as path:line. Empty for something that is missing.")


class Check(Model):
    id: str
    title: str
    status: Status
    summary: str
    evidence: list[Evidence]
    gaps: list[Gap]


class EngineeringReport(Result):
    path: str
    kind: Literal["service", "package", "unknown", "no-code"] = Field(description="A package needs no deployment.")
    summary: str
    checks: list[Check]

    def layout(self) -> Iterator[Block]:
        yield Title("Engineering in ", place(self.path))
        yield Paragraph(self.summary)
        yield Table(("Check", "Status", "Found"), [(check.title, check.status, check.summary) for check in self.checks])
        gaps = [(check.title, gap) for check in self.checks for gap in check.gaps]
        for heading, minor in (("Gaps", False), ("Smaller gaps", True)):
            if rows := [
                (title, gap.summary, Verbatim(", ".join(gap.places)), gap.next_step)
                for title, gap in gaps
                if gap.minor == minor
            ]:
                yield Heading(heading)
                yield Table(("Check", "Gap", "Where", "Next step"), rows)
        evidence = [
            (check.title, Verbatim(item.where), item.note)
            for check in self.checks
            for item in check.evidence
            if all(item.note != gap.summary for gap in check.gaps)
        ]
        if evidence:
            yield Heading("Evidence")
            yield Table(("Check", "Where", "Shows"), evidence)
