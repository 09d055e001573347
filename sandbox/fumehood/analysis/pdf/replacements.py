"""Find replacement text (`ActualText`) that says far more than the glyphs that it stands for.

PDFium extracts it in their place. That is right for a ligature, a broken word, an emoji or the name of an icon, but a
whole sentence can be declared for one full stop.
"""

import ctypes
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from fumehood.analysis.pdf.characters import Characters
from fumehood.analysis.pdf.native import Handle, pdfium
from fumehood.analysis.pdf.scene import REPLACEMENT, Scene

FEWEST_WORDS = 4
PER_GLYPH, SPARE = 2, 16
"""Honest replacement text has at most so many characters for each glyph, and so many more. Blanks do not count."""
_WORD = re.compile(r"https?://[!-~]{1,80}|[\u2e80-\ud7af]|\S{1,12}")
"""Text without blanks has words too. Resume templates declare a whole address for a short name, so that is one."""


def take_unprinted(scene: Scene) -> list[str]:
    """Give such texts, and take them off the page, so that the glyphs are extracted instead."""
    if not scene.replaced:
        return []
    by_mark = defaultdict(list)
    for handle, marks in scene.replaced.items():
        by_mark[marks[-1]].append(handle)  # the innermost one counts
    groups = list(by_mark.values())
    wordy = [(group, text) for group, text in zip(groups, _texts(scene, groups), strict=True) if _exceeds(text, "")]
    if not wordy:
        return []
    with _without_replacements(scene):
        printed = _texts(scene, [group for group, _ in wordy])
    unprinted = [(group, text) for (group, text), glyphs in zip(wordy, printed, strict=True) if _exceeds(text, glyphs)]
    for group, _ in unprinted:
        for handle in group:
            for mark in scene.replaced[handle]:
                pdfium.FPDFPageObj_RemoveMark(handle, mark)
    return [text for _, text in unprinted]


def _exceeds(text: str, glyphs: str) -> bool:
    return _length(text) > PER_GLYPH * _length(glyphs) + SPARE and len(_WORD.findall(text)) >= FEWEST_WORDS


def _length(text: str) -> int:
    return sum(map(len, text.split()))


def _texts(scene: Scene, groups: list[list[Handle]]) -> list[str]:
    with Characters(scene.page) as characters:
        return ["".join(characters.indexed[index] for index in indexes) for indexes in characters.of(groups)]


@contextmanager
def _without_replacements(scene: Scene) -> Iterator[None]:
    """Each is put back, since it may be honest, and other pages can share it."""
    owners = {mark: handle for handle, marks in scene.replaced.items() for mark in marks}
    values = dict(_values(owners))
    for mark in values:
        pdfium.FPDFPageObjMark_RemoveParam(owners[mark], mark, REPLACEMENT)
    try:
        yield
    finally:
        for mark, value in values.items():
            pdfium.FPDFPageObjMark_SetBlobParam(
                scene.document.handle, owners[mark], mark, REPLACEMENT, value, len(value)
            )


def _values(marks: Iterable[Handle]) -> Iterator[tuple[Handle, bytes]]:
    """The marks whose replacement text is not empty, each with its bytes as the file has them."""
    size = ctypes.c_ulong()
    for mark in marks:
        if pdfium.FPDFPageObjMark_GetParamBlobValue(mark, REPLACEMENT, None, 0, ctypes.byref(size)) and size.value:
            buffer = ctypes.create_string_buffer(size.value)
            pdfium.FPDFPageObjMark_GetParamBlobValue(mark, REPLACEMENT, buffer, size.value, ctypes.byref(size))
            yield mark, buffer.raw
