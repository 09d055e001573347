from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from fumehood.toolkit import Model, Omittable, Result
from fumehood.toolkit.document import Aside, Block, Heading, Notice, Paragraph, Table, Title, Verbatim, place

Level = Literal["runs", "review", "danger"]
Trigger = Literal["git", "unpack", "editor", "devcontainer", "agent", "install", "build", "run", "read"]

HEADINGS: dict[Level, str] = {"danger": "Danger", "review": "To review", "runs": "What runs"}


class Finding(Model):
    level: Level
    trigger: Trigger = Field(description="The act that sets it off.")
    rule: str
    path: str
    line: int | None = Field(description="Null for a link, or a file that has no lines or was not read.")
    summary: str
    excerpt: Omittable[str] = Field(default=None, description="The command or text, masked and shortened.")
    via: Omittable[list[str]] = Field(default=None, description="The places from the trigger to the cause.")
    count: int = Field(default=1, description="How many like findings this one stands for.")
    others: Omittable[list[str]] = Field(default=None, description="The places of the first few of the rest.")

    @property
    def where(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path


class LevelCounts(Model):
    danger: int
    review: int
    runs: int


class TrustReport(Result):
    path: str
    complete: bool = Field(description="False if anything was left unread. No result means that the target is safe.")
    summary: str
    counts: LevelCounts = Field(description="Findings on all pages.")
    findings: list[Finding]
    checked: str

    def layout(self) -> Iterator[Block]:
        if not self.complete:
            yield Notice(self.summary)
        yield Title("Before you trust ", place(self.path))
        if self.complete:
            yield Paragraph(self.summary)
        for level, heading in HEADINGS.items():
            if rows := [_row(finding) for finding in self.findings if finding.level == level]:
                yield Heading(heading)
                yield Table(("When", "Where", "What", "Excerpt"), rows)
        yield Aside(self.checked)


def _row(finding: Finding) -> tuple[str, ...]:
    where = " → ".join(finding.via) if finding.via else ", ".join([finding.where, *(finding.others or [])[:2]])
    more = f" (and {finding.count - 1:,} more like it)" if finding.count > 1 else ""
    return finding.trigger, Verbatim(where), finding.summary + more, Verbatim(finding.excerpt or "")
