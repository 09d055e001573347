"""trustCheck and engineeringCheck, through MCP with the sandbox on.

    .venv/bin/python -m benchmarks.checks TREE...

Each TREE is a clean checkout of an honest repository, so the last column should be 0. tokei must be on PATH.
"""

import sys
from functools import partial
from pathlib import Path

from benchmarks.measure import heading, program, race, row
from tests.client import Client


def main() -> None:
    columns = "tokei ms", "trustCheck ms", "Times as long", "engineeringCheck ms", "Times as long", "Review", "Danger"
    heading("The checks", "Tree", *columns)
    for tree in (Path(tree).resolve() for tree in sys.argv[1:]):
        with Client("--root", tree) as client:
            trust, engineering = partial(client.call, "trustCheck"), partial(client.call, "engineeringCheck")
            counts = trust()["counts"]
            tokei, *ours = race(program("tokei", tree), trust, engineering, rounds=7)
        row(tree.name, tokei, *(cell for ms in ours for cell in (ms, ms / tokei)), counts["review"], counts["danger"])


if __name__ == "__main__":
    main()
