"""Count code, comment and blank lines in one pass over bytes.

The scanner knows no language. It is always in some `Mode` (code, a string, a comment), runs ahead to
the next byte that matters there, and lets the `Rule` that matches at that byte say where to go next.
A line counts as the highest thing seen on it: code over comment over blank.

mypyc compiles this module, which is why positions are `i64` and the hot loops index bytes by hand.
"""

import re
from typing import Final, final

from mypy_extensions import i64

BLANK: Final = 0
COMMENT: Final = 1
CODE: Final = 2

# What a rule does once it has matched.
SKIP: Final = 0  # nothing more: the match was a whole token
ESCAPE: Final = 1  # also skips the next character, which may be a line break
ENTER: Final = 2  # goes into its mode
LEAVE: Final = 3  # goes back to the enclosing mode
YIELD: Final = 4  # goes back, and lets the enclosing mode see the same bytes
FENCE: Final = 5  # its mode lasts until a closer that may repeat a part of the opener
HEREDOC: Final = 6  # its mode covers the lines below, down to one that repeats the opener's word
DEDENT: Final = 7  # its mode covers the lines below that are indented further

MAX_DEPTH: Final = 10_000
MAX_HEREDOCS_PER_LINE: Final = 16

_TAB: Final = 9
_NEWLINE: Final = 10
_RETURN: Final = 13
_SPACE: Final = 32
_BOM: Final = b"\xef\xbb\xbf"


@final
class Mode:
    """A place in a file, such as the inside of a string, with the rules that apply there."""

    def __init__(self, text: i64 = CODE, empty_line: i64 = BLANK, one_line: bool = False) -> None:
        self.text = text
        self.empty_line = empty_line
        self.one_line = one_line
        self.rules: list[Rule] = []
        self.first_rule = b""  # for each byte: where its rules start, counting from 1
        self.stops = b""  # for each byte: whether it can matter in the middle of a line

    def set_rules(self, rules: "list[Rule]") -> None:
        """Longer openers are tried first, then earlier ones. Modes form cycles, hence a second step."""
        self.rules = sorted(rules, key=lambda rule: (rule.opener[0], -len(rule.opener)))
        first_rule = bytearray(256)
        stops = bytearray(256)
        stops[_NEWLINE] = 1
        for number, rule in enumerate(self.rules, 1):
            byte = rule.opener[0]
            first_rule[byte] = first_rule[byte] or number
            if not rule.leading:
                stops[byte] = 1
        self.first_rule = bytes(first_rule)
        self.stops = bytes(stops)


@final
class Rule:
    """An opener, the conditions under which it counts, and what it does. See syntax.toml."""

    def __init__(
        self,
        opener: bytes,
        action: i64,
        mode: Mode,
        *,
        closer: bytes = b"",
        pattern: re.Pattern[bytes] | None = None,
        leading: bool = False,
        after: bytes = b"",
        not_after: bytes = b"",
        not_continuing: bytes = b"",
    ) -> None:
        self.opener = opener
        self.action = action
        self.mode = mode
        self.closer = closer
        self.pattern = pattern
        self.leading = leading
        self.after = after
        self.not_after = not_after
        self.not_continuing = not_continuing


def count(data: bytes, mode: Mode) -> tuple[int, int, int]:
    """Return the numbers of code, comment and blank lines, starting in `mode`."""
    if data.startswith(_BOM):
        data = data[len(_BOM) :]
    size: i64 = len(data)
    scan = _Scan(data)
    last_line = scan.run(0, size, mode, BLANK)
    if size and data[size - 1] != _NEWLINE:
        scan.tally(last_line)
    return scan.code, scan.comments, scan.blanks


