"""What a page draws, and in what order: runs of text, and the shapes that could be under or over them."""

import ctypes
import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import compress, count, repeat
from typing import NamedTuple

from pypdfium2 import raw

from fumehood.analysis.pdf.document import Document
from fumehood.analysis.pdf.geometry import Box, Matrix, around, then
from fumehood.analysis.pdf.native import Handle, floats, pdfium, quads

TINY = 2.5
"""Points. Smaller text cannot be read on paper."""
WORD_GAP = 9.0
"""Points. A wider gap ends a run."""
THINNEST_SHAPE = 2.0
RECTANGLE_POINTS = 5
PATTERN_GREY = (191, 191, 191)
"""What PDFium gives as the colour of a tiled pattern."""
_IDENTITY = (1.0, 0.0, 0.0, 1.0, 0.0, 0.0)
_EVERYWHERE = Box(-math.inf, -math.inf, math.inf, math.inf)
_LAYER = "OC\0".encode("utf-16-le")
_NUMBERS = (ctypes.c_float * 4)()
_OUT = [ctypes.addressof(_NUMBERS) + 4 * index for index in range(4)]
"""Out-parameters, for calls that are too many to make a buffer for each."""

Colour = tuple[int, int, int, int]


class Clip(NamedTuple):
    box: Box = _EVERYWHERE
    is_exact: bool = True
    """False if the true outline is smaller than the box."""


class Style(NamedTuple):
    colour: Colour
    mode: int
    clip: Clip
    has_effects: bool
    """Transparency or a layer is involved, so only drawing it tells how it looks."""
    is_tiny: bool


@dataclass(slots=True)
class Run:
    """Text objects that follow each other on one line, in one style."""

    handles: list[Handle]
    box: Box
    style: Style
    depth: int
    """How many shapes were drawn before it."""


class Shape(NamedTuple):
    box: Box
    colour: Colour | None
    """None for a picture or a gradient."""
    is_solid: bool
    """It fills all of its box, and nothing shows through."""


class _Context(NamedTuple):
    """What a form passes on to the objects in it."""

    matrix: Matrix = _IDENTITY
    clip: Clip = Clip()
    has_effects: bool = False


