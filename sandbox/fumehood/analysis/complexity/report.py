"""complexityReport: add up a survey, and rank its functions and files."""

import heapq
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Self

from fumehood.analysis.complexity.grammars import GRAMMARS, load
from fumehood.analysis.complexity.metrics import Function, Measures
from fumehood.analysis.complexity.survey import SourceFile, Survey, in_scope, survey
from fumehood.results.complexity import (
    Band,
    ComplexityReport,
    FileRow,
    FunctionRow,
    Group,
    LeftOut,
    PartlyParsed,
    Scope,
    Totals,
)
from fumehood.toolkit import Project
from fumehood.toolkit.masking import mask

BAND_LIMITS = (5, 10, 20, 50)
BAND_NAMES = ("1-5", "6-10", "11-20", "21-50", "over 50")
LARGEST_SHOWN = 10
PARTLY_PARSED_SHOWN = 5
NAME_LENGTH = 200


@dataclass
class _Sum:
    files: int = 0
    lines: int = 0
    classes: int = 0
    functions: list[Function] = field(default_factory=list)

    def add(self, other: Self) -> None:
        self.files += other.files
        self.lines += other.lines
        self.classes += other.classes
        self.functions += other.functions


def warm_up() -> None:
    """All the queries take a few megabytes, and compiling one would take longer than measuring a small project."""
    for grammar in GRAMMARS.values():
        load(grammar)


def report(project: Project, top: int, scope: Scope = "written") -> ComplexityReport:
    """The totals of the code in `scope`, and its `top` worst functions."""
    found = survey(project, scope)
    total = _Sum()
    roles: dict[str, _Sum] = defaultdict(_Sum)
    languages: dict[str, _Sum] = defaultdict(_Sum)
    ranked: list[tuple[Function, str, str]] = []
    for path, (file, measures) in found.measured.items():
        for role, share in _shares(file, measures):
            if in_scope(role, scope):
                for group in (total, roles[role], languages[file.language]):
                    group.add(share)
                ranked += [(function, path, role) for function in share.functions]
    worst = heapq.nlargest(top, ranked, key=lambda entry: (entry[0].cyclomatic, entry[0].cognitive, entry[0].lines))
    errors = [(path, measures.error_line) for path, (_, measures) in found.measured.items() if measures.error_line]
    return ComplexityReport(
        path=project.path,
        total=_totals(total),
        roles=_groups(roles),
        languages=_groups(languages),
        distribution=distribution(total.functions),
        functions=[_function_row(function, project.cite(path), role) for function, path, role in worst],
        largest_files=_largest(project, found, min(top, LARGEST_SHOWN)),
        not_analysed=[LeftOut(name=name, files=files) for name, files in found.unsupported.most_common()],
        out_of_scope=[LeftOut(name=name, files=files) for name, files in found.out_of_scope.most_common()],
        partly_parsed_count=len(errors),
        partly_parsed=[PartlyParsed(path=project.cite(path), line=line) for path, line in errors[:PARTLY_PARSED_SHOWN]],
    )


def _shares(file: SourceFile, measures: Measures) -> Iterator[tuple[str, _Sum]]:
    """A file's figures by role. Rust keeps its unit tests in the product's files."""
    functions = measures.functions
    yield file.role, _Sum(1, file.lines, measures.classes, [each for each in functions if not each.is_test])
    tests = [each for each in functions if each.is_test]
    if tests or measures.test_classes:
        yield "test" if file.role == "product" else file.role, _Sum(classes=measures.test_classes, functions=tests)


def _mean(total: int, count: int) -> float | None:
    return round(total / count, 1) if count else None


def _totals(group: _Sum) -> Totals:
    functions = group.functions
    method_lines = [function.lines for function in functions if function.owner]
    return Totals(
        files=group.files,
        lines=group.lines,
        classes=group.classes,
        functions=len(functions),
        methods=len(method_lines),
        methods_per_class=_mean(len(method_lines), group.classes),
        lines_per_method=_mean(sum(method_lines), len(method_lines)),
        lines_per_function=_mean(sum(function.lines for function in functions), len(functions)),
        mean_cyclomatic=_mean(sum(function.cyclomatic for function in functions), len(functions)),
    )


def _groups(groups: dict[str, _Sum]) -> list[Group]:
    ordered = sorted(groups.items(), key=lambda entry: (entry[0] != "product", -entry[1].lines))
    return [Group(name=name, **dict(_totals(group))) for name, group in ordered]


def distribution(functions: list[Function]) -> list[Band]:
    counts = Counter(bisect_left(BAND_LIMITS, function.cyclomatic) for function in functions)
    return [Band(cyclomatic=name, functions=counts[number]) for number, name in enumerate(BAND_NAMES)]


def _function_row(function: Function, path: str, role: str) -> FunctionRow:
    return FunctionRow(
        name=mask(function.name)[:NAME_LENGTH],
        owner=mask(function.owner)[:NAME_LENGTH] or None,
        path=path,
        line=function.line,
        role=role,
        cyclomatic=function.cyclomatic,
        cognitive=function.cognitive,
        nesting=function.nesting,
        lines=function.lines,
        parameters=function.parameters,
    )


def _largest(project: Project, found: Survey, count: int) -> list[FileRow]:
    largest = heapq.nlargest(count, found.measured.items(), key=lambda entry: entry[1][0].lines)
    return [
        FileRow(
            path=project.cite(path),
            role=file.role,
            lines=file.lines,
            functions=len(measures.rows),
            branches=measures.branches,
        )
        for path, (file, measures) in largest
    ]
