"""What is attached to a page without being part of its text: web links and comments."""

from collections.abc import Iterator
from itertools import repeat
from typing import NamedTuple

from pypdfium2 import raw

from fumehood.analysis.pdf.document import Document
from fumehood.analysis.pdf.geometry import Box
from fumehood.analysis.pdf.native import Handle, floats, pdfium, string

_NOT_COMMENTS = (raw.FPDF_ANNOT_POPUP, raw.FPDF_ANNOT_WIDGET)
_UNSHOWN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW


class Link(NamedTuple):
    target: str
    box: Box


class Comment(NamedTuple):
    text: str
    is_shown: bool


def annotations(document: Document, page: Handle) -> Iterator[Link | Comment]:
    """Nothing is masked yet."""
    for handle in filter(None, map(pdfium.FPDFPage_GetAnnot, repeat(page), range(pdfium.FPDFPage_GetAnnotCount(page)))):
        found = _read(document, handle)
        pdfium.FPDFPage_CloseAnnot(handle)
        if found:
            yield found


def _read(document: Document, handle: Handle) -> Link | Comment | None:
    if link := pdfium.FPDFAnnot_GetLink(handle):
        action = pdfium.FPDFLink_GetAction(link)
        if action and (target := string(pdfium.FPDFAction_GetURIPath, document.handle, action, encoding="utf-8")):
            left, top, right, bottom = floats(pdfium.FPDFAnnot_GetRect, 4, handle)
            return Link(target, Box(left, min(top, bottom), right, max(top, bottom)))
    elif pdfium.FPDFAnnot_GetSubtype(handle) not in _NOT_COMMENTS:
        text = string(pdfium.FPDFAnnot_GetStringValue, handle, b"Contents")
        return Comment(text, is_shown=not pdfium.FPDFAnnot_GetFlags(handle) & _UNSHOWN) if text.strip() else None
    return None
