"""searchCode: count matching lines in every file, then quote only those that the page shows."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property

import re2

from fumehood.analysis.browse.globs import select
from fumehood.analysis.source.origin import is_vendored
from fumehood.results.files import Match, Matches
from fumehood.toolkit import Page, Project, Reader, ToolError, Unreadable
from fumehood.toolkit.masking import MASK, mask_bytes

BYTES_BEFORE, BYTES_AFTER = 100, 200
"""How much of a long line is quoted, around the start of its first match."""

EAGER_QUOTES = 2000
"""How many lines a process quotes while it counts. Usually that is all, and no file is read twice."""

Finder = Callable[[bytes, int, int], int]


@cache
def _finder(text: str, regex: bool, ignore_case: bool) -> Finder:
    needle = text.encode()
    if not regex and not ignore_case:
        return lambda data, start, end: data.find(needle, start, end)
    options = re2.Options()
    options.log_errors = False
    options.never_nl = options.never_capture = True
    options.case_sensitive = not ignore_case
    try:
        pattern = re2.compile(b"(?m)" + (needle if regex else re2.escape(needle)), options)
    except re2.error as error:
        reason = error.args[0].decode(errors="replace").replace("(?m)", "", 1)
        raise ToolError(
            f"The query is not an RE2 regular expression ({reason}). RE2 has no look-around or "
            "back-references. For plain text, leave regex off."
        ) from None
    return lambda data, start, end: match.start() if (match := pattern.search(data, start, end)) else -1


@dataclass
class Query:
    text: str
    regex: bool
    ignore_case: bool
    quotes_left: int = EAGER_QUOTES

    @cached_property
    def _could_match_a_mask(self) -> bool:
        return self.regex or "[" in self.text or "]" in self.text or self.text.casefold() in MASK.decode()

    def scan(self, reader: Reader, path: str) -> tuple[bytes, list[int]]:
        """The masked file, and where the first match of each matching line starts."""
        find = _finder(self.text, self.regex, self.ignore_case)
        data = reader.read_source(path)
        # Masking is the costly part. It may be skipped only where it could not make a match appear:
        # otherwise whether it was skipped would tell if a guess at a secret was right.
        if not data or not (self._could_match_a_mask or find(data, 0, len(data)) >= 0):
            return b"", []
        data = mask_bytes(data, path)
        at, size = 0, len(data) - data.endswith(b"\n")
        starts = []
        while at <= size and (start := find(data, at, size)) >= 0:
            starts.append(start)
            at = data.find(b"\n", start) + 1 or size + 1
        return data, starts

    def count(self, reader: Reader, path: str) -> tuple[int, list[tuple[int, str]] | None]:
        """How many lines match, and those lines if there is room for them."""
        data, starts = self.scan(reader, path)
        if not 0 < len(starts) <= self.quotes_left:
            return len(starts), None
        self.quotes_left -= len(starts)
        return len(starts), list(_numbered_quotes(data, starts))


def _numbered_quotes(data: bytes, starts: list[int]) -> Iterator[tuple[int, str]]:
    line, counted_to = 1, 0
    for at in starts:
        line, counted_to = line + data.count(b"\n", counted_to, at), at
        yield line, _quote(data, at)


def _quote(data: bytes, at: int) -> str:
    start = data.rfind(b"\n", 0, at) + 1
    end = data.find(b"\n", at) % (len(data) + 1)
    low, high = start, end
    if end - start > BYTES_BEFORE + BYTES_AFTER:
        low, high = max(start, at - BYTES_BEFORE), min(end, at + BYTES_AFTER)
    return "…" * (low > start) + data[low:high].decode(errors="ignore") + "…" * (high < end)


def search(project: Project, page: Page, query: Query, glob: str | None) -> Matches:
    if "\n" in query.text:
        raise ToolError("The query must be one line: matches never span lines.")
    _finder(query.text, query.regex, query.ignore_case)  # a bad pattern fails the call, not each file
    searched = 0
    counts = []
    quoted = {}
    for path, (count, quotes) in project.map(query.count, select(project, project.listing.files, glob)):
        searched += 1
        if count:
            counts.append((path, count))
            quoted[path] = quotes
    counts.sort(key=lambda entry: (is_vendored(entry[0]), entry[0]))

    def matches(start: int) -> Iterator[tuple[int, Match]]:
        passed = 0
        for path, count in counts:
            first, passed = passed, passed + count
            if passed <= start:
                continue
            skip = max(start - first, 0)
            try:
                if (lines := quoted[path]) is None:
                    data, starts = query.scan(project, path)
                    rest: Iterable[tuple[int, str]] = _numbered_quotes(data, starts[skip:count])
                else:
                    rest = lines[skip:]
            except Unreadable as error:
                project.skip(path, error.reason)
                continue
            for position, (line, text) in enumerate(rest, first + skip):
                yield position, Match(path=project.cite(path), line=line, text=text)

    total = sum(count for _, count in counts)
    return page.fill(
        matches(page.resume(counts)),
        lambda rows: Matches(
            path=project.path, total_matches=total, total_files=len(counts), searched_files=searched, matches=rows
        ),
    )
