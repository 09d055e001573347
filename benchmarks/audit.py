"""analyzeProject against syft alone: `python -m benchmarks.audit REPOSITORY...`, with `syft` on the PATH.

All nine stages are asked for, through MCP and with the sandbox on. Each citation of the overview and of stages 6
and 9 is then checked against the file that it names.
"""

import os
import sys
from functools import cache, partial
from pathlib import Path

from benchmarks.dependencies import OFFLINE
from benchmarks.measure import heading, peak_memory, program, race, row
from tests.audit.samples import false_citations, nodes
from tests.client import Client


def check_citations(tree: Path, reports: list[dict]) -> tuple[int, int]:
    """How many there are, and how many are false."""

    @cache
    def lines_of(path: str) -> list[str]:
        if (tree / path).is_symlink() or (tree / path).is_dir():
            return [""]
        return (tree / path).read_text("utf-8", "replace").split("\n") if (tree / path).is_file() else []

    false = [citation for report in reports for citation in false_citations(report, lines_of)]
    for citation in false:
        print(citation, file=sys.stderr)
    return sum(len(node.get("evidence", ())) for node in nodes(reports)), len(false)


def compare(tree: Path) -> None:
    syft = program("syft", "scan", f"dir:{tree}", "--quiet", "--output", "syft-json")
    with Client("--root", tree) as client:
        audit = partial(client.call, "analyzeProject")
        ours, theirs = race(audit, syft, rounds=3, rest=0.1)
        with peak_memory(client.process.pid) as samples:
            report = audit()
        citations = check_citations(tree, [report, audit(stage=6), audit(stage=9)])
    is_whole = len(report["stages"]) == 9 and not {"partial", "nextCursor"} & report.keys()
    row(tree.name, ours, theirs, ours / theirs, max(samples, default=0.0), is_whole, *citations)


def main() -> None:
    os.environ.update(OFFLINE)
    heading("analyzeProject", "Repository", "ms", "syft ms", "Ratio", "Peak MB", "Whole", "Citations", "False")
    for tree in sys.argv[1:]:
        compare(Path(tree).resolve())


if __name__ == "__main__":
    main()
