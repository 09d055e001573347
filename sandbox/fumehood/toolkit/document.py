"""The blocks in which a result lays itself out. They hold plain text; the writers do all escaping."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self


class Verbatim(str):
    """Text from the target, such as a path: shown as code, so that it cannot become a link."""

    __slots__ = ()


class Location(Verbatim):
    """`path:line`. A writer may play down its folders."""

    __slots__ = ()


Tone = Literal["plain", "good", "warning", "bad"]


class Label(str):
    """A word or two that stands out, such as a finding's level."""

    tone: Tone

    def __new__(cls, text: str, tone: Tone = "plain") -> Self:
        label = super().__new__(cls, text)
        label.tone = tone
        return label


Cell = str | int | float


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2


@dataclass(frozen=True, init=False)
class Paragraph:
    spans: tuple[str, ...]

    def __init__(self, *spans: str) -> None:
        object.__setattr__(self, "spans", spans)


class Title(Paragraph):
    """The first line of a result."""


class Notice(Paragraph):
    """Something that the reader must not miss."""


class Aside(Paragraph):
    """Small print."""


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    total: Sequence[Cell] = ()

    def is_numeric(self, column: int) -> bool:
        return any(not isinstance(row[column], str) for row in self.rows)


@dataclass(frozen=True)
class Quote:
    """Lines from the target, numbered from `first_line` if that is given."""

    text: str
    first_line: int | None = None

    def lines(self) -> list[str]:
        lines = self.text.removesuffix("\n").split("\n")
        if self.first_line is None:
            return lines
        return [f"{number}\t{line}" for number, line in enumerate(lines, self.first_line)]


@dataclass(frozen=True)
class Chart:
    """A table whose second column is also drawn as bars, where the writer can draw."""

    table: Table

    def shares(self) -> list[float]:
        """Each bar's length, from 0 to 1."""
        values = [float(row[1]) for row in self.table.rows]
        longest = max(values, default=0) or 1
        return [value / longest for value in values]


@dataclass(frozen=True)
class Bullet:
    spans: Sequence[str]
    details: Sequence[Sequence[str]] = ()
    """Further lines, each of spans."""


@dataclass(frozen=True)
class Bullets:
    items: Sequence[Bullet]
    first_number: int | None = None


Block = Heading | Paragraph | Table | Quote | Chart | Bullets


def show(cell: Cell) -> str:
    if isinstance(cell, str):
        return cell
    return f"{cell:,}" if isinstance(cell, int) else f"{cell:,.1f}"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def place(path: str) -> str:
    """A target's path, for a title."""
    return "the root folder" if path == "." else Verbatim(path)
