"""Search text for the signs in signs.toml."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, NamedTuple

import re2

from fumehood.analysis.tables import read_table
from fumehood.toolkit.masking import MASK, Span, mask, secret_spans
from fumehood.toolkit.visible import INVISIBLE

EXCERPT_CHARACTERS = 160
CONFIRM_BYTES = 1000
MOST_DISMISSED = 200
"""After so many harmless matches the next one counts: decoys must neither hide a sign nor stall the search."""

Danger = Literal["", "automatic", "reached"]
Alone = Literal["", "code", "anywhere"]


class Hit(NamedTuple):
    """Something seen in one file or command. `danger` and `alone` are explained in signs.toml."""

    rule: str
    line: int | None = None
    excerpt: str = ""
    danger: Danger = ""
    alone: Alone = "anywhere"


@dataclass(frozen=True)
class Sign:
    rule: str
    needs: frozenset[int]
    pattern: Any
    confirm: re.Pattern[bytes] | None
    danger: Danger = ""
    alone: Alone = ""
    inert: bool = False
    shell: bool = False
    loose: bool = False


_TABLE = read_table(__file__, "signs.toml")
_OPTIONS = re2.Options()
_OPTIONS.max_mem = 64 << 20
_OPTIONS.never_capture = True
_CLUES = re2.Set.SearchSet(_OPTIONS)

_INSTALLERS = tuple(f"https://{place}/".encode() for place in _TABLE["context"]["installers"])
_ADDRESS = re.compile(rb"""\w+://[^\s"'`|)\\]+|(?<=\s)(?:[\w-]+\.)+[a-z]+/""")
_HASH_COMMENT = re.compile(rb"\s*#")
_COMMENTS = {
    **dict.fromkeys(("bat", "cmd"), re.compile(rb"(?i)\s*(?:::|@?rem\s)")),
    **dict.fromkeys(
        ("js", "cjs", "mjs", "jsx", "ts", "mts", "cts", "tsx", "java", "kt", "kts", "gradle", "go", "rs", "cs", "php"),
        re.compile(rb"\s*(?://|/?\*(?!.*\*/))"),
    ),
}
_SHELL_DISGUISE = re.compile(r"""(?<=\w)(?:""|''|\^)(?=\w)""")
_MESSAGE = re.compile(
    rb"""(?:echo|printf?|console\.\w+|Write-Host|Error|warn|info|die)\b[^"';|&]*+("[^"]*+|'[^']*+)\Z"""
)


def _expand(pattern: str) -> str:
    """Fill in the parts. RE2 has no verbose mode, so blanks outside parts are dropped here."""
    if verbose := re.match(r"\(\?(\w*)x\)", pattern):
        pattern = (f"(?{verbose[1]})" if verbose[1] else "") + re.sub(r"\s+", "", pattern[verbose.end() :])
    return re.sub(r"\{\{(\w+)\}\}", lambda part: f"(?:{_expand(_TABLE['parts'][part[1]])})", pattern)


@cache
def _clue(pattern: str) -> int:
    return int(_CLUES.Add(_expand(pattern)))


def _sign(rule: str, needs: list[str], pattern: str, confirm: str = "", **traits: Any) -> Sign:
    confirming = re.compile(_expand(confirm).encode()) if confirm else None
    return Sign(
        rule, frozenset(map(_clue, needs)), re2.compile(_expand(pattern).encode(), _OPTIONS), confirming, **traits
    )


SIGNS = [_sign(rule, **row) for rule, row in _TABLE["signs"].items()]
_STARTS_PROGRAMS = re2.compile(_TABLE["context"]["starts_programs"].encode())
HAS_INVISIBLE = _clue("[" + re.sub("[^-]", lambda char: f"\\x{{{ord(char[0]):x}}}", INVISIBLE) + "]")
_CLUES.Compile()


def clues_in(data: bytes) -> frozenset[int]:
    """One pass over UTF-8 text, after which most files need no second."""
    return frozenset(_CLUES.Match(data) or ())


def quoted(text: str) -> str:
    """One short line, masked as a shell command."""
    text = mask(" ".join(text.split())[: 20 * EXCERPT_CHARACTERS], "command.sh")
    return text if len(text) <= EXCERPT_CHARACTERS else text[:EXCERPT_CHARACTERS] + "…"


def signs_in_file(data: bytes, path: str, clues: frozenset[int], *, is_program: bool, minified: bool) -> Iterator[Hit]:
    """At most one hit for each sign: the first, unless a later one is worse. A shell script is not a program here."""
    for sign in SIGNS:
        if not sign.needs <= clues or (sign.loose and minified):
            continue
        if sign.shell and is_program and not _STARTS_PROGRAMS.search(data):
            continue
        if found := _search(sign, data, _COMMENTS.get(path.rpartition(".")[2].lower(), _HASH_COMMENT)):
            (start, end), danger = found
            start += data.startswith(b"\n", start)
            line = data.count(b"\n", 0, start) + 1
            yield Hit(sign.rule, line, _excerpt(data, path, start, end), danger, sign.alone)


def signs_in_command(command: str, line: int | None) -> Iterator[Hit]:
    """A single line may be given to any shell, so nothing in it is taken for a comment."""
    data = _SHELL_DISGUISE.sub("", command).replace("${IFS}", " ").encode()
    clues = clues_in(data)
    for sign in SIGNS if clues else ():
        if sign.needs <= clues and (found := _search(sign, data, _HASH_COMMENT if "\n" in command else None)):
            yield Hit(sign.rule, line, "", found[1], sign.alone)


def _search(sign: Sign, data: bytes, comment: re.Pattern[bytes] | None) -> tuple[Span, Danger] | None:
    mild: tuple[Span, Danger] | None = None
    for tried, match in enumerate(sign.pattern.finditer(data)):
        start, end = match.span()
        if tried >= MOST_DISMISSED:
            return (start, end), sign.danger
        if sign.inert and _is_only_mentioned(data, start, end, comment):
            continue
        if sign.confirm and not sign.confirm.match(data, start, start + CONFIRM_BYTES):
            continue
        if not (sign.shell and _is_known_installer(data[start:end])):
            return (start, end), sign.danger
        mild = mild or ((start, end), "")
    return mild


def _is_only_mentioned(data: bytes, start: int, end: int, comment: re.Pattern[bytes] | None) -> bool:
    """In a comment, or inside a message that is neither expanded nor sent anywhere."""
    line_start = data.rfind(b"\n", 0, start + 1) + 1
    if start - line_start > CONFIRM_BYTES:
        return False
    if comment and comment.match(data, line_start, start + 1):
        return True
    message = _MESSAGE.search(data, line_start, start)
    if not message or re.search(rb"\$\(|(?<!\\)`", message[1]):
        return False
    quote = message[1][:1]
    _, closed, after = data[start : end + CONFIRM_BYTES].partition(b"\n")[0].partition(quote)
    opens = data.count(quote, line_start, message.start(1)) % 2 == 0
    return opens and bool(closed) and not re.search(rb"[|;]\s*\w|&&|>(?!&)", after)


def _is_known_installer(command: bytes) -> bool:
    addresses = _ADDRESS.findall(command)
    return bool(addresses) and all((each + b"/").startswith(_INSTALLERS) and b".." not in each for each in addresses)


def _excerpt(data: bytes, path: str, start: int, end: int) -> str:
    """Secrets are found in the whole text, since a match can begin or end inside one."""
    parts = []
    for low, high in secret_spans(data, path):
        if high > start and low < end:
            parts += [data[start:low], MASK]
            start = high
    return b"".join([*parts, data[start:end]]).decode(errors="replace")
