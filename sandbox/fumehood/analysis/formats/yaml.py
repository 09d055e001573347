"""YAML, built from the parser's events: scalars stay text, tags are ignored, and aliases are shared, not copied."""

import re
from dataclasses import dataclass

import yaml

from fumehood.analysis.formats.node import MISSING, Malformed, Node, check_depth

MAX_ALIASED = 1_000_000
"""How much aliases may stand for, so that whoever walks the result ends soon. A value or 16 characters count one."""

_NULLS = frozenset(("~", "null", "Null", "NULL"))
# Maven fills in Spring's `active: @profile@` before any YAML parser sees it.
_PLACEHOLDER = re.compile(r"^([ ]*+(?:- +)?(?:[\w.-]+: +)?)(@[\w.-]+@[^\s']*)(?=[ ]*(?:#|$))", re.MULTILINE)


@dataclass(slots=True)
class _Open:
    """A list or mapping whose end has not been met."""

    node: Node
    is_mapping: bool
    anchor: str | None
    size_before: int
    key: Node | None = None
    height: int = 0


class _Builder:
    def __init__(self) -> None:
        self.stack = [_Open(Node("", 1), False, None, 0)]
        self.anchors: dict[str | None, tuple[Node, int, int]] = {}
        """Each anchor's node, its size and its height."""
        self.size = self.aliased = 0

    def take(self, event: yaml.Event) -> None:
        line = event.start_mark.line + 1 if event.start_mark else 1
        if isinstance(event, yaml.ScalarEvent):
            text = "" if event.value in _NULLS and not event.style else event.value
            node = Node("", line, text, line + (event.style in ("|", ">")))
            size = 1 + len(text) // 16
            self.size += size
            self.anchors[event.anchor] = node, size, 0
            self.place(node, 0)
        elif isinstance(event, yaml.CollectionStartEvent):
            check_depth(len(self.stack), line)
            is_mapping = isinstance(event, yaml.MappingStartEvent)
            self.stack.append(_Open(Node("", line), is_mapping, event.anchor, self.size))
            self.size += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            done = self.stack.pop()
            if "<<" in done.node.fields:
                _merge(done.node)
            self.anchors[done.anchor] = done.node, self.size - done.size_before, done.height + 1
            self.place(done.node, done.height + 1)
        elif isinstance(event, yaml.AliasEvent):
            self.repeat(event.anchor, line)

    def repeat(self, anchor: str | None, line: int) -> None:
        if anchor not in self.anchors:
            raise Malformed(line, "a YAML alias refers to itself or to no anchor")
        original, size, height = self.anchors[anchor]
        self.size += size
        self.aliased += size
        if self.aliased > MAX_ALIASED:
            raise Malformed(line, f"its YAML aliases stand for more than {MAX_ALIASED:,} values")
        check_depth(len(self.stack) + height, line)
        node = Node("", line, original.text, original.text_line)
        node.children, node.fields = original.children, original.fields
        self.place(node, height)

    def place(self, node: Node, height: int) -> None:
        parent = self.stack[-1]
        parent.height = max(parent.height, height)
        if parent.key is not None:
            node.name, node.line, parent.key = parent.key.text, parent.key.line, None
        elif parent.is_mapping:
            parent.key = node
            return
        parent.node.add(node)


def _merge(mapping: Node) -> None:
    """Replace `<<` by what it names. The mapping's own keys win, then the earlier source."""
    merges = mapping.all("<<")
    del mapping.fields["<<"]
    mapping.children = [child for child in mapping if child.name != "<<"]
    for merge in merges:
        for source in [merge] if merge.fields else merge:
            for child in source.fields.values():
                if child.name not in mapping:
                    mapping.add(child)


def _build(text: str) -> list[Node]:
    builder = _Builder()
    try:
        for event in yaml.parse(text, yaml.CBaseLoader):
            builder.take(event)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise Malformed(min(line, text.rstrip().count("\n") + 1), f"not valid YAML ({error.problem})") from None
    except yaml.reader.ReaderError as error:
        line = text.encode().count(b"\n", 0, error.position) + 1
        raise Malformed(line, "not valid YAML (a control character)") from None
    return builder.stack[0].node.children


def parse_yaml_documents(text: str) -> list[Node]:
    try:
        return _build(text)
    except Malformed:
        quoted, count = _PLACEHOLDER.subn(r"\1'\2'", text)
        if not count:
            raise
    return _build(quoted)


def parse_yaml(text: str) -> Node:
    """The first document, or `MISSING` for an empty file."""
    return next(iter(parse_yaml_documents(text)), MISSING)
