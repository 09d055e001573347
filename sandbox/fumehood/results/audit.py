"""analyzeProject's result: stages of sections of items, all in one shape so that any of them can be cut to fit."""

from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from fumehood.toolkit import Model, Omittable, Result
from fumehood.toolkit.document import (
    Aside,
    Block,
    Bullet,
    Bullets,
    Cell,
    Chart,
    Heading,
    Label,
    Location,
    Notice,
    Paragraph,
    Quote,
    Table,
    Title,
    Tone,
    Verbatim,
)

Form = Literal["list", "questions", "table", "chart", "tree"]

_WORDS = {
    "en": {
        "title": "Audit of ",
        "follow_up": "Follow-up",
        "good_answer": "A good answer",
        "more": "{:,} more.",
        "colon": ": ",
    },
    "zh": {
        "title": "项目审计：",
        "follow_up": "追问",
        "good_answer": "好的回答",
        "more": "另有 {:,} 项。",
        "colon": "：",
    },
}


class Evidence(Model):
    path: str
    line: Omittable[int] = None
    symbol: Omittable[str] = Field(default=None, description="Text that stands on that line.")

    def location(self) -> Location:
        return Location(f"{self.path}:{self.line}" if self.line else self.path)


class Item(Model):
    label: Omittable[str] = None
    tone: Omittable[Tone] = None
    text: Omittable[str] = Field(default=None, description="Names from the target stand between backticks.")
    cells: Omittable[list[str | int]] = None
    quote: Omittable[str] = None
    follow_up: Omittable[str] = None
    good_answer: Omittable[str] = None
    evidence: Omittable[list[Evidence]] = None

    def bullet(self, words: dict[str, str]) -> Bullet:
        label = [Label(self.label, self.tone or "plain"), " " if self.tone else words["colon"]] if self.label else []
        details: list[list[str]] = [_spans(self.text)] if self.text else []
        details += [[Verbatim(self.quote)]] if self.quote else []
        details += [[each.location()] for each in self.evidence or ()]
        for name, text in (("follow_up", self.follow_up), ("good_answer", self.good_answer)):
            details += [[Label(words[name]), words["colon"], *_spans(text)]] if text else []
        return Bullet([*label, *(details.pop(0) if details else ())], details)

    def row(self, width: int) -> list[Cell]:
        cells: list[Cell] = [_cell(cell) for cell in self.cells or ()]
        cells[1:1] = [Label(self.label, self.tone or "plain")] if self.label else []
        return [*cells, self.evidence[0].location() if self.evidence else ""][:width]


def _spans(text: str) -> list[str]:
    return [Verbatim(part) if index % 2 else part for index, part in enumerate(text.split("`")) if part]


def _cell(cell: str | int) -> Cell:
    return Verbatim(cell.replace("`", "")) if isinstance(cell, str) and cell.startswith("`") else cell


class Section(Model):
    id: str
    title: Omittable[str] = None
    form: Form
    columns: Omittable[list[str]] = Field(default=None, description="A label is the second, and evidence the last.")
    items: list[Item]
    omitted: Omittable[int] = Field(default=None, description="Items that asking for this stage would add.")
    note: Omittable[str] = None

    def layout(self, words: dict[str, str]) -> Iterator[Block]:
        if self.title:
            yield Heading(self.title, 3)
        if self.columns:
            table = Table(self.columns, [item.row(len(self.columns)) for item in self.items])
            yield Chart(table) if self.form == "chart" else table
        elif self.form == "tree":
            yield Quote("\n".join(item.text or "" for item in self.items))
        else:
            yield Bullets([item.bullet(words) for item in self.items], 1 if self.form == "questions" else None)
        if notes := [note for note in (self.omitted and words["more"].format(self.omitted), self.note) if note]:
            yield Aside(" ".join(notes))


class Stage(Model):
    number: int
    title: str
    summary: str
    sections: list[Section]


class Trust(Model):
    complete: bool = Field(description="False if anything went unchecked. True does not mean safe.")
    danger: int
    review: int
    summary: str


class Audit(Result):
    path: str
    language: Literal["en", "zh"]
    trust: Omittable[Trust] = Field(default=None, description="Given with stage 2.")
    hint: Omittable[str] = None
    stages: list[Stage]

    def layout(self) -> Iterator[Block]:
        words = _WORDS[self.language]
        yield Title(words["title"], Verbatim(self.path))
        if self.trust and (self.trust.danger or not self.trust.complete):
            yield Notice(self.trust.summary)
        for stage in self.stages:
            yield Heading(f"{stage.number}. {stage.title}")
            yield Paragraph(*_spans(stage.summary))
            for section in stage.sections:
                yield from section.layout(words)
        if self.hint:
            yield Aside(self.hint)
