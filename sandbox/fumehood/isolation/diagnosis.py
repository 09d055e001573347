"""Try each backend with canaries. The same canaries run unconfined first, so that a pass means something."""

import contextlib
import socket
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from fumehood.isolation.backend import Backend, ignore_progress
from fumehood.isolation.sandbox import BACKENDS, CONFINING, UNCONFINED
from fumehood.toolkit import Grant, Limits, ToolError
from fumehood.worker.messages import Call, Setup

SETUP = Setup(plugins=("fumehood.worker.canaries",))
LIMITS = Limits(seconds=20, memory_mb=64, reply_bytes=10_000, file_mb=1, max_files=10, max_pages=1)

PROMISES = {
    "write": "write a file",
    "outside": "read outside the root",
    "denied": "read a denied file inside it",
    "network": "use the network",
    "program": "start a program",
    "signal": "signal another process",
    "memory": "exceed its memory",
    "time": "exceed its time",
}
EXTRAS = {"names": ("see which files exist elsewhere", "it can (optional: a working bubblewrap prevents it)")}


class Finding(NamedTuple):
    promise: str
    verdict: str
    broken: bool = False


class Diagnosis(NamedTuple):
    backend: str
    detail: str
    findings: list[Finding]
    """Empty if the backend does not start."""

    @property
    def is_sound(self) -> bool:
        return bool(self.findings) and not any(finding.broken for finding in self.findings)


async def diagnose_all() -> list[Diagnosis]:
    with tempfile.TemporaryDirectory() as scratch, socket.create_server(("127.0.0.1", 0)) as listener:
        root, outside = Path(scratch).resolve() / "root", Path(scratch).resolve() / "outside"
        root.mkdir()
        for path in (root / "denied", outside):
            path.touch()
        grant = Grant(limits=LIMITS, root=str(root), deny=("denied",))
        arguments = {"inside": str(root), "outside": str(outside), "port": listener.getsockname()[1]}
        call = Call(kind="tool", name="attempts", arguments=arguments, grant=grant)
        async with contextlib.aclosing(BACKENDS[UNCONFINED](SETUP, [root])) as unconfined:
            control = (await unconfined.run(call, ignore_progress))["result"]
        return [await _diagnose(name, root, call, control) for name in CONFINING]


async def _diagnose(name: str, root: Path, call: Call, control: dict[str, bool]) -> Diagnosis:
    try:
        async with contextlib.aclosing(BACKENDS[name](SETUP, [root])) as backend:
            detail = await backend.start()
            managed = (await backend.run(call, ignore_progress))["result"]
            managed["memory"] = await _gets_away_with(backend, LIMITS, megabytes=4 * LIMITS.memory_mb, seconds=0)
            brief = LIMITS.model_copy(update={"seconds": 0.2})
            managed["time"] = await _gets_away_with(backend, brief, megabytes=0, seconds=5)
    except ToolError as error:
        return Diagnosis(name, str(error), [])
    findings = [
        Finding(
            promise, "BROKEN" if managed[key] else "holds" if control.get(key, True) else "not tested", managed[key]
        )
        for key, promise in PROMISES.items()
    ]
    findings += [Finding(promise, advice if managed[key] else "holds") for key, (promise, advice) in EXTRAS.items()]
    return Diagnosis(name, detail, findings)


async def _gets_away_with(backend: Backend, limits: Limits, **arguments: Any) -> bool:
    try:
        await backend.run(
            Call(kind="tool", name="hold", arguments=arguments, grant=Grant(limits=limits)), ignore_progress
        )
    except ToolError:
        return False
    return True
