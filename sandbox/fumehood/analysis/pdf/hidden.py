"""Separate the text that a reader cannot see from the rest.

Suspects are drawn on the page without its other text. What changes no pixel is hidden, unless it lies where a
picture or outlines show lettering: that is a text layer, as scans and some exports have.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import groupby
from typing import NamedTuple

from PIL import Image

from fumehood.analysis.pdf.camera import Camera, set_active
from fumehood.analysis.pdf.characters import Characters
from fumehood.analysis.pdf.geometry import Box, around
from fumehood.analysis.pdf.native import pdfium
from fumehood.analysis.pdf.scene import Run, Scene
from fumehood.analysis.pdf.suspects import Suspect, find_suspects
from fumehood.results.pdf import Reason

FAINT, FAINT_IF_LARGE = 18, 4
"""Of 255: the most that hidden text changes a pixel. Large pale text, such as a watermark, is easier to see."""
LARGE = 24
_BEYOND_BUILT_IN_FONTS = re.compile("[\u0250-\u1fff\u2e80-\ufaff]")


class Hidden(NamedTuple):
    reason: Reason
    text: str


class _Verdict(NamedTuple):
    run: Run
    reason: Reason
    indexes: list[int]
    is_whole: bool


@contextmanager
def separated(scene: Scene) -> Iterator[tuple[Characters, list[Hidden]]]:
    """The characters that can be seen, and the passages that cannot."""
    with Characters(scene.page) as everything:
        verdicts = _judge(scene, everything)
        if not verdicts:
            yield everything, []
            return
        hidden = list(_passages(everything, verdicts))
        set_active((verdict.run for verdict in verdicts if verdict.is_whole), False)
        with Characters(scene.page) as visible:
            for run, _, indexes, is_whole in verdicts:
                if not is_whole:
                    places = set(map(everything.box, indexes))
                    visible.erase(index for index in visible.of(run.handles) if visible.box(index) in places)
            yield visible, hidden


def _judge(scene: Scene, characters: Characters) -> list[_Verdict]:
    suspects = [each for each in find_suspects(scene) if _letters(characters, characters.of(each.run.handles))]
    if not suspects:
        return []
    on_page = [each.run.box for each in suspects if each.run.box.overlaps(scene.box)]
    camera = Camera(scene, around(on_page or [scene.box]))

    @cache
    def ink(reason: Reason) -> Image.Image:
        """Each kind by itself, or a correction would vouch for the text that it covers."""
        return camera.ink_of([each.run for each in suspects if each.reason == reason and not _is_beyond_doubt(each)])

    set_active(scene.runs, False)
    verdicts = [verdict for each in suspects for verdict in _examine(each, scene, characters, camera, ink)]
    set_active(scene.runs, True)
    return verdicts


def _is_beyond_doubt(suspect: Suspect) -> bool:
    return suspect.is_certain and suspect.reason in ("off-page", "tiny", "invisible")


def _examine(
    suspect: Suspect, scene: Scene, characters: Characters, camera: Camera, ink: Callable[[Reason], Image.Image]
) -> Iterator[_Verdict]:
    run, reason, is_certain = suspect
    indexes = characters.of(run.handles)
    faint = FAINT_IF_LARGE if min(run.box.height, run.box.width) > LARGE else FAINT

    def is_layer(box: Box) -> bool:
        return reason in ("invisible", "covered") and camera.shows_lettering(box)

    def inked(box: Box) -> list[int]:
        """For each pixel along the line, whether the text shows there."""
        patch = camera.crop(ink(reason), box).point([0] * (faint + 1) + [255] * (255 - faint))
        return list(patch.getprojection()[run.box.height > 2 * run.box.width])

    def is_unseen(index: int) -> bool:
        box = characters.box(index)
        return not box.overlaps(scene.box) or not any(inked(box)[1:-2] or inked(box))

    if _is_beyond_doubt(suspect) or not _can_be_drawn(run, characters, indexes):
        if is_certain and not is_layer(run.box):
            yield _Verdict(run, reason, indexes, is_whole=True)
    elif not any(columns := inked(run.box)):
        if not is_layer(run.box):
            yield _Verdict(run, reason, indexes, is_whole=True)
    elif bytes(int(min(run.box.height, run.box.width)) + 2) in bytes(columns) or not scene.box.holds(run.box):
        printed = [index for index in indexes if not characters.indexed[index].isspace()]
        for unseen, group in groupby(printed, is_unseen):
            part = list(group)
            box = around(map(characters.box, part))
            if unseen and _letters(characters, part) > 1 and not (box.overlaps(scene.box) and is_layer(box)):
                yield _Verdict(run, reason if box.overlaps(scene.box) else "off-page", part, is_whole=False)


def _letters(characters: Characters, indexes: list[int]) -> int:
    return sum(characters.indexed[index].isalnum() for index in indexes)


def _can_be_drawn(run: Run, characters: Characters, indexes: list[int]) -> bool:
    """A Chinese font that the file does not embed draws nothing here, though a reader's system supplies it."""
    if not _BEYOND_BUILT_IN_FONTS.search("".join(characters.indexed[index] for index in indexes)):
        return True
    return all(map(pdfium.FPDFFont_GetIsEmbedded, map(pdfium.FPDFTextObj_GetFont, run.handles)))


def _passages(characters: Characters, verdicts: list[_Verdict]) -> Iterator[Hidden]:
    """Neighbours that are hidden for one reason make one passage."""
    text = characters.indexed
    reasons = sorted((index, verdict.reason) for verdict in verdicts for index in verdict.indexes)
    start, (last, current) = reasons[0][0], reasons[0]
    for index, reason in reasons:
        if reason != current or text[last + 1 : index].strip():
            yield Hidden(current, text[start : last + 1])
            start, current = index, reason
        last = index
    yield Hidden(current, text[start : last + 1])
