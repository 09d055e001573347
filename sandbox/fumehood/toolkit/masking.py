"""Find secrets and national ID numbers, so that they can be masked before text is searched or shown.

Only values are masked, never a line end, so line numbers hold. A value that reads like a command, an
address or a reference is left alone: masking must not become a way to hide code from a reviewer.
"""

import re
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

import re2

MASK = b"[masked]"

Span = tuple[int, int]


class Hit(NamedTuple):
    data: bytes
    start: int
    """Where the whole match starts."""
    value: Span
    suffix: str
    """Of the file's name."""

    @property
    def text(self) -> bytes:
        return self.data[self.value[0] : self.value[1]]

    @property
    def lead(self) -> bytes:
        return self.data[self.start : self.value[0]].lower()


_DATA_SUFFIXES = {".cfg", ".cnf", ".ini", ".properties", ".yaml", ".yml"}
"""Where an unquoted value runs to the end of its line."""
_SETTINGS_SUFFIXES = {
    *_DATA_SUFFIXES,
    *("", ".conf", ".config", ".env", ".toml"),
    *(".bash", ".bat", ".cmd", ".dockerfile", ".sh", ".zsh", ".adoc", ".log", ".md", ".rst", ".txt"),
    *(".bak", ".dist", ".example", ".local", ".sample", ".template"),
}
_REFERENCE = re.compile(
    rb"[$%]\w+%?\Z|.*(?:\$[({]|\{\{|#\{)|[{<\[(@].*[}>\])@]\Z|\.{0,2}/[\w.-]+/|~/|\w+://|[*xX.]+\Z|[|>][-+]?\Z"
    rb"|(?i:true|false|null|none|nil|yes|no|on|off|str|string|required|optional|read|write|inherit)\Z"
)
_FALLBACK = re.compile(rb"\$\{[\w.-]+:-?([^${}?\s][^${}\s]*)\}\Z")
_PROSE_OR_COMMAND = re.compile(rb"[|;&$`()<>]|\A\s|\s\Z|\s-|://|(?i:password|secret)")
_CALL = re.compile(rb"[\w.]+[(\[].*(?:[(\[)\],;\"'])\Z")
_MORE_WORDS = re.compile(rb"(?: [^\s#]\S{0,50}){1,12}")
_KEY_LINE = re.compile(rb"[A-Za-z0-9+/=]{16,}")
_KEY_TAIL = re.compile(
    rb"(?:\\+[rn]|[\s\"'+,#*])+([A-Za-z0-9+/=]{1,15})(?=(?:\\+[rn]|[\s\"'+,#*])*(?:-----END|=\S{4}\s))"
)


def _always(hit: Hit) -> Iterator[Span]:
    yield hit.value


def _with_digit(hit: Hit) -> Iterator[Span]:
    if re.search(rb"\d", hit.text):
        yield hit.value


def _literal(hit: Hit) -> Iterator[Span]:
    """The value of a setting with a secret's name, unless it only says where the secret is."""
    text = hit.text
    if fallback := _FALLBACK.match(text):
        yield hit.value[0] + fallback.start(1), hit.value[0] + fallback.end(1)
    elif _REFERENCE.match(text) or (b" " in text and _PROSE_OR_COMMAND.search(text)):
        return
    elif not hit.lead.startswith(b"token"):
        yield hit.value
    elif len(text) >= 8 and b" " not in text:  # parsers have tokens too
        yield from _always(hit) if hit.suffix in _SETTINGS_SUFFIXES else _with_digit(hit)


def _unquoted(hit: Hit) -> Iterator[Span]:
    """In a program, an unquoted value is an expression, except inside a connection string or an option."""
    in_string = hit.lead.endswith(b"=") and b" " not in hit.lead and hit.data[hit.start - 1] in b";?&-"
    if in_string:
        end = hit.value[0] + len(re.split(rb"[;&\"'`]", hit.text)[0])
        hit = hit._replace(value=(hit.value[0], end))
    elif hit.suffix not in _SETTINGS_SUFFIXES or _CALL.match(hit.text) or hit.data.startswith(b" #", hit.value[0] - 1):
        return
    elif hit.suffix in _DATA_SUFFIXES and (words := _MORE_WORDS.match(hit.data, hit.value[1])):
        # Without a blank before the value this may be `PASSWORD=x command`, in a script within the file.
        phrase = hit._replace(value=(hit.value[0], words.end()))
        if hit.lead.endswith(b" ") and (whole := list(_literal(phrase))):
            yield from whole
            return
    if hit.text:
        yield from _literal(hit)


def _key_body(hit: Hit) -> Iterator[Span]:
    """The base64 lines that follow a private key's header, however they are quoted or indented."""
    at, gap = hit.value[1], 250  # room for the headers of an encrypted key
    while (line := _KEY_LINE.search(hit.data, at, at + gap + 16)) and b"-----" not in hit.data[at : line.start()]:
        line = _KEY_LINE.match(hit.data, line.start()) or line
        if re.search(rb"[\d+/]", line[0]) or len(line[0]) >= 60:
            yield line.span()
            gap = 80
        at = line.end()
    if at > hit.value[1] and (tail := _KEY_TAIL.match(hit.data, at, at + 200)):
        yield tail.span(1)


