"""Find what a file sets to run. triggers.toml says which files to look at, and where in them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from posixpath import dirname, join
from typing import NamedTuple

import re2

from fumehood.analysis.formats import Node, parse_json, parse_toml, parse_xml, parse_yaml
from fumehood.analysis.tables import ByName, read_table
from fumehood.analysis.trust import finders
from fumehood.analysis.trust.finders import Found
from fumehood.results.trust import Level, Trigger
from fumehood.toolkit import Reader

LONGEST_NAME = 200

_DROPPED_BY_WINDOWS = re.compile(r"(?<![. ])[. ]++(?=/|$)")
_PARSERS = {"json": parse_json, "toml": parse_toml, "xml": parse_xml, "yaml": parse_yaml}


@dataclass(frozen=True)
class Rule:
    """A row of triggers.toml, which explains the fields."""

    id: str
    trigger: Trigger
    level: Level = "runs"
    automatic: bool = False
    setting: bool = False
    select: list[str] = field(default_factory=list)
    pattern: str = ""
    finder: str = ""
    only: str = ""
    ordinary: str = ""


class Hook(NamedTuple):
    """One thing that a trigger sets off."""

    rule: str
    trigger: Trigger
    level: Level
    automatic: bool
    path: str
    line: int | None = None
    command: str | None = None
    """Unmasked. None if the file itself is what runs."""
    label: str = ""
    """The name of the setting, to show before the command."""
    is_setting: bool = False


@dataclass(frozen=True)
class Kind:
    names: list[str]
    rules: list[Rule]
    format: str = ""
    mentions: list[str] = field(default_factory=list)
    beside: str = ""

    def whole(self, path: str, rule: Rule | None = None) -> Hook:
        if rule:
            return Hook(rule.id, rule.trigger, rule.level, rule.automatic, path)
        return Hook("trigger-file", self.rules[0].trigger, "runs", self.rules[0].automatic, path)


KINDS = [
    Kind(rules=[Rule(**rule) for rule in row.pop("rule")], **row)
    for row in read_table(__file__, "triggers.toml")["file"]
]
_kind_by_name = ByName([(kind.names, kind) for kind in KINDS])
_REGEXES = {
    text: re2.compile(text)
    for kind in KINDS
    for rule in kind.rules
    for text in (rule.pattern, rule.only, rule.ordinary)
}
_NAME_PATTERNS = {
    step: re.compile(".*" if step == "*" else step, re.DOTALL)
    for kind in KINDS
    for rule in kind.rules
    for step in "/".join(rule.select).split("/")
    if step not in ("**", "[]")
}


def kind_of(path: str, reader: Reader) -> Kind | None:
    kind = _kind_by_name(_DROPPED_BY_WINDOWS.sub("", path) if "./" in path or path.endswith((".", " ")) else path)
    if kind and kind.beside and ".git/" not in path and join(dirname(path), kind.beside) not in reader:
        return None
    return kind


def find_hooks(kind: Kind, path: str, text: str) -> Iterator[Hook]:
    """Raises `Malformed`. A command is told once, by the first rule that selects it."""
    if not text.strip() or (kind.mentions and not any(word in text for word in kind.mentions)):
        return
    root = _PARSERS[kind.format](text) if kind.format else None
    taken = set()
    for rule in kind.rules:
        if not (rule.select or rule.pattern or rule.finder):
            yield kind.whole(path, rule)._replace(line=1)
        for found in _places(rule, root, text):
            setting = f"{found.label}={found.command}"
            if setting in taken or not found.command or (rule.only and not _REGEXES[rule.only].search(setting)):
                continue
            taken.add(setting)
            is_ordinary = rule.ordinary and _REGEXES[rule.ordinary].fullmatch(setting)
            level = "runs" if is_ordinary else rule.level
            yield Hook(rule.id, rule.trigger, level, rule.automatic, path, *found, rule.setting)


def _places(rule: Rule, root: Node | None, text: str) -> Iterator[Found]:
    if rule.finder:
        yield from getattr(finders, rule.finder)(root or text)
    if rule.pattern:
        for line, match in finders.numbered(text, _REGEXES[rule.pattern].finditer(text), 1):
            yield Found(line, match[1].strip())
    for selector in rule.select:
        for node in _select([root] if root else [], selector):
            yield from finders.commands_of(node)


def _select(nodes: list[Node], selector: str) -> list[Node]:
    """Steps are separated by `/`. The top of triggers.toml lists their forms."""
    for step in selector.split("/"):
        if step == "**":
            nodes = [below for node in nodes for below in node.walk()]
        elif step == "[]":
            nodes = [each for node in nodes for each in node.scalars()]
        elif step.startswith("@"):
            nodes = [node[step] for node in nodes if step in node]
        else:
            fits = _NAME_PATTERNS[step].fullmatch
            nodes = [child for node in nodes for child in node.children if fits(child.name[:LONGEST_NAME])]
    return nodes
