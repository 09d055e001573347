"""Well-behaved plugins of every kind."""

import enum
import time
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from fumehood.toolkit import (
    Audio,
    Content,
    Image,
    Progress,
    Project,
    ResourceLink,
    Text,
    ToolError,
    prompt,
    resource,
    tool,
)

print("a plugin that prints must not corrupt the stream")


class Colour(enum.Enum):
    RED = "red"
    BLUE = "blue"


class Point(BaseModel):
    x: int
    y: int = 0


@tool(name="greet", description="Return a greeting.")
def greet(name: str) -> str:
    return f"Hello, {name}!"


@tool(name="countFiles", description="Count the files this tool may read.")
def count_files(project: Project) -> int:
    return sum(1 for _ in project.files())


@tool()
def typed(
    count: Annotated[int, Field(ge=0, description="How many.")],
    loud: Annotated[bool, "Whether to shout."] = False,
    tags: list[str] | None = None,
    colour: Colour = Colour.RED,
    size: Literal["s", "m"] = "s",
    point: Point | None = None,
    title: str = "",
) -> list[str]:
    """Show what arrived."""
    return [repr(value) for value in (count, loud, tags, colour, size, point, title)]


@tool()
def blocks() -> list[Content]:
    return [
        Text(text="words"),
        Image(data="AAAA", mime_type="image/png"),
        Audio(data="AAAA", mime_type="audio/wav"),
        ResourceLink(uri="test://static", name="static"),
    ]


@tool()
def steps(progress: Progress) -> str:
    for done in (0, 50, 50, 20, 100):
        progress(done, 100)
    return "done"


@tool()
def nap(seconds: float, progress: Progress) -> float:
    progress(0)
    time.sleep(seconds)
    return seconds


@tool()
def refuse() -> str:
    raise ToolError("No. Try \x1b[31msomething else.")


@tool()
def stumble() -> str:
    raise ValueError("password = 'hunter2hunter2'")


@resource(uri="test://static", mime_type="application/octet-stream")
def static() -> bytes:
    return b"\x00\x01"


@resource(uri="test://item/{id}/data")
def item(id: str) -> str:  # noqa: A002
    return f"item {id}"


@prompt()
def review(topic: Annotated[str, "What to review."], tone: str = "kind") -> str:
    """Ask for a review."""
    return f"Review {topic}, and be {tone}."
