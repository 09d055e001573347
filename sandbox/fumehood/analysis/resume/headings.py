"""Tell which section a heading names."""

import re
import unicodedata
from functools import lru_cache

from fumehood.analysis.resume.vocabulary import HAN, TABLE, either

LONGEST = 70
CORE = frozenset({"education", "experience", "projects", "skills"})
UNAUDITED = frozenset({"contact", "other", "unknown"})

_MODIFIERS = either(TABLE["headings"]["modifiers"])
_KINDS = {
    kind: re.compile(f"{_MODIFIERS}{{0,2}}{either(patterns)}", re.IGNORECASE)
    for kind, patterns in TABLE["headings"]["kinds"].items()
}
_NUMBER = re.compile(r"^\W*(?:[一二三四五六七八九十]|\d{1,2}|[IVX]{1,4})[、.．)） ]")
_AND = re.compile(r"[&/,、|+]|\band\b|[与及和]", re.IGNORECASE)
_NOT_LETTER = re.compile(f"[^a-zA-Z{HAN}]")
_SCRIPTS = re.compile(f"[{HAN}]+|[a-zA-Z]+")


@lru_cache(maxsize=4096)
def kinds_of(text: str) -> tuple[str, ...]:
    """Nothing for other text, and several for a heading such as "Awards & Certificates"."""
    if len(text) > LONGEST:
        return ()
    text = _NUMBER.sub("", unicodedata.normalize("NFKC", text))
    if re.search(r"\d|[:@]\s*\S", text):
        return ()
    if whole := _kind(text):
        return (whole,)
    parts = [_kind(part) for part in _AND.split(text) if part.strip()]
    known = tuple(dict.fromkeys(filter(None, parts)))
    return known if len(parts) <= 3 and parts.count(None) <= 1 and len(text.split()) <= 6 else ()


def _kind(text: str) -> str | None:
    """A heading in two languages goes by its Chinese half."""
    halves = _SCRIPTS.findall(_NOT_LETTER.sub("", text))
    if not 1 <= len(halves) <= 2:
        return None
    names = ["".join(halves)]
    english, chinese = min(halves), max(halves)
    if english != chinese and (len(chinese) >= 4 or _lookup(english)):
        names.append(chinese)
    return next(filter(None, map(_lookup, names)), None)


def _lookup(name: str) -> str | None:
    return next((kind for kind, pattern in _KINDS.items() if pattern.fullmatch(name)), None)
