"""signals.toml, ready for use: which files matter, and what their text and source code show."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import re2

from fumehood.analysis.engineering.facts import Fact
from fumehood.analysis.tables import ByName, read_table

TABLE = read_table(__file__, "signals.toml")

_COMMENT_STARTS = (b"//", b"*", b"/*", b"# ", b"##")
_XML_COMMENT = re.compile(rb"<!--.*?(?:-->|\Z)|<exclusions>.*?(?:</exclusions>|\Z)", re.DOTALL)
_LINE_COMMENT = re.compile(rb"\n[ \t]*(?:#|//).*")
_BLOCK_COMMENT = re.compile(rb"/\*(?<!\S/\*)[\s*@](?:[^*]++|\*(?!/))*+(\*/)?")
_LONGEST_INDENT = 200


class FileRule(NamedTuple):
    names: list[str]
    fact: str = ""
    name: str = ""
    signals: str = ""
    reader: str = ""


_RULES = [
    *(FileRule(**row) for row in TABLE["file"]),
    *(FileRule(names, "linter", name) for name, names in TABLE["linters"].items()),
    *(FileRule(names, name=name, reader="pipeline") for name, names in TABLE["ci"].items()),
]
rule_for = ByName([(rule.names, rule) for rule in _RULES])


def without_comments(data: bytes) -> bytes:
    """The same lines, with comments and Maven's exclusions emptied."""
    if data.lstrip().startswith(b"<"):
        return _XML_COMMENT.sub(lambda comment: b"\n" * comment[0].count(b"\n"), data)
    return _LINE_COMMENT.sub(b"\n", b"\n" + data)[1:]


def without_block_comments(data: bytes) -> bytes:
    """The same lines, with each closed `/* ... */` emptied."""
    return _BLOCK_COMMENT.sub(lambda comment: b"\n" * comment[0].count(b"\n") if comment[1] else comment[0], data)


class Signals:
    """One table of named patterns. A single pass tells which occur, and only those are then located."""

    def __init__(self, table: dict[str, dict[str, str]]) -> None:
        self._rows = [(kind, name, re2.compile(text.encode())) for kind in table for name, text in table[kind].items()]
        self._all = re2.Set.SearchSet()
        for _, _, pattern in self._rows:
            self._all.Add(pattern.pattern)
        self._all.Compile()

    def occurring(self, data: bytes) -> set[str]:
        return {self._rows[index][1] for index in self._all.Match(data) or ()}

    def search(self, path: str, data: bytes) -> Iterator[Fact]:
        for index in sorted(self._all.Match(data) or ()):
            kind, name, pattern = self._rows[index]
            yield Fact(kind, path, line_at(data, pattern.search(data).start()), name)


SIGNALS = {name: Signals(table) for name, table in TABLE["signals"].items()}


def line_at(data: bytes, at: int) -> int:
    """A match may begin with the line break before it."""
    return data.count(b"\n", 0, at + 1) + 1


@dataclass(frozen=True)
class Idioms:
    """How one family of languages writes tests, logs and so on."""

    patterns: dict[str, list[re.Pattern[bytes]]]
    inline_tests: bytes

    def count(self, kind: str, path: str, data: bytes) -> Iterator[Fact]:
        starts = [
            match.start()
            for pattern in self.patterns.get(kind, ())
            for match in pattern.finditer(data)
            if not _is_commented(data, match.start())
        ]
        if starts:
            yield Fact(kind, path, line_at(data, min(starts)), "", len(starts))


def _is_commented(data: bytes, at: int) -> bool:
    start = data.rfind(b"\n", max(0, at - _LONGEST_INDENT), at + 1) + 1
    return data[start : min(at, start + _LONGEST_INDENT)].lstrip().startswith(_COMMENT_STARTS)


def _idioms(extensions: str, inline_tests: str = "", **patterns: list[str]) -> dict[str, Idioms]:
    compiled = {kind: [re.compile(text.encode()) for text in texts] for kind, texts in patterns.items()}
    return dict.fromkeys(extensions.split(), Idioms(compiled, inline_tests.encode()))


IDIOMS = {extension: idioms for row in TABLE["languages"].values() for extension, idioms in _idioms(**row).items()}
