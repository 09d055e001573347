"""Invisible characters that hide something, as against those that emoji and scripts need."""

import re
import unicodedata
from collections.abc import Iterator

from fumehood.analysis.trust.signs import Hit
from fumehood.toolkit.visible import hidden_runs, spell

LONG_RUN = 8
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]+")
"""Common in honest text, such as recorded terminal output and packed data."""
_REORDERING = re.compile("[\u202a-\u202e\u2066-\u2069]")
_TAGS = re.compile("[\U000e0020-\U000e007f]")
_FLAGS = {"".join(chr(0xE0000 + ord(letter)) for letter in f"gb{nation}\x7f") for nation in ("eng", "sct", "wls")}


def find_hidden(data: bytes, is_code: bool) -> Iterator[Hit]:
    """The first hit of each kind."""
    text = _CONTROLS.sub("", data.decode())
    seen = set()
    for run in hidden_runs(text):
        hit = _judge(run, is_code)
        if hit and hit.rule not in seen:
            seen.add(hit.rule)
            shown = spell(run[0][:4]) + (f"… ({len(run[0]):,})" if len(run[0]) > 4 else "")
            yield hit._replace(line=text.count("\n", 0, run.start()) + 1, excerpt=shown)


def _judge(run: re.Match[str], is_code: bool) -> Hit | None:
    characters, text = run[0], run.string
    if characters in _FLAGS and text.endswith("\U0001f3f4", 0, run.start()):
        return None
    if len(characters) >= LONG_RUN or _TAGS.search(characters):
        is_filler = len(set(characters)) == 1 and not _TAGS.match(characters)  # as word processors leave it
        return Hit("invisible-text", danger="" if is_filler else "reached")
    around = text[max(0, run.start() - 40) : run.end() + 40]
    if _REORDERING.search(characters):
        is_needed = not is_code and any(unicodedata.bidirectional(char) in ("R", "AL") for char in around)
        return None if is_needed else Hit("reordered-text", danger="automatic" if is_code else "")
    if is_code and any(char.isalpha() for char in characters):  # a Hangul filler is a valid name
        return Hit("invisible-name", danger="automatic")
    if text[max(0, run.start() - 1) : run.start()].isascii():
        return Hit("invisible-character", alone="")
    return None
