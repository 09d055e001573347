"""The blocks in which a result lays itself out. They hold plain text; the writers do all escaping."""

from collections.abc import Sequence
from dataclasses import dataclass


class Verbatim(str):
    """Text from the target, such as a path: shown as code, so that it cannot become a link."""

    __slots__ = ()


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


Block = Heading | Paragraph | Table | Quote


def show(cell: Cell) -> str:
    if isinstance(cell, str):
        return cell
    return f"{cell:,}" if isinstance(cell, int) else f"{cell:,.1f}"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def place(path: str) -> str:
    """A target's path, for a title."""
    return "the root folder" if path == "." else Verbatim(path)