class Scene:
    def __init__(self, document: Document, page: Handle) -> None:
        left, top, right, bottom = floats(pdfium.FPDF_GetPageBoundingBox, 4, page)
        self.page = page
        self.box = Box(left, bottom, right, top)
        self.runs: list[Run] = []
        self.shapes: list[Shape] = []
        self.pictures: list[Box] = []
        self._document = document
        self._outlines: dict[Handle, Clip] = {}
        objects = map(pdfium.FPDFPage_GetObject, repeat(page), range(pdfium.FPDFPage_CountObjects(page)))
        self._walk(list(objects), _Context())

    def _walk(self, handles: list[Handle], context: _Context) -> None:
        kinds = list(map(pdfium.FPDFPageObj_GetType, handles))
        start = 0
        for at in compress(count(), map(raw.FPDF_PAGEOBJ_TEXT.__ne__, kinds)):
            if start < at:
                self._add_text(handles[start:at], context)
            start = at + 1
            if kinds[at] == raw.FPDF_PAGEOBJ_FORM:
                self._enter(handles[at], context)
            else:
                self._add_shape(handles[at], kinds[at], context)
        if start < len(handles):
            self._add_text(handles[start:], context)

    def _enter(self, form: Handle, outer: _Context) -> None:
        inner = _Context(
            then(floats(pdfium.FPDFPageObj_GetMatrix, 6, form), outer.matrix),
            self._clip(form, outer),
            outer.has_effects or pdfium.FPDFPageObj_HasTransparency(form) or self._document.may_have_layers,
        )
        objects = map(pdfium.FPDFFormObj_GetObject, repeat(form), range(pdfium.FPDFFormObj_CountObjects(form)))
        self._walk(list(objects), inner)

    def _add_shape(self, handle: Handle, kind: int, context: _Context) -> None:
        is_path, fills = kind == raw.FPDF_PAGEOBJ_PATH, ctypes.c_int(1)
        if is_path:
            pdfium.FPDFPath_GetDrawMode(handle, ctypes.byref(fills), _OUT[0])
            if not fills.value and _number(pdfium.FPDFPageObj_GetStrokeWidth, handle) < 2 * THINNEST_SHAPE:
                return
        pdfium.FPDFPageObj_GetBounds(handle, *_OUT)
        box = Box(*_NUMBERS) if context.matrix is _IDENTITY else Box(*_NUMBERS).moved(context.matrix)
        if min(box.width, box.height) < THINNEST_SHAPE:
            return
        clip = self._clip(handle, context)
        if kind == raw.FPDF_PAGEOBJ_IMAGE:
            self.pictures.append(box.within(clip.box))
        colour = quads(pdfium.FPDFPageObj_GetFillColor, [handle], "I")[0] if is_path and fills.value else None
        if colour and colour[:3] == PATTERN_GREY:
            colour = None
        is_plain = clip.is_exact and not context.has_effects and not pdfium.FPDFPageObj_HasTransparency(handle)
        is_solid = bool(colour) and is_plain and pdfium.FPDFPath_CountSegments(handle) in (4, RECTANGLE_POINTS)
        self.shapes.append(Shape(box.within(clip.box), colour, is_solid))

    def _add_text(self, handles: list[Handle], context: _Context) -> None:
        """The hot loop: each question is asked of all the objects at once."""
        boxes = quads(pdfium.FPDFPageObj_GetBounds, handles, "f")
        if context.matrix is not _IDENTITY:
            boxes = [Box(*box).moved(context.matrix) for box in boxes]
        clips = [context.clip] * len(handles)
        for at, paths in enumerate(map(pdfium.FPDFClipPath_CountPaths, map(pdfium.FPDFPageObj_GetClipPath, handles))):
            if paths > 0:
                clips[at] = self._clip(handles[at], context)
        effects = map(pdfium.FPDFPageObj_HasTransparency, handles)
        if context.has_effects or any(
            map(_is_on_layer, compress(handles, map(pdfium.FPDFPageObj_CountMarks, handles)))
        ):
            effects = map(bool, handles)
        looks = zip(
            quads(pdfium.FPDFPageObj_GetFillColor, handles, "I"),
            map(pdfium.FPDFTextObj_GetTextRenderMode, handles),
            clips,
            effects,
            strict=True,
        )
        start, style, was_tiny = 0, None, False
        last_right = last_bottom = last_top = 0.0
        for at, look in enumerate(looks):
            left, bottom, right, top = boxes[at]
            is_tiny = False
            if top - bottom < TINY or right - left < TINY:
                box, is_tiny = _measure(handles[at], Box(left, bottom, right, top), context.matrix)
                left, bottom, right, top = boxes[at] = box
            goes_on = -WORD_GAP < left - last_right < WORD_GAP and bottom < last_top + 2 and top > last_bottom - 2
            if not (goes_on and look == style and is_tiny is was_tiny):
                if style:
                    self._add_run(handles[start:at], around(boxes[start:at]), Style(*style, was_tiny))
                start, style, was_tiny = at, look, is_tiny
            last_right, last_bottom, last_top = right, bottom, top
        if style:
            self._add_run(handles[start:], around(boxes[start:]), Style(*style, was_tiny))

    def _add_run(self, handles: list[Handle], box: Box, style: Style) -> None:
        self.runs.append(Run(handles, box, style, len(self.shapes)))

    def _clip(self, handle: Handle, context: _Context) -> Clip:
        clip, paths = context.clip, pdfium.FPDFPageObj_GetClipPath(handle)
        for index in range(pdfium.FPDFClipPath_CountPaths(paths)):
            first = pdfium.FPDFClipPath_GetPathSegment(paths, index, 0)  # objects under one clip share its points
            if first not in self._outlines:
                self._outlines[first] = _outline(paths, index, context.matrix)
            own = self._outlines[first]
            clip = own if clip.box is _EVERYWHERE else Clip(clip.box.within(own.box), clip.is_exact and own.is_exact)
        return clip


def _number(getter: Callable[[Handle, int], int], handle: Handle) -> float:
    getter(handle, _OUT[0])
    return float(_NUMBERS[0])


def _is_on_layer(handle: Handle) -> bool:
    for index in range(pdfium.FPDFPageObj_CountMarks(handle)):
        mark = pdfium.FPDFPageObj_GetMark(handle, index)
        if pdfium.FPDFPageObjMark_GetName(mark, _OUT[0], len(_LAYER), _OUT[2]) and bytes(_NUMBERS).startswith(_LAYER):
            return True
    return False


def _outline(paths: Handle, index: int, matrix: Matrix) -> Clip:
    points = []
    for at in range(pdfium.FPDFClipPath_CountPathSegments(paths, index)):
        pdfium.FPDFPathSegment_GetPoint(pdfium.FPDFClipPath_GetPathSegment(paths, index, at), *_OUT[:2])
        points.append(tuple(_NUMBERS[:2]))
    box = around(point * 2 for point in points or [(0.0, 0.0)])
    is_rectangle = (
        len(points) <= RECTANGLE_POINTS and len({*points} & {(x, y) for x in box[::2] for y in box[1::2]}) == 4
    )
    return Clip(box.moved(matrix), is_rectangle)


def _measure(handle: Handle, box: Box, outer: Matrix) -> tuple[Box, bool]:
    """A thin box is a full stop, tiny text, or a font that has no glyphs here. Gives a fair box, and if it is tiny."""
    size = abs(_number(pdfium.FPDFTextObj_GetFontSize, handle))
    matrix: Matrix = floats(pdfium.FPDFPageObj_GetMatrix, 6, handle)
    a, b, c, d, x, y = matrix if outer is _IDENTITY else then(matrix, outer)
    if size * math.hypot(c, d) < TINY or size * math.hypot(a, b) < TINY / 4:
        return box, size * math.hypot(c, d) >= TINY or (box.height if abs(a) >= abs(b) else box.width) < TINY
    x, y = x + 0.7 * size * c, y + 0.7 * size * d
    return Box(min(box.left, x), min(box.bottom, y), max(box.right, x), max(box.top, y)), False
