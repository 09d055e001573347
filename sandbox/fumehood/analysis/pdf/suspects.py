"""Pick out, from geometry and colour alone, the text that a reader might not see. Most pages have none."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from pypdfium2 import raw

from fumehood.analysis.pdf.geometry import Box
from fumehood.analysis.pdf.scene import Colour, Run, Scene, Shape
from fumehood.results.pdf import Reason

CONTRAST = 32
"""Of 255, in the channel that differs most. Text with less is drawn, to see whether it shows."""
BAND = 32
"""Points. Shapes are indexed by the bands of the page that they cross."""
MOST_BANDS = 512
_PAPER = Shape(Box(0, 0, 0, 0), (255, 255, 255, 255), is_solid=True)
_UNPAINTED = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)


class Suspect(NamedTuple):
    run: Run
    reason: Reason
    """Why it is hidden, if it proves to be."""
    is_certain: bool
    """Geometry alone says so. That decides where the font cannot be drawn."""


def find_suspects(scene: Scene) -> Iterator[Suspect]:
    step = max(BAND, scene.box.height / MOST_BANDS)

    def bands(box: Box) -> range:
        return range(int(max(scene.box.bottom, box.bottom) // step), int(min(scene.box.top, box.top) // step) + 1)

    crossing = defaultdict(list)
    for index, shape in enumerate(scene.shapes):
        for band in bands(shape.box):
            crossing[band].append(index)
    for run in scene.runs:
        near = {index for band in bands(run.box) for index in crossing[band]} if crossing else ()
        touching = sorted(index for index in near if scene.shapes[index].box.overlaps(run.box))
        below = [scene.shapes[index] for index in touching if index < run.depth]
        above = [scene.shapes[index] for index in touching[len(below) :]]
        if doubt := _doubt(run, scene.box, below, above):
            yield Suspect(run, *doubt)


def _doubt(run: Run, page: Box, below: list[Shape], above: list[Shape]) -> tuple[Reason, bool] | None:
    box, (colour, mode, clip, has_effects, is_tiny) = run.box, run.style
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
    if has_effects or mode != raw.FPDF_TEXTRENDERMODE_FILL:
        return "invisible", False
    if not clip.is_exact:
        return "clipped", False
    return None if page.holds(box) else ("off-page", False)


def _grounds(box: Box, below: list[Shape]) -> list[Shape]:
    """What could show behind the text, down to the first shape that hides everything under it."""
    for at in reversed(range(len(below))):
        if below[at].is_solid and below[at].box.holds(box):
            return below[at:]
    return [_PAPER, *below]


def _blends(colour: Colour, ground: Colour | None) -> bool:
    return (
        not ground or max(abs(colour[0] - ground[0]), abs(colour[1] - ground[1]), abs(colour[2] - ground[2])) < CONTRAST
    )
