"""Gitignore patterns, for ignore files, the policy and `glob` arguments. Compiled by mypyc.

Matching backtracks only to the latest star, so its cost is at most pattern length times path length.
Throughout, `folder` is empty or ends in a slash, and is relative to where the patterns apply.
"""

import string
import unicodedata
from collections.abc import Sequence
from typing import Final

from mypy_extensions import i64

# A pattern's segment is a list of tokens: a code point, or one of these, or FIRST_SET - n for the nth set.
STAR: Final = -1
ANY: Final = -2
FIRST_SET: Final = -3

NAMED_SETS: Final = {
    "alnum": string.ascii_letters + string.digits,
    "alpha": string.ascii_letters,
    "blank": " \t",
    "digit": string.digits,
    "lower": string.ascii_lowercase,
    "punct": string.punctuation,
    "space": string.whitespace,
    "upper": string.ascii_uppercase,
    "xdigit": string.hexdigits,
}


def fold(text: str) -> str:
    """The form in which names that differ only by letter case or Unicode form are equal."""
    return text.lower() if text.isascii() else unicodedata.normalize("NFKC", text.casefold()).casefold()


def escape(path: str) -> str:
    """A pattern for exactly this path."""
    return "/" + "".join("\\" + char if char in "\\*?[ " else char for char in path)


class CharacterSet:
    """A bracket expression. `end` is the index after it, or -1 if it is never closed."""

    def __init__(self, text: str, start: int) -> None:
        self.negated = text[start : start + 1] in ("!", "^")
        self.ranges: list[tuple[int, int]] = []
        first = at = start + self.negated
        while at < len(text) and (text[at] != "]" or at == first):
            name = text[at + 2 : at + 10].partition(":]")[0]
            if text.startswith("[:", at) and name in NAMED_SETS:
                self.ranges += [(ord(char), ord(char)) for char in NAMED_SETS[name]]
                at += len(name) + 4
                continue
            low, at = _character(text, at)
            high = low
            if text.startswith("-", at) and text[at + 1 : at + 2] not in ("]", ""):
                high, at = _character(text, at + 1)
            self.ranges.append((low, max(low, high)))
        self.end = at + 1 if at < len(text) else -1

    def holds(self, code: int) -> bool:
        return any(low <= code <= high for low, high in self.ranges) != self.negated


def _character(text: str, at: int) -> tuple[int, int]:
    if text[at] == "\\" and at + 1 < len(text):
        at += 1
    return ord(text[at]), at + 1


def _split(text: str) -> list[str]:
    """At slashes, except inside brackets."""
    parts = []
    start = at = 0
    while 0 <= at < len(text):
        if text[at] == "/":
            parts.append(text[start:at])
            start = at + 1
        at = CharacterSet(text, at + 1).end if text[at] == "[" else _character(text, at)[1]
    return [*parts, text[start:]]


class Segment:
    """The part of a pattern between two slashes."""

    def __init__(self, text: str) -> None:
        self.spans_folders = len(text) > 1 and not text.strip("*")
        self.tokens: list[int] = []
        self.sets: list[CharacterSet] = []
        at = 0
        while at < len(text):
            char = text[at]
            if char == "[":
                self.tokens.append(FIRST_SET - len(self.sets))
                self.sets.append(CharacterSet(text, at + 1))
                at = self.sets[-1].end
                if at < 0:  # as in git, an unclosed bracket matches nothing
                    self.tokens = [0]
                    return
            elif char in "*?":
                self.tokens.append(STAR if char == "*" else ANY)
                at += 1
            else:
                code, at = _character(text, at)
                self.tokens.append(code)

    def could_match(self, first: int, last: int) -> bool:
        """Whether a name with this first and last character is worth trying."""
        head, tail = self.tokens[0], self.tokens[-1]
        return (head < 0 or head == first) and (tail < 0 or tail == last)

    def matches(self, name: str) -> bool:
        tokens = self.tokens
        count: i64 = len(tokens)
        length: i64 = len(name)
        step: i64 = 0
        at: i64 = 0
        star: i64 = -1
        resume: i64 = 0
        while at < length:
            token: i64 = tokens[step] if step < count else 0
            code: i64 = ord(name[at])
            if token == STAR:
                if step == count - 1:
                    return True
                star = step
                resume = at
                step += 1
            elif token == code or token == ANY or (token < ANY and self.sets[FIRST_SET - token].holds(code)):  # noqa: SIM109
                step += 1
                at += 1
            elif star >= 0:
                resume += 1
                step = star + 1
                at = resume
            else:
                return False
        while step < count and tokens[step] == STAR:
            step += 1
        return step >= count


