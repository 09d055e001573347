"""The one shape that every format is read into, and the one way in which reading fails."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final

MAX_DEPTH: Final = 200


class Malformed(Exception):
    """The text cannot be read. The message never quotes it, so it is safe to show."""

    def __init__(self, line: int, problem: str) -> None:
        super().__init__(line, problem)
        self.line = line
        self.problem = problem

    def __str__(self) -> str:
        return f"line {self.line}: {self.problem}"


def check_depth(depth: int, line: int) -> None:
    if depth > MAX_DEPTH:
        raise Malformed(line, f"nested more than {MAX_DEPTH} levels deep")


class Node:
    """A scalar, a list, a mapping or an XML element.

    Asking a node for what it lacks gives something empty, never an error, so that `root["a"]["b"].text`
    is safe whatever the file holds. Only `MISSING` is false.
    """

    __slots__ = ("children", "fields", "line", "name", "text", "text_line")

    def __init__(self, name: str, line: int, text: str = "", text_line: int = 0) -> None:
        self.name = name
        """The key or the tag. Empty for an item of a list."""
        self.line = line
        """Where the key, the tag or the item starts."""
        self.text = text
        """A scalar as written, such as `3.10` or `true`, with escapes decoded. Empty for null."""
        self.text_line = text_line or line
        """Where the text starts: for a YAML block scalar, the line after its `|`."""
        self.children: list[Node] = []
        self.fields: dict[str, Node] = {}
        """Children by name, the last one winning, and XML attributes as `@name`."""

    def add(self, child: Node) -> None:
        self.children.append(child)
        if child.name:
            self.fields[child.name] = child

    def __getitem__(self, name: str) -> Node:
        return self.fields.get(name, MISSING)

    def __contains__(self, name: str) -> bool:
        return name in self.fields

    def __iter__(self) -> Iterator[Node]:
        return iter(self.children)

    def __bool__(self) -> bool:
        return self is not MISSING

    def all(self, name: str) -> list[Node]:
        """Every child of this name."""
        return [child for child in self.children if child.name == name]

    def scalars(self) -> list[Node]:
        """For a setting that takes one value or several: this node if it has text, else the children that do."""
        return [self] if self.text else [child for child in self.children if child.text]

    def walk(self) -> Iterator[Node]:
        """This node and all below it, in the order of the file."""
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending.extend(reversed(node.children))


MISSING: Final = Node("", 0)
