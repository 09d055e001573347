"""Turn the rows of syntax.toml into the scanner's modes and rules."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from fumehood.analysis.source import scanner
from fumehood.analysis.source.scanner import BLANK, CODE, COMMENT, Mode, Rule

_ACTIONS = {
    "close": scanner.ENTER,
    "line": scanner.ENTER,
    "token": scanner.SKIP,
    "escape": scanner.ESCAPE,
    "yield": scanner.YIELD,
    "fence": scanner.FENCE,
    "heredoc": scanner.HEREDOC,
    "dedent": scanner.DEDENT,
}
_TEXT_AND_EMPTY_LINE = {"code": (CODE, BLANK), "string": (CODE, CODE), "comment": (COMMENT, COMMENT)}


@dataclass
class _Construct:
    """A row of syntax.toml, where the fields are described."""

    open: str | list[str]
    close: str = ""
    kind: Literal["code", "string", "comment"] = "string"
    ends: str = "close"
    inside: str = ""
    pattern: str = ""
    leading: bool = False
    after: str = ""
    not_after: str = ""
    not_continuing: str = ""


class Syntaxes:
    """Builds each construct once, so that languages share their rules."""

    def __init__(self, table: dict[str, Any]) -> None:
        self._groups: dict[str, str] = table["groups"]
        self._constructs = {name: _Construct(**row) for name, row in table["constructs"].items()}
        self._rules: dict[str, list[Rule]] = {}
        self._modes: dict[str, Mode] = {}

    def mode_for(self, names: str) -> Mode:
        """Return the mode in which a file starts, given its constructs and groups."""
        if names not in self._modes:
            self._modes[names] = Mode()
            self._modes[names].set_rules(list(self._rules_for(names)))
        return self._modes[names]

    def _rules_for(self, names: str) -> Iterator[Rule]:
        for name in names.split():
            if name in self._groups:
                yield from self._rules_for(self._groups[name])
                continue
            if name not in self._rules:
                self._build(name, self._constructs[name])
            yield from self._rules[name]

    def _build(self, name: str, construct: _Construct) -> None:
        action = _ACTIONS[construct.ends]
        closer = construct.close.encode()
        mode = Mode(*_TEXT_AND_EMPTY_LINE[construct.kind], one_line=construct.ends == "line")
        openers = [construct.open] if isinstance(construct.open, str) else construct.open
        # Stored before looking inside, because a construct may contain itself.
        self._rules[name] = [
            Rule(
                opener.encode(),
                action,
                mode,
                closer=closer,
                pattern=re.compile(construct.pattern.encode()) if construct.pattern else None,
                leading=construct.leading,
                after=construct.after.encode(),
                not_after=construct.not_after.encode(),
                not_continuing=construct.not_continuing.encode(),
            )
            for opener in openers
        ]
        way_out = [Rule(closer, scanner.LEAVE, mode)] if closer and action == scanner.ENTER else []
        mode.set_rules([*way_out, *self._rules_for(construct.inside)])
