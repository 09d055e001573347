"""How many calls share a container's standard input and output. Each has a channel, numbered from 1.

Inward go lines: `CHANNEL CALL` starts a worker, and `CHANNEL` alone kills it. They are text because
engines watch the input for the control characters that detach a terminal.

Outward go records: a `HEADER`, then that many bytes from the channel's worker. An empty one ends the
channel. The first is on the channel `READY`, and its one byte is the Landlock version in use.
"""

import hashlib
import struct
from collections.abc import Iterator
from pathlib import Path

HEADER = struct.Struct(">QH")
"""The channel and the length. The length's type is also what bounds a record."""
RECORD_BYTES = 0xFFFF
READY = 0

OTHER_VERSION = "the image holds another version of fumehood"
EMPTY_MOUNT = "the mounted folder is empty"

_WORKER_PACKAGES = ("worker", "tools", "analysis", "results", "toolkit")
_BUILT = (".pyc", ".pyd", ".so")


def source_files(folder: Path) -> Iterator[Path]:
    """In the same order on every system, and without what a build or an editor leaves."""
    for entry in sorted(folder.iterdir(), key=lambda each: each.name):
        if not entry.name.startswith((".", "__pycache__")) and not entry.name.endswith(_BUILT):
            yield from source_files(entry) if entry.is_dir() else [entry]


def fingerprint() -> str:
    """Of the code that workers run. Both ends must have the same, and a version number would not show that."""
    digest = hashlib.sha256()
    for package in _WORKER_PACKAGES:
        for file in source_files(Path(__file__).parent.with_name(package)):
            digest.update(b"%s\0%s\0" % (file.name.encode(), file.read_bytes()))
    return digest.hexdigest()
