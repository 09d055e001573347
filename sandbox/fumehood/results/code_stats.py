from collections.abc import Iterator

from pydantic import Field

from fumehood.toolkit import Model, Result
from fumehood.toolkit.document import Aside, Block, Heading, Paragraph, Table, Title, Verbatim, counted, place

COLUMNS = ("Files", "Lines", "Code", "Comments", "Blanks")


class Counts(Model):
    files: int
    lines: int
    code: int
    comments: int
    blanks: int

    def cells(self) -> tuple[int, ...]:
        return self.files, self.lines, self.code, self.comments, self.blanks


class LanguageCounts(Counts):
    language: str


class SetApart(Counts):
    origin: str = Field(description="generated, vendored or minified")
    largest: str = Field(description="The file with the most lines.")


class CodeStats(Result):
    path: str
    total: Counts = Field(description="Written files only, over all pages.")
    languages: list[LanguageCounts]
    apart: list[SetApart] = Field(description="Not in the total.")
    other_files: int = Field(description="Files in no known language, such as images.")
    ignored_count: int = Field(description="Files and folders that .gitignore leaves out.")
    ignored: list[str] = Field(description="The first of them.")

    def layout(self) -> Iterator[Block]:
        total = self.total
        yield Title("Code in ", place(self.path))
        if total.files:
            yield Paragraph(f"{counted(total.code, 'line')} of code in {counted(total.files, 'written file')}.")
            yield Table(
                ("Language", *COLUMNS, "% of code"),
                [(row.language, *row.cells(), 100 * row.code / (total.code or 1)) for row in self.languages],
                ("Total", *total.cells(), ""),
            )
        else:
            yield Paragraph("No written source files were found.")
        if self.apart:
            yield Heading("Not in the total")
            rows = [(row.origin, row.files, row.lines, Verbatim(row.largest)) for row in self.apart]
            yield Table(("Origin", "Files", "Lines", "Largest"), rows)
        if self.other_files:
            yield Aside(f"Not counted: {counted(self.other_files, 'file')} in no known language, such as images.")
        if self.ignored_count:
            names = [span for path in self.ignored for span in (", ", Verbatim(path))][1:]
            more = self.ignored_count - len(self.ignored)
            tail = f" and {more:,} more" if more else ""
            yield Aside("Left out by .gitignore: ", *names, f"{tail}. Set includeIgnored to count them.")
