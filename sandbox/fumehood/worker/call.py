"""The life of a worker: take one call, lock itself in, run the body, and answer."""

import base64
import time
import traceback
from collections.abc import Callable
from typing import Any

from pydantic_core import to_jsonable_python

from fumehood.toolkit import Page, Progress, Project, Result, Text, ToolError
from fumehood.toolkit.declarations import Declaration, FollowUp, Resource, Tool
from fumehood.toolkit.errors import Denied, NotFound
from fumehood.toolkit.reader import BINARY
from fumehood.toolkit.result import Skipped
from fumehood.worker.cage import Cage
from fumehood.worker.catalog import Catalog
from fumehood.worker.messages import PROGRESS_BURST, PROGRESS_PER_SECOND, Call, Frame
from fumehood.worker.target import open_target

WORKING_SHARE = 0.8
"""How much of the time limit is for work. The rest is for sending a partial result."""
SKIPPED_SHOWN = 200
BINARY_SHOWN = 5
SKIPPED_SHARE = 0.15
"""How much of a page the list of skipped files may take."""

Send = Callable[[bytes], object]


def serve_call(line: bytes, send: Send, catalog: Catalog, cage: Cage) -> None:
    call = Call.model_validate_json(line)
    try:
        cage.limit(call.grant.limits)
        reply = Frame(result=_Run(call, catalog[call.kind, call.name], send).perform(cage)).encode()
    except Exception as error:
        traceback.clear_frames(error.__traceback__)  # after a MemoryError, this makes room for the answer
        reply = _failure(call, error).encode()
    send(reply)


def _failure(call: Call, error: Exception) -> Frame:
    def clean(text: str) -> str:
        return text.encode(errors="backslashreplace").decode()

    if isinstance(error, MemoryError):
        return Frame(error=call.grant.limits.out_of_memory(call.name))
    if isinstance(error, Denied | NotFound):
        return Frame(error=clean(str(error)), error_kind="denied" if isinstance(error, Denied) else "not-found")
    if isinstance(error, ToolError):
        return Frame(error=clean(str(error)))
    from fumehood.toolkit.masking import mask

    return Frame(
        error=clean(f"{call.name} failed: {type(error).__name__}: {mask(str(error)[:10_000])[:300]}"),
        trace=clean("".join(traceback.format_tb(error.__traceback__))),
    )


class _Run:
    def __init__(self, call: Call, declared: Declaration, send: Send) -> None:
        self._call = call
        self._declared = declared
        self._send = send
        self._began = time.monotonic()
        self._reports = 0
        self._values = declared.signature.check(call.arguments)
        self._max_bytes = declared.max_bytes(self._values, call.grant.limits)
        self._project: Project | None = None

    def perform(self, cage: Cage) -> Any:
        declared, grant, values = self._declared, self._call.grant, self._values
        supplies: dict[type, object] = {Progress: self._report}
        if declared.reads_files:
            deadline = self._began + grant.limits.seconds * WORKING_SHARE
            folder, store, listing = open_target(grant, declared.target, declared.walk(values), cage, deadline)
            supplies[Project] = self._project = Project(
                grant, folder, store, listing, helpers=cage.helpers, deadline=deadline, progress=self._report
            )
        else:
            cage.lock("", "", [])
        if declared.is_paged:
            asked = {name: value for name, value in values.items() if name not in ("path", "cursor", "max_bytes")}
            question = [declared.name, grant.shown, asked]
            supplies[Page] = Page(question, values["cursor"], self._max_bytes, self._envelope)
        return self._as_json(declared.signature.call(values, supplies))

    def _report(self, done: float, total: float | None = None) -> None:
        if self._reports < PROGRESS_BURST + (time.monotonic() - self._began) * PROGRESS_PER_SECOND:
            self._reports += 1
            self._send(Frame(progress=(done, total)).encode())

    def _envelope(self) -> dict[str, Any]:
        """The fields that every `Result` has."""
        project = self._project
        if project is None:
            return {"isolation": self._call.isolation}
        declared = self._declared
        earlier: Result = self._values[declared.earlier] if isinstance(declared, FollowUp) else Result()
        shown = list(earlier.skipped)
        room = self._max_bytes * SKIPPED_SHARE
        entries = sorted(project.skipped.items())
        binary = [entry for entry in entries if entry[1] == BINARY]  # no surprise, so they must not crowd out the rest
        for path, reason in [*(entry for entry in entries if entry[1] != BINARY), *binary[:BINARY_SHOWN]][
            :SKIPPED_SHOWN
        ]:
            entry = Skipped(path=project.cite(path), reason=reason)
            if (room := room - len(entry.model_dump_json().encode())) < 0:
                break
            shown.append(entry)
        return {
            "isolation": self._call.isolation,
            "partial": project.partial or earlier.partial,
            "skipped": shown,
            "skipped_count": earlier.skipped_count + len(project.skipped),
        }

    def _as_json(self, value: Any) -> Any:
        declared = self._declared
        if isinstance(declared, Resource):
            return {"blob": base64.b64encode(value).decode()} if isinstance(value, bytes) else {"text": value}
        if isinstance(declared, Tool) and declared.output is not None:
            if not isinstance(value, declared.output):
                value = declared.output.model_validate({"result": value})
            if isinstance(value, Result) and not declared.is_paged:
                value = value.model_copy(update=self._envelope())
            return value
        blocks = value if isinstance(value, list) else [value]
        return to_jsonable_python([Text(text=block) if isinstance(block, str) else block for block in blocks])
