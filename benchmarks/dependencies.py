"""dependencyAnalysis against syft: `python -m benchmarks.dependencies REPOSITORY...`, with `syft` on the PATH.

The whole result is asked for, through MCP and with the sandbox on. syft lists all that a lock file holds, so the
ratio is that of the call with includeTransitive.
"""

import json
import os
import re
import sys
from functools import partial
from pathlib import Path

from benchmarks.measure import heading, peak_memory, program, race, row
from tests.client import Client

OFFLINE = {
    "SYFT_CHECK_FOR_APP_UPDATE": "false",
    "SYFT_GOLANG_USE_PACKAGES_LIB": "false",
    "SYFT_GOLANG_SEARCH_REMOTE_LICENSES": "false",
    "SYFT_JAVA_USE_NETWORK": "false",
    "SYFT_JAVASCRIPT_SEARCH_REMOTE_LICENSES": "false",
    "SYFT_PYTHON_SEARCH_REMOTE_LICENSES": "false",
}
PACKAGE_TYPES = ("pkg:maven", "pkg:npm", "pkg:pypi", "pkg:golang", "pkg:cargo", "pkg:nuget", "pkg:gem", "pkg:composer")
LISTS = ("dependencies", "modules", "parents", "boms", "plugins", "conditional", "fixtures")


def plain(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name.rpartition(":")[2].lower())


def compare(tree: Path) -> None:
    syft = program("syft", "scan", f"dir:{tree}", "--quiet", "--output", "syft-json")
    with Client("--root", tree) as client:
        direct = partial(client.call, "dependencyAnalysis", maxBytes=4_000_000)
        whole = partial(direct, includeTransitive=True)
        direct_ms, whole_ms, syft_ms = race(direct, whole, syft, rounds=3, rest=0.1)
        with peak_memory(client.process.pid) as samples:
            result = whole()
    ours = {plain(each["name"]) for key in LISTS for each in result[key]}
    artifacts = json.loads(syft().stdout)["artifacts"]
    theirs = {plain(each["name"]) for each in artifacts if each["purl"].startswith(PACKAGE_TYPES)}
    speed = (direct_ms, whole_ms, syft_ms, syft_ms / whole_ms, max(samples, default=0.0))
    row(tree.name, *speed, len(ours & theirs), len(ours - theirs), len(theirs - ours))


def main() -> None:
    os.environ.update(OFFLINE)
    speed = ("Direct ms", "With transitive ms", "syft ms", "Times as fast", "Peak MB")
    heading("dependencyAnalysis", "Repository", *speed, "Names in both", "Ours only", "syft's only")
    for tree in sys.argv[1:]:
        compare(Path(tree).resolve())


if __name__ == "__main__":
    main()
