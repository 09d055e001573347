"""Fill in the `${name}` of Maven and the `$(Name)` of MSBuild, whatever cycles or bombs the definitions hold."""

import re
from collections.abc import Callable
from typing import NamedTuple

from fumehood.analysis.manifests.model import Place
from fumehood.analysis.manifests.redaction import is_secret

MAX_LENGTH = 1000
MAX_NESTING = 64


class Text(NamedTuple):
    """A string that a build file gives or computes."""

    text: str
    place: Place | None = None
    """Where it is written, or where its last variable is."""
    problem: str | None = None
    """Why some of it could not be filled in."""


class Variables:
    def __init__(self, reference: re.Pattern[str], lookup: Callable[[str], Text | None]) -> None:
        self._reference = reference
        self._lookup = lookup
        self._known: dict[str, Text] = {}
        self._depth = 0

    def expand(self, written: Text) -> Text:
        if "$" not in written.text:
            return written
        _, place, problem = written
        pieces = self._reference.split(written.text)
        for index in range(1, len(pieces), 2):
            value = self._value(pieces[index])
            pieces[index], place, problem = value.text, value.place or place, problem or value.problem
        if sum(map(len, pieces)) > MAX_LENGTH:
            problem = problem or f"its properties expand to more than {MAX_LENGTH:,} characters"
        return Text(written.text if problem else "".join(pieces), place, problem)

    def _value(self, name: str) -> Text:
        if name not in self._known:
            self._known[name] = Text("", None, f"the property {name} is defined in a cycle")
            self._depth += 1
            self._known[name] = self._define(name)
            self._depth -= 1
        return self._known[name]

    def _define(self, name: str) -> Text:
        written = self._lookup(name)
        if written is None:
            return Text("", None, f"the property {name} is not defined in the repository")
        if self._depth > MAX_NESTING:
            return Text("", None, f"its properties nest more than {MAX_NESTING} deep")
        value = self.expand(written)
        return Text("", None, f"the property {name} holds a secret") if is_secret(name, value.text) else value
