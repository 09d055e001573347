"""Write a document to a terminal. Text is never read as markup, and cannot hold an escape sequence."""

from collections.abc import Iterable, Sequence
from typing import assert_never

from rich import box
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from fumehood.toolkit.document import (
    Aside,
    Block,
    Cell,
    Heading,
    Notice,
    Paragraph,
    Quote,
    Table,
    Title,
    Verbatim,
    show,
)
from fumehood.toolkit.visible import reveal, reveal_line

PIPE_WIDTH = 160
_STYLES = {Title: "bold", Notice: "bold yellow", Aside: "dim"}


def _text(cells: Sequence[Cell], style: str = "") -> Text:
    spans = ((reveal_line(show(cell)), "cyan" if isinstance(cell, Verbatim) else "") for cell in cells)
    return Text.assemble(*spans, style=style)


def _grid(table: Table) -> Grid:
    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, name in enumerate(table.columns):
        numeric = table.is_numeric(index)
        grid.add_column(_text([name]), justify="right" if numeric else "left", no_wrap=numeric, overflow="fold")
    for row in table.rows:
        grid.add_row(*(_text([cell]) for cell in row))
    if table.total:
        grid.add_row(*(_text([cell]) for cell in table.total), style="bold")
    return grid


def write_terminal(blocks: Iterable[Block]) -> None:
    console = Console()
    if not console.is_terminal:
        console.width = PIPE_WIDTH
    for index, block in enumerate(blocks):
        if index:
            console.line()
        match block:
            case Heading():
                console.print(_text([block.text], "bold"))
            case Paragraph():
                console.print(_text(block.spans, _STYLES.get(type(block), "")), soft_wrap=not console.is_terminal)
            case Table():
                console.print(_grid(block))
            case Quote():
                console.file.write(reveal("\n".join(block.lines())) + "\n")
            case _:
                assert_never(block)