class Rule:
    """One line."""

    def __init__(self, index: int, line: str) -> None:
        self.index = index
        self.lifts = line.startswith("!")
        self.folders_only = line.endswith("/")
        body = line.removeprefix("!").removesuffix("/")
        self.anchored = "/" in body
        parts = [Segment(part or "\0") for part in _split(body.removeprefix("/"))]
        if self.anchored and parts[-1].spans_folders:  # `a/**` is everything in `a`, but not `a`
            parts.append(Segment("*"))
        self.name = parts.pop()
        self.parents = parts
        self.last_folder = "/"  # a walk asks about one folder many times in a row
        self.lies_in_last_folder = False

    def matches(self, folder: str, name: str, is_folder: bool) -> bool:
        if (self.folders_only and not is_folder) or not self.name.matches(name):
            return False
        if self.anchored and folder != self.last_folder:
            self.last_folder = folder
            self.lies_in_last_folder = self._lies_in(folder.split("/")[:-1])
        return not self.anchored or self.lies_in_last_folder

    def _lies_in(self, names: list[str]) -> bool:
        parents = self.parents
        step = at = resume = 0
        star = -1
        while at < len(names):
            if step < len(parents) and parents[step].spans_folders:
                star, resume = step, at
                step += 1
            elif step < len(parents) and parents[step].matches(names[at]):
                step += 1
                at += 1
            elif star >= 0:
                resume += 1
                step, at = star + 1, resume
            else:
                return False
        return all(parent.spans_folders for parent in parents[step:])


class Patterns:
    """An ordered list of rules, of which the last to match wins."""

    def __init__(self, lines: Sequence[str], folded: bool = False) -> None:
        self.folded = folded
        self.rules: list[Rule] = []
        self.candidates: dict[int, list[Rule]] = {}
        for index, line in enumerate(lines):
            text = line.rstrip(" ")
            if (len(text) - len(text.rstrip("\\"))) % 2 and text != line:  # an escaped space stays
                text += " "
            if text and not text.startswith("#"):
                self.rules.append(Rule(index, fold(text) if folded else text))
        self.rules.reverse()

    def deciding(self, folder: str, name: str, is_folder: bool) -> Rule | None:
        """The rule that decides this one entry, whatever holds for its ancestors."""
        if self.folded:
            name = fold(name).removesuffix("::$data").rstrip(". ") or name  # as Windows would read it
        first, last = ord(name[0]), ord(name[-1])
        key = first << 21 | last
        rules = self.candidates.get(key)
        if rules is None:
            rules = self.candidates[key] = [rule for rule in self.rules if rule.name.could_match(first, last)]
        for rule in rules:
            if rule.matches(fold(folder) if self.folded and rule.anchored else folder, name, is_folder):
                return rule
        return None

    def along(self, path: str, is_folder: bool) -> list[Rule]:
        """The rules that decide the path's ancestors and the path itself, outermost first."""
        found = []
        folder = ""
        names = [name for name in path.split("/") if name]
        for depth, name in enumerate(names, 1):
            rule = self.deciding(folder, name, is_folder or depth < len(names))
            if rule is not None:
                found.append(rule)
            folder += name + "/"
        return found

    def excluding(self, path: str, is_folder: bool) -> Rule | None:
        """Read as a deny list: the rule that shuts the path out. Nothing in a shut folder can be lifted."""
        for rule in self.along(path, is_folder):
            if not rule.lifts:
                return rule
        return None

    def selects(self, path: str, is_folder: bool = False) -> bool:
        """Read as an allow list: whether the innermost matching rule takes the path."""
        rules = self.along(path, is_folder)
        return bool(rules) and not rules[-1].lifts
