"""searchCode: count matching lines in every file, then quote only those that the page shows.

A match must lie wholly between secrets. Then what is found is the same whatever the secrets are, and
a file with no match at all need not be examined for them.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

import re2

from fumehood.analysis.browse.globs import select
from fumehood.analysis.source.origin import is_vendored
from fumehood.results.files import Match, Matches
from fumehood.toolkit import Page, Project, Reader, ToolError, Unreadable
from fumehood.toolkit.masking import Span, masked, secret_spans

BYTES_BEFORE, BYTES_AFTER = 100, 200
"""How much of a long line is quoted, around the start of its first match."""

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


@dataclass(frozen=True)
class Query:
    text: str
    regex: bool
    ignore_case: bool

    def scan(self, reader: Reader, path: str) -> tuple[bytes, list[Span], list[int]]:
        """The file as UTF-8, its secrets, and where the first match of each matching line starts."""
        find = _finder(self.text, self.regex, self.ignore_case)
        data = reader.read_source(path)
        if not data or (at := find(data, 0, len(data))) < 0:
            return b"", [], []
        secrets = secret_spans(data, path)
        size = len(data) - data.endswith(b"\n")
        starts = []
        for stop, resume in [*secrets, (size, size)]:
            while at <= stop and (start := find(data, at, stop)) >= 0:
                starts.append(start)
                at = data.find(b"\n", start) + 1 or size + 1
            at = max(at, resume)
        return data, secrets, starts

    def count(self, reader: Reader, path: str) -> int:
        return len(self.scan(reader, path)[2])


def _quote(data: bytes, secrets: list[Span], at: int) -> str:
    start = data.rfind(b"\n", 0, at) + 1
    end = data.find(b"\n", at) % (len(data) + 1)
    before = masked(data, [span for span in secrets if start <= span[0] < at], start, at)
    after = masked(data, [span for span in secrets if at <= span[0] < end], at, end)
    if len(before) + len(after) > BYTES_BEFORE + BYTES_AFTER:
        before = before if len(before) <= BYTES_BEFORE else "…".encode() + before[-BYTES_BEFORE:]
        after = after if len(after) <= BYTES_AFTER else after[:BYTES_AFTER] + "…".encode()
    return (before + after).decode(errors="ignore")


def search(project: Project, page: Page, query: Query, glob: str | None) -> Matches:
    if "\n" in query.text:
        raise ToolError("The query must be one line: matches never span lines.")
    _finder(query.text, query.regex, query.ignore_case)  # a bad pattern fails the call, not each file
    searched = 0
    counts = []
    for path, count in project.map(query.count, select(project.listing.files, glob)):
        searched += 1
        if count:
            counts.append((path, count))
    counts.sort(key=lambda entry: (is_vendored(entry[0]), entry[0]))

    def matches(start: int) -> Iterator[tuple[int, Match]]:
        passed = 0
        for path, count in counts:
            first, passed = passed, passed + count
            if passed <= start:
                continue
            try:
                data, secrets, starts = query.scan(project, path)
            except Unreadable as error:
                project.skip(path, error.reason)
                continue
            line, counted_to = 1, 0
            for position, at in enumerate(starts[:count], first):
                if position >= start:
                    line, counted_to = line + data.count(b"\n", counted_to, at), at
                    yield position, Match(path=project.cite(path), line=line, text=_quote(data, secrets, at))

    total = sum(count for _, count in counts)
    return page.fill(
        matches(page.resume(counts)),
        lambda rows: Matches(
            path=project.path, total_matches=total, total_files=len(counts), searched_files=searched, matches=rows
        ),
    )