@final
class _Scan:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.code: i64 = 0
        self.comments: i64 = 0
        self.blanks: i64 = 0
        self.code_end: i64 = 0  # just past the latest code
        self.captured = b""  # group 1 of the latest pattern that matched
        self.heredocs: list[tuple[Rule, bytes]] = []  # opened, with bodies still to come
        self.trusts_heredocs = True

    def tally(self, seen: i64) -> None:
        if seen == CODE:
            self.code += 1
        elif seen == COMMENT:
            self.comments += 1
        else:
            self.blanks += 1

    def run(self, at: i64, end: i64, mode: Mode, seen: i64) -> i64:
        """Tally the lines that end in `data[at:end]`. `seen` is what the unfinished line holds."""
        data = self.data
        enclosing: list[Mode] = []
        escaped_break: i64 = -1
        while at < end:
            if seen < mode.text:
                at = _skip_spaces(data, at, end)
            if at < end and (seen != BLANK or not mode.first_rule[data[at]]):
                stop = _next_stop(data, at, end, mode.stops)
                if stop > at:
                    seen = self.note(seen, mode.text, stop)
                at = stop
            if at >= end:
                break

            byte: i64 = data[at]
            if byte == _NEWLINE:
                self.tally(seen)
                while mode.one_line and at != escaped_break:
                    mode = enclosing.pop()
                seen = mode.empty_line
                at += 1
                if self.heredocs:
                    rule, word = self.heredocs.pop(0)
                    stop = self.heredoc_end(at, end, word, rule.closer)
                    if stop > at:
                        seen = self.run(at, stop, rule.mode, CODE)
                        at = stop
                continue

            number: i64 = mode.first_rule[byte] - 1
            stop = -1
            while stop < 0 and number < len(mode.rules):
                rule = mode.rules[number]
                if rule.opener[0] != byte:
                    break
                if _starts_with(data, at, end, rule.opener) and (seen == BLANK or not rule.leading):
                    stop = self.opener_end(at, end, rule)
                number += 1
            if stop < 0:
                at += 1
                seen = self.note(seen, mode.text, at)
                continue

            action = rule.action
            if action == YIELD:
                mode = enclosing.pop()
                continue
            at = stop
            seen = self.note(seen, mode.text if action <= ESCAPE else rule.mode.text, at)
            if action == ENTER:
                if len(enclosing) < MAX_DEPTH:
                    enclosing.append(mode)
                    mode = rule.mode
            elif action == LEAVE:
                mode = enclosing.pop()
            elif action == ESCAPE:
                if at < end and data[at] == _RETURN:
                    at += 1
                if at < end and data[at] == _NEWLINE:
                    escaped_break = at
                else:
                    at += 1
            elif action == HEREDOC:
                if self.trusts_heredocs and len(self.heredocs) < MAX_HEREDOCS_PER_LINE:
                    self.heredocs.append((rule, self.captured))
            elif action != SKIP:
                stop = self.fence_end(at, end, rule) if action == FENCE else _block_end(data, at, end)
                seen = self.run(at, stop, rule.mode, seen)
                at = stop
        return seen

    def note(self, seen: i64, text: i64, end: i64) -> i64:
        """Return what a line counts as once it also holds `text`, which stops at `end`."""
        if text == CODE:
            self.code_end = end
        return text if text > seen else seen

    def opener_end(self, at: i64, end: i64, rule: Rule) -> i64:
        """Return where the opener found at `at` ends, or -1 if the rule's conditions do not hold."""
        data = self.data
        before = data[at - 1] if at else _NEWLINE
        if len(rule.after) and before not in rule.after:
            return -1
        if len(rule.not_after) and before in rule.not_after:
            return -1
        if len(rule.not_continuing):
            while self.code_end and _is_space(data[self.code_end - 1]):
                self.code_end -= 1
            if self.code_end and data[self.code_end - 1] in rule.not_continuing:
                return -1
        if rule.pattern is None:
            return at + len(rule.opener)
        match = rule.pattern.match(data, at, end)
        if match is None:
            return -1
        self.captured = match[1] if match.lastindex else b""
        return match.end()

    def fence_end(self, at: i64, end: i64, rule: Rule) -> i64:
        closer = rule.closer.replace(b"$1", self.captured)
        found: i64 = self.data.find(closer, at, end)
        return end if found < 0 else found + len(closer)

    def heredoc_end(self, start: i64, end: i64, word: bytes, followers: bytes) -> i64:
        """Return the end of the closing word, which ends its line or stands before one of `followers`."""
        data = self.data
        at = start
        while at < end:
            at = _skip_spaces(data, at, end)
            if _starts_with(data, at, end, word):
                at += len(word)
                rest = _skip_spaces(data, at, end)
                if rest == end or data[rest] == _NEWLINE or data[rest] in followers:
                    return at
            at = _line_end(data, at, end) + 1
        # It was probably a shift. Searching the rest of the file again for each one would be quadratic.
        self.trusts_heredocs = False
        self.heredocs.clear()
        return start


def _block_end(data: bytes, at: i64, end: i64) -> i64:
    """Return the end of the indented block below the line at `at`. Its first line sets the margin."""
    line: i64 = data.rfind(b"\n", 0, at) + 1
    margin = _skip_spaces(data, line, end) - line + 1
    block_end = at = _line_end(data, at, end)
    is_first = True
    while at < end:
        line = at + 1
        text = _skip_spaces(data, line, end)
        at = _line_end(data, text, end)
        if text < at:
            if text - line < margin:
                break
            if is_first:
                margin = text - line
                is_first = False
            block_end = at
    return block_end


def _line_end(data: bytes, at: i64, end: i64) -> i64:
    while at < end and data[at] != _NEWLINE:
        at += 1
    return at


def _is_space(byte: i64) -> bool:
    return byte == _SPACE or (_TAB <= byte <= _RETURN and byte != _NEWLINE)


def _skip_spaces(data: bytes, at: i64, end: i64) -> i64:
    while at < end and _is_space(data[at]):
        at += 1
    return at


def _next_stop(data: bytes, at: i64, end: i64, stops: bytes) -> i64:
    while at < end and not stops[data[at]]:
        at += 1
    return at


def _starts_with(data: bytes, at: i64, end: i64, prefix: bytes) -> bool:
    size: i64 = len(prefix)
    if at + size > end:
        return False
    offset: i64 = 0
    while offset < size and data[at + offset] == prefix[offset]:
        offset += 1
    return offset == size
