"""Make invisible characters visible, so that text means to a model what it shows to a person."""

import re
from collections.abc import Iterator
from typing import Any

_JOINERS = "\u200c\u200d\ufe0e\ufe0f"
_ALWAYS = (
    "\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b\u200e\u200f"
    "\u2028-\u202e\u2060-\u206f\u3164\ud800-\udfff\ufe00-\ufe0d\ufeff\uffa0\ufff0-\ufffb"
    "\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff"
)
INVISIBLE = _ALWAYS + _JOINERS
"""The inside of a character class."""
_RUN = re.compile(f"[{INVISIBLE}]+")
_SPELLED = re.compile("⟨U\\+([0-9A-F]{4,5})⟩")
_EMOJI_JOINS = {*_JOINERS, "\ufe0f\u200d"}


def is_unicode(name: str) -> bool:
    """False for a file name that is not UTF-8: Python gives its stray bytes as surrogates."""
    return not any("\ud800" <= char <= "\udfff" for char in name)


def spell(text: str) -> str:
    return "".join(f"⟨U+{ord(char):04X}⟩" for char in text)


def _reveal_run(run: re.Match[str]) -> str:
    """Emoji and several scripts need a joiner after a letter. Anywhere else, or in numbers, it hides something."""
    before = run.string[max(run.start() - 1, 0) : run.start()]
    keycap = run.string.startswith("\u20e3", run.end())
    return run[0] if run[0] in _EMOJI_JOINS and (keycap or not before.isascii()) else spell(run[0])


def hidden_runs(text: str) -> Iterator[re.Match[str]]:
    """The runs of characters that `reveal` would spell out."""
    return (run for run in _RUN.finditer(text) if _reveal_run(run) != run[0])


def reveal(text: str) -> str:
    return _RUN.sub(_reveal_run, text)


def reveal_line(text: str) -> str:
    """For text that must stay on one line, such as a file name."""
    return reveal(text).replace("\n", spell("\n"))


def restore(text: str) -> str:
    """Undo `reveal`, so that a path from a result can be used as an argument."""
    return _SPELLED.sub(lambda spelled: chr(int(spelled[1], 16)), text)


def reveal_all(data: Any) -> Any:
    """`reveal` every string in a JSON value."""
    if isinstance(data, str):
        return reveal(data)
    if isinstance(data, dict):
        return {reveal_all(key): reveal_all(value) for key, value in data.items()}
    if isinstance(data, list):
        return [reveal_all(value) for value in data]
    return data
