"""Write a document as one page that needs nothing else. The template escapes every value, and the page's
own content security policy forbids scripts and requests in case it ever did not."""

from collections.abc import Iterable
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from fumehood.toolkit.document import Block, Cell, Heading, Title, show
from fumehood.toolkit.visible import reveal, reveal_line


def _kind(value: Block | Cell) -> str:
    return type(value).__name__.lower()


def write_html(blocks: Iterable[Block], language: str = "en") -> str:
    """What stands before the first second-level heading is the page's header, and each such heading opens a section."""
    sections: list[list[Block]] = [[]]
    for block in blocks:
        if isinstance(block, Heading) and block.level == 2:
            sections.append([])
        sections[-1].append(block)
    header = sections.pop(0)
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"kind": _kind, "show": lambda cell: reveal_line(show(cell)), "reveal": reveal}
    page, style = (files(__package__).joinpath(name).read_text("utf-8") for name in ("page.html", "page.css"))
    title = next(("".join(block.spans) for block in header if isinstance(block, Title)), "fumehood")
    return environment.from_string(page).render(
        language=language, title=title, style=style, header=header, sections=sections
    )
