"""complexityReport against lizard, through MCP with the sandbox on: speed, memory and agreement.

    .venv/bin/python -m benchmarks.complexity TREE...

Each TREE is real code. lizard must be on PATH. Both tools get a copy of the files in the tree's main language.
"""

import csv
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

from benchmarks.measure import heading, peak_memory, program, race, row
from fumehood.analysis.complexity.grammars import GRAMMARS
from fumehood.analysis.source.languages import identify
from tests.client import Client

ROUNDS = 3
Spans = dict[tuple[str, int], list[int]]
"""Cyclomatic numbers by path and last line, since the two tools name functions differently."""


def copy_main_language(tree: Path, copy: Path) -> tuple[str, float]:
    """Returns the language and the megabytes."""
    sizes: Counter[str] = Counter()
    languages = {}
    for path in tree.rglob("*"):
        if path.is_file() and (language := identify(path.name, b"")) and language.name in GRAMMARS:
            languages[path] = language.name
            sizes[language.name] += path.stat().st_size
    ((main, size),) = sizes.most_common(1)
    for path, name in languages.items():
        if name == main:
            target = copy / path.relative_to(tree)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target)
    return main, size / 1e6


def agreement(client: Client, copy: Path) -> tuple[int, float, float]:
    """How many functions lizard finds, the percentage that we find too, and of those the percentage that agree."""
    ours: Spans = {}
    for page in client.pages("complexityReport", scope="all", top=10**9, maxBytes=4_000_000):
        for function in page["functions"]:
            ours.setdefault((function["path"], function["line"] + function["lines"] - 1), []).append(
                function["cyclomatic"]
            )
    table = subprocess.run(["lizard", "-t", "2", "--csv"], cwd=copy, capture_output=True, text=True, check=False).stdout
    theirs = [((Path(cells[6]).as_posix(), int(cells[10])), int(cells[1])) for cells in csv.reader(table.splitlines())]
    shared = [cyclomatic in ours[span] for span, cyclomatic in theirs if span in ours]
    return len(theirs), 100 * len(shared) / len(theirs), 100 * sum(shared) / len(shared)


def main() -> None:
    speed = ("fumehood ms", "lizard -t 2 ms", "Times as fast", "Peak MB")
    heading("complexityReport", "Tree", "Language", "MB", *speed, "lizard's functions", "% found", "% equal")
    for tree in map(Path, sys.argv[1:]):
        with tempfile.TemporaryDirectory() as copy, Client("--root", copy) as client:
            language, megabytes = copy_main_language(tree, Path(copy))
            call = partial(client.call, "complexityReport", scope="all")
            ours, theirs = race(call, program("lizard", "-t", "2", copy), rounds=ROUNDS)
            with peak_memory(client.process.pid) as samples:
                call()
            row(
                tree.name,
                language,
                megabytes,
                ours,
                theirs,
                theirs / ours,
                max(samples),
                *agreement(client, Path(copy)),
            )


if __name__ == "__main__":
    main()
