"""readPdf against pdftotext and plain pypdf, and analyzeResume against plain pypdf.

    python -m benchmarks.pdf BOOK.pdf... RESUME.pdf...

A file of up to five pages is taken for a resume. pypdf runs in this process, so its start-up is not counted.
"""

import logging
import statistics
import sys
from functools import partial
from pathlib import Path

from pypdf import PdfReader

from benchmarks.measure import heading, peak_memory, program, race, row
from tests.client import Client

RESUME_PAGES = 5
PYPDF_PAGES = 300
"""Longer books would take pypdf minutes."""
WHOLE = 4_000_000


def plain_pypdf(path: Path) -> str:
    return "\n".join(page.extract_text() for page in PdfReader(path).pages)


def book(path: Path, pages: int) -> None:
    with Client("--root", path.parent) as client:
        whole = partial(client.pages, "readPdf", path=path.name, maxBytes=WHOLE)
        first = partial(client.call, "readPdf", path=path.name)
        ours, first_reply, poppler = race(
            whole, first, program("pdftotext", path, "-"), rounds=5 if pages < 1000 else 1
        )
        faster = race(partial(plain_pypdf, path), rounds=1)[0] / ours if pages <= PYPDF_PAGES else "not run"
        with peak_memory(client.process.pid) as samples:
            whole()
    row(path.name, pages, ours, poppler, ours / poppler, faster, first_reply / poppler, max(samples))


def resume(path: Path) -> float:
    with Client("--root", path.parent) as client:
        ours, theirs = race(partial(client.pages, "analyzeResume", path=path.name), partial(plain_pypdf, path))
    row(path.name, ours, theirs, ours / theirs)
    return ours / theirs


def main(paths: list[Path]) -> None:
    logging.disable()  # pypdf warns of each font, and would be timed doing so
    lengths = {path: len(PdfReader(path).pages) for path in paths}
    if books := [path for path in paths if lengths[path] > RESUME_PAGES]:
        ratios = "Of pdftotext's time", "Times as fast as pypdf", "First reply, of pdftotext's time"
        heading("Whole books", "File", "Pages", "readPdf ms", "pdftotext ms", *ratios, "Peak MB")
        for path in books:
            book(path, lengths[path])
    if resumes := [path for path in paths if path not in books]:
        heading("Resumes", "File", "analyzeResume ms", "pypdf ms", "Of pypdf's time")
        row("median", "", "", statistics.median(map(resume, resumes)))


if __name__ == "__main__":
    main([Path(name).resolve() for name in sys.argv[1:]])
