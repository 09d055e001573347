"""The characters that PDFium extracts from a page, and where they stand."""

import ctypes
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import compress, count, pairwise, repeat
from statistics import median
from typing import NamedTuple, Self

from fumehood.analysis.pdf.geometry import Box, Matrix
from fumehood.analysis.pdf.native import Handle, floats, pdfium

SPAN_GAP = 0.9
"""In line heights. Words that are further apart belong to different cells or columns."""
_WORD = re.compile(r"[^\s\0\x02\ufffe]+[\x02\ufffe]?")
_BREAK_BY_SHORT_WORD = re.compile(r"\r\n(?:(?=\S\S?\s)|(?<=\s\S\r\n))")
_BOLD_NAME = re.compile(rb"(?i)bold|black|heavy|demi|cmbx|sfbx")


class Span(NamedTuple):
    """Words that stand close together on one line."""

    text: str
    box: Box
    size: float
    is_bold: bool


class Characters:
    def __init__(self, page: Handle) -> None:
        self._handle: Handle = pdfium.FPDFText_LoadPage(page)
        self._count = max(0, pdfium.FPDFText_CountChars(self._handle))
        self._erased: set[int] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pdfium.FPDFText_ClosePage(self._handle)

    def text(self) -> str:
        """PDFium breaks the line at a superscript. Where a short word stands at a break, look whether it is one."""

        def mend(gap: re.Match[str]) -> str:
            at = gap.start() if self._erased else pdfium.FPDFText_GetCharIndexFromTextIndex(self._handle, gap.start())
            before, after = self.box(at - 1), self.box(at + 2)
            size, space = max(before.height, after.height), after.left - before.right
            if abs(space) > size or abs(before.middle - after.middle) > 0.6 * size:
                return gap[0]
            return " " if space > size / 5 else ""

        return _BREAK_BY_SHORT_WORD.sub(mend, self._remaining() if self._erased else self._extracted)

    @cached_property
    def _extracted(self) -> str:
        buffer = ctypes.create_string_buffer(4 * self._count + 2)
        length = pdfium.FPDFText_GetText(self._handle, 0, self._count, buffer)
        return buffer.raw[: 2 * max(0, length - 1)].decode("utf-16-le", "replace")

    @cached_property
    def indexed(self) -> str:
        """One character for each index, which `text` does not promise. Surrogates are still apart."""
        if len(text := self._extracted) == self._count:
            return text
        codes = map(pdfium.FPDFText_GetUnicode, repeat(self._handle), range(self._count))
        return "".join(map(chr, map(min, codes, repeat(0x10FFFF))))

    def of(self, groups: Sequence[Sequence[Handle]]) -> list[list[int]]:
        """For each group of text objects, the indexes of the characters that it draws."""
        indexes: list[list[int]] = [[] for _ in groups]
        wanted = {handle: own for group, own in zip(groups, indexes, strict=True) for handle in group}
        owners = list(map(pdfium.FPDFText_GetTextObject, repeat(self._handle), range(self._count if wanted else 0)))
        for index in compress(count(), map(wanted.__contains__, owners)):
            wanted[owners[index]].append(index)
        return indexes

    def erase(self, indexes: Iterable[int]) -> None:
        self._erased.update(indexes)

    def _remaining(self) -> str:
        if not self._erased:
            return self.indexed
        characters = list(self.indexed)
        for index in self._erased:
            characters[index] = " "
        return "".join(characters)

    def box(self, index: int) -> Box:
        """As tall as the font, whatever the letter."""
        left, top, right, bottom = floats(pdfium.FPDFText_GetLooseCharBox, 4, self._handle, index)
        return Box(left, bottom, right, top)

    def spans(self) -> Iterator[Span]:
        """In the order of the file, with the page turned so that most of its text is upright."""
        text = self._remaining()
        words = [word.span() for word in _WORD.finditer(text)]
        if not words:
            return
        angles = [pdfium.FPDFText_GetCharAngle(self._handle, start) for start, _ in words[:: len(words) // 9 + 1]]
        turns = [round(angle / (math.pi / 2)) % 4 for angle in angles]
        turn = max(turns, key=turns.count)
        cos, sin = (1, 0, -1, 0)[turn], (0, 1, 0, -1)[turn]
        upright = cos, sin, -sin, cos, 0, 0

        def place(index: int) -> Box:
            return self.box(index).moved(upright) if turn else self.box(index)

        begin, end = words[0]
        head, tail = place(begin), place(end - 1)
        for start, stop in words[1:]:
            first = place(start)
            if abs(first.left - tail.right) > SPAN_GAP * max(first.height, 6) or not first.is_level_with(tail):
                yield self._span(text, begin, end, head, tail, upright)
                begin, head = start, first
            end, tail = stop, place(stop - 1)
        yield self._span(text, begin, end, head, tail, upright)

    def _span(self, text: str, begin: int, end: int, head: Box, tail: Box, upright: Matrix) -> Span:
        at = next((index for index in range(begin, end) if text[index].isalnum()), begin)  # not the bullet
        _, _, c, d, _, _ = floats(pdfium.FPDFText_GetMatrix, 6, self._handle, at)
        size = abs(pdfium.FPDFText_GetFontSize(self._handle, at)) * math.hypot(c, d)
        font = ctypes.create_string_buffer(128)
        pdfium.FPDFText_GetFontInfo(self._handle, at, font, len(font), None)
        is_bold = bool(_BOLD_NAME.search(font.value))
        x, y = ctypes.c_double(), ctypes.c_double()
        pdfium.FPDFText_GetCharOrigin(self._handle, at, ctypes.byref(x), ctypes.byref(y))
        baseline = upright[1] * x.value + upright[3] * y.value  # surer than the heights that fonts declare
        box = Box(min(head.left, tail.left), baseline - 0.2 * size, max(head.right, tail.right), baseline + 0.8 * size)
        words = text[begin:end].split()
        if len(words) > 3 and sum(len(word) == 1 and word.isalpha() for word in words) >= 0.7 * len(words):
            words = self._unspaced([index for index in range(begin, end) if not text[index].isspace()])
        return Span(" ".join(words), box, size, is_bold)

    def _unspaced(self, letters: list[int]) -> list[str]:
        """The words of l e t t e r - s p a c e d text."""
        gaps = [two.left - one.right for one, two in pairwise(map(self.box, letters))]
        wide = 1.5 * median(gaps) + 0.5
        spaced = (" " * (gap > wide) + self.indexed[index] for gap, index in zip([0, *gaps], letters, strict=True))
        return "".join(spaced).split()
