"""The container backends beside `docker run` and the process backend, through MCP.

    .venv/bin/python -m benchmarks.containers TREE...

Each TREE is a large repository. It needs the docker command, and the image from `fumehood image build`.
"""

import statistics
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.measure import Job, heading, race, row
from fumehood.isolation.engine import PYTHON, default_image
from tests.client import Client

HARDENED = "--read-only --cap-drop ALL --security-opt no-new-privileges --memory 1g --pids-limit 64 --ipc none"


def docker_run(*options: str) -> Job:
    """Python doing nothing. No network in either peer, as setting one up would only slow it."""
    command = ["docker", "run", "--rm", "--network", "none", *options, "--entrypoint", PYTHON, default_image()]
    return partial(subprocess.run, [*command, "-c", "pass"], check=True)


def small_file(scratch: Path) -> None:
    heading("readFile of 2 KB", "Backend", "fumehood ms", "Peer", "Peer ms", "Ratio")
    (scratch / "small.py").write_bytes(Path(statistics.__file__).read_bytes()[-2000:])
    with Client("--root", scratch, "--sandbox", "container") as client:
        peer = docker_run(*HARDENED.split(), "-v", f"{scratch}:/code:ro")
        ours, theirs = race(partial(client.call, "readFile", path="small.py"), peer, rest=0.1)
        row("container", ours, "hardened docker run", theirs, f"{theirs / ours:.0f} times as fast")
    with Client("--root", scratch, "--sandbox", "container-per-call") as client:
        # The rest is long enough for our container's removal, which would otherwise slow the peer.
        ours, theirs = race(partial(client.call, "readFile", path="small.py"), docker_run(), rest=0.3)
        row("container-per-call", ours, "bare docker run", theirs, f"{ours / theirs:.2f} times as long")


def code_stats(trees: list[Path]) -> None:
    heading("codeStats", "Tree", "container ms", "process ms", "Times as long")
    for tree in trees:
        with Client("--root", tree, "--sandbox", "container") as one, Client("--root", tree) as other:
            ours, theirs = race(partial(one.call, "codeStats"), partial(other.call, "codeStats"))
        row(tree.name, ours, theirs, ours / theirs)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        small_file(Path(scratch))
    code_stats([Path(tree).resolve() for tree in sys.argv[1:]])


if __name__ == "__main__":
    main()
