"""Pick out, from geometry and colour alone, the text that a reader might not see. Most pages have none."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from pypdfium2 import raw

from fumehood.analysis.pdf.geometry import Box
from fumehood.analysis.pdf.scene import Clip, Colour, Paint, Run, Scene
from fumehood.results.pdf import Reason

CONTRAST = 32
"""Of 255, in the channel that differs most. Text with less is drawn, to see whether it shows."""
BAND = 32
"""Points. Shapes are indexed by the bands of the page that they cross."""
MOST_BANDS = 512
_PAPER = Paint(Box(0, 0, 0, 0), (255, 255, 255, 255), is_solid=True)
_FILLED = (raw.FPDF_TEXTRENDERMODE_FILL, raw.FPDF_TEXTRENDERMODE_FILL_STROKE)
_UNPAINTED = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)


class Suspect(NamedTuple):
    run: Run
    reason: Reason
    """Why it is hidden, if it proves to be."""
    is_certain: bool
    """Geometry alone says so. That decides where the font cannot be drawn."""


def find_suspects(scene: Scene) -> Iterator[Suspect]:
    page_left, page_bottom, page_right, page_top = page = scene.box
    step = max(BAND, page.height / MOST_BANDS)
    crossing = defaultdict(list)
    for index, shape in enumerate(scene.shapes):
        _, bottom, _, top = shape.box
        if bottom < page_top and top > page_bottom:
            for band in range(int(max(page_bottom, bottom) // step), int(min(page_top, top) // step) + 1):
                crossing[band].append((index, *shape.box))
    for run in scene.runs:
        left, bottom, right, top = run.box
        touching: set[int] = set()
        is_on_page = page_left < left and page_bottom < bottom and right < page_right and top < page_top
        if crossing and (is_on_page or page.overlaps(run.box)):
            for band in range(int(max(page_bottom, bottom) // step), int(min(page_top, top) // step) + 1):
                for index, x0, y0, x1, y1 in crossing.get(band, ()):
                    if y0 < top and bottom < y1 and x0 < right and left < x1:
                        touching.add(index)
        if is_on_page and not touching and _is_plain(run.colour, run.mode, run.clip, run.has_effects, run.is_tiny):
            continue
        below: list[Paint] = []
        above: list[Paint] = []
        for index in sorted(touching):
            if (paint := scene.paint(scene.shapes[index])) and paint.box.overlaps(run.box):
                (below if index < run.depth else above).append(paint)
        if doubt := _doubt(run, page, below, above):
            yield Suspect(run, *doubt)


@lru_cache
def _is_plain(colour: Colour, mode: int, clip: Clip, has_effects: bool, is_tiny: bool) -> bool:
    """Ordinary print, which is seen wherever the paper is bare."""
    is_ink = mode == raw.FPDF_TEXTRENDERMODE_FILL and not _blends(colour, _PAPER.colour)
    return is_ink and clip == Clip() and not has_effects and not is_tiny


def _doubt(run: Run, page: Box, below: list[Paint], above: list[Paint]) -> tuple[Reason, bool] | None:
    _, box, colour, mode, clip, has_effects, is_tiny, _ = run
    if not page.overlaps(box):
        return "off-page", True
    if mode in _UNPAINTED or (mode == raw.FPDF_TEXTRENDERMODE_FILL and not colour[3]):
        return "invisible", True
    if is_tiny:
        return "tiny", True
    if not clip.box.holds(box):
        return "clipped", not clip.box.overlaps(box)
    if covers := [shape for shape in above if shape.box.within(box).height > box.height / 2]:
        return "covered", any(shape.is_solid and shape.box.holds(box) for shape in covers)
    grounds = _grounds(box, below)
    if any(_blends(colour, ground.colour) for ground in grounds):
        is_certain = all(ground.colour and _blends(colour, ground.colour) for ground in grounds)
        return "white" if min(colour[:3]) > 255 - CONTRAST else "same-colour", is_certain
    if has_effects or mode not in _FILLED:
        return "invisible", False
    if not clip.is_exact:
        return "clipped", False
    return None if page.holds(box) else ("off-page", False)


def _grounds(box: Box, below: list[Paint]) -> list[Paint]:
    """What could show behind the text, down to the first shape that hides everything under it."""
    for at in reversed(range(len(below))):
        if below[at].is_solid and below[at].box.holds(box):
            return below[at:]
    return [_PAPER, *below]


def _blends(colour: Colour, ground: Colour | None) -> bool:
    return (
        not ground or max(abs(colour[0] - ground[0]), abs(colour[1] - ground[1]), abs(colour[2] - ground[2])) < CONTRAST
    )
