"""A dry run on a file of our own, so that a real call does not pay for first times.

In the parent it loads the decoder, and lets Python specialise its bytecode and RE2 build its states.
In a waiting child it takes the page faults that follow a fork, which are most of a small call's time.
"""

import sysconfig
from pathlib import Path

from fumehood.toolkit import Grant, Limits
from fumehood.worker.cage import Cage
from fumehood.worker.call import serve_call
from fumehood.worker.catalog import Catalog
from fumehood.worker.messages import Call, Setup
from fumehood.worker.plain import SpawnedHelpers

_LIMITS = Limits(seconds=60, memory_mb=1024, reply_bytes=1 << 20, file_mb=1, max_files=1000, max_pages=1)


def _read(path: Path) -> bytes:
    grant = Grant(limits=_LIMITS, root=str(path.parent), target=path.name)
    return Call(kind="tool", name="readFile", arguments={"path": path.name}, grant=grant).model_dump_json().encode()


_BRIEF = _read(Path(__file__).resolve().with_name("cage.py"))


def rehearse(catalog: Catalog, call: bytes = _BRIEF) -> None:
    serve_call(call, len, catalog, Cage(SpawnedHelpers(Setup())))  # the real call is still to come: give up nothing


def rehearse_at_length(catalog: Catalog) -> None:
    from fumehood.toolkit.decoding import decode

    library = Path(sysconfig.get_path("stdlib"))
    for name in ("ftplib", "netrc", "secrets", "shlex", "smtplib", "token", "uuid", "http/cookies", "urllib/parse"):
        rehearse(catalog, _read(library / f"{name}.py"))
    for sample in (
        "// 订单服务".encode("gbk"),
        "// Müller".encode("cp1252"),
        "a = 1".encode("utf-16"),
        bytes(range(256)),
    ):
        decode(sample)
