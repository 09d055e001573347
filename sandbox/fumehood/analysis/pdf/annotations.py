"""What is attached to a page without being part of its text: web links and comments."""

from collections.abc import Iterator
from typing import NamedTuple

from pypdfium2 import raw

from fumehood.analysis.pdf.cleaning import clean
from fumehood.analysis.pdf.document import Document
from fumehood.analysis.pdf.geometry import Box
from fumehood.analysis.pdf.native import Handle, closing, floats, pdfium, string

_NOT_COMMENTS = (raw.FPDF_ANNOT_POPUP, raw.FPDF_ANNOT_WIDGET)
_UNSHOWN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW


class Link(NamedTuple):
    target: str
    box: Box


class Comment(NamedTuple):
    text: str
    is_shown: bool


def annotations(document: Document, page: Handle) -> Iterator[Link | Comment]:
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        if not (handle := pdfium.FPDFPage_GetAnnot(page, index)):
            continue
        with closing(handle, pdfium.FPDFPage_CloseAnnot):
            kind = pdfium.FPDFAnnot_GetSubtype(handle)
            if kind == raw.FPDF_ANNOT_LINK:
                action = pdfium.FPDFLink_GetAction(pdfium.FPDFAnnot_GetLink(handle))
                if action and pdfium.FPDFAction_GetType(action) == raw.PDFACTION_URI:
                    target = string(pdfium.FPDFAction_GetURIPath, document.handle, action, encoding="utf-8")
                    left, top, right, bottom = floats(pdfium.FPDFAnnot_GetRect, 4, handle)
                    yield Link(clean(target), Box(left, min(top, bottom), right, max(top, bottom)))
            elif kind not in _NOT_COMMENTS and (text := string(pdfium.FPDFAnnot_GetStringValue, handle, b"Contents")):
                yield Comment(clean(text), is_shown=not pdfium.FPDFAnnot_GetFlags(handle) & _UNSHOWN)