def _resident_id(hit: Hit) -> Iterator[Span]:
    """A Chinese resident ID ends in an ISO 7064 MOD 11-2 check character."""
    digits = [10 if char in "Xx" else int(char) for char in hit.text.decode()]
    if sum(digit << power for power, digit in enumerate(reversed(digits))) % 11 == 1:
        yield hit.value


_TOKENS = (
    r"(?:AKIA|ASIA)[A-Z0-9]{16}",  # AWS
    r"LTAI[A-Za-z0-9]{12,}",  # Alibaba Cloud
    r"AKID[A-Za-z0-9]{32}",  # Tencent Cloud
    r"AIza[\w-]{30,}|GOCSPX-[\w-]{20,}|ya29\.[\w-]{20,}",  # Google
    r"gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}",
    r"xox[abeprs]-[\w-]{10,}",  # Slack
    r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}|whsec_[A-Za-z0-9]{24,}",  # Stripe
    r"sk-(?:ant|proj|svcacct|or)-[\w-]{20,}|sk-[A-Za-z0-9]{32,}",  # model APIs
    r"(?:npm|hf)_[A-Za-z0-9]{30,}|pypi-AgE[\w-]{30,}|dckr_pat_[\w-]{20,}",
    r"SG\.[\w-]{20,}\.[\w-]{30,}",  # SendGrid
    r"eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}",  # JSON web token
)
_NAME = (
    r"(?i:pass(?:word|wd|phrase)|[_.-]pass|pwd|secret|token|credentials?"
    r"|(?:api|access|secret|private|signing|encryption|account|app)[_.-]?key(?:_base)?)"
)
_IS = r"""\\?["']?\]?[ \t]*(?::[ \t]*\w+[ \t]*=|:=|=>|[:=])[ \t]*"""

# Each pattern has one group. Its judge says which parts of a match, if any, are secret.
_RULES: tuple[tuple[str, Callable[[Hit], Iterator[Span]]], ...] = (
    (r"(-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----)", _key_body),
    (rf"\b({'|'.join(_TOKENS)})", _always),
    (r"hooks\.slack\.com/services/(\w+/\w+/\w+)", _always),
    (r"""://[^\s:/@"']*:([^\s/"'<>]+)@""", _literal),
    (r"\b(?:Bearer|Basic) ([\w+/=.~-]{16,})", _with_digit),
    (rf'{_NAME}{_IS}[bru@]?"((?:[^"\\\r\n]|\\.)+)"', _literal),
    (rf"{_NAME}{_IS}[bru]?'([^'\r\n]+)'", _literal),
    (rf'{_NAME}{_IS}\\"([^"\\\r\n]+)\\"', _literal),
    (rf"{_NAME}>([^<\r\n]+)</", _literal),
    (rf"""{_NAME}["']?\s+value(?:=|: )["']?([^\s"']+)""", _literal),
    (rf"""{_NAME}[ \t]*[:=][ \t]*([^\s"'=:]\S*)""", _unquoted),
    (r"\b([1-9]\d{5}(?:19|20)\d\d[01]\d[0-3]\d{4}[\dXx])\b", _resident_id),
    (r"\b([0-8]\d\d-\d\d-\d{4})\b", _always),  # US social security number
)


def _compile() -> re2._Regexp:
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1  # any byte is a character, so bad UTF-8 hides nothing
    options.max_mem = 32 << 20
    return re2.compile("|".join(pattern for pattern, _ in _RULES).encode(), options)


_SECRET = _compile()


def secret_spans(data: bytes, path: str) -> list[Span]:
    """Where the secrets are, in order and without overlap. `data` is in any superset of ASCII."""
    spans: list[Span] = []
    at = 0
    while match := _SECRET.search(data, at):
        name = PurePosixPath(path.lower())
        suffix = "" if name.name.startswith((".env", "dockerfile")) else name.suffix
        rule = match.lastindex
        hit = Hit(data, match.start(), match.span(rule), suffix)
        found = list(_RULES[rule - 1][1](hit))
        spans += found
        # A value that is no secret may still hold one, but looking into every long one would be quadratic.
        at = found[-1][1] if found else max(hit.value[0], hit.value[1] - 1000, at + 1)
    return spans


def masked(data: bytes, spans: list[Span], start: int = 0, end: int | None = None) -> bytes:
    """`data[start:end]`, with a mask in place of each of `spans`."""
    parts = []
    for low, high in spans:
        parts += [data[start:low], MASK]
        start = high
    return b"".join([*parts, data[start:end]])


def mask(text: str, path: str = "") -> str:
    data = text.encode(errors="replace")
    spans = secret_spans(data, path)
    return masked(data, spans).decode(errors="replace") if spans else text
