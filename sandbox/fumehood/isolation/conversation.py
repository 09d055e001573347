"""One call over a worker's stream. The worker may be hostile: every wait and every read is bounded."""

import contextlib
import logging
import math
import signal
from typing import Any

import anyio
from anyio.abc import AnyByteReceiveStream, AnyByteSendStream
from anyio.streams.buffered import BufferedByteReceiveStream
from pydantic import ValidationError

from fumehood.isolation.backend import OnProgress
from fumehood.toolkit.errors import Denied, NotFound, ToolError
from fumehood.toolkit.grant import Limits
from fumehood.worker.messages import PROGRESS_BURST, PROGRESS_PER_SECOND, Call, Frame

log = logging.getLogger(__name__)

FRAME_OVERHEAD = 4096
PROGRESS_BYTES = 100
ERROR_CHARACTERS = 2000
_ERRORS = {"denied": Denied, "not-found": NotFound, "failed": ToolError}


class WorkerDied(ToolError):
    def __init__(self, call: Call, status: int | None) -> None:
        how = ""
        if status is not None:
            known = {number.value: number.name for number in signal.Signals}
            how = f" ({known.get(-status, f'exit status {status}')})"
        super().__init__(
            f"The worker for {call.name} crashed{how}. A damaged file or the memory limit of "
            f"{call.grant.limits.memory_mb} MB can cause that. Try again with a smaller path."
        )


class BadReply(ToolError):
    def __init__(self, name: str, fault: str) -> None:
        super().__init__(f"The reply of {name} was discarded: {fault}. Ask for less, or report this to its author.")


def _most_frames(limits: Limits) -> int:
    return 2 * PROGRESS_BURST + math.ceil(limits.seconds * PROGRESS_PER_SECOND)


def most_bytes(limits: Limits) -> int:
    """More than an honest worker sends in a whole call, and enough for `converse` to say what another did wrong."""
    return limits.reply_bytes + 2 * FRAME_OVERHEAD + _most_frames(limits) * PROGRESS_BYTES


async def converse(calls: AnyByteSendStream, replies: AnyByteReceiveStream, call: Call, on_progress: OnProgress) -> Any:
    limits = call.grant.limits
    with anyio.move_on_after(limits.seconds):
        with contextlib.suppress(anyio.BrokenResourceError):  # reading will tell why
            await calls.send(call.model_dump_json().encode() + b"\n")
        return await _listen(BufferedByteReceiveStream(replies), call, on_progress)
    raise ToolError(limits.out_of_time(call.name))


async def _listen(replies: BufferedByteReceiveStream, call: Call, on_progress: OnProgress) -> Any:
    limits = call.grant.limits
    reached = -math.inf
    for _ in range(_most_frames(limits)):
        try:
            line = await replies.receive_until(b"\n", limits.reply_bytes + FRAME_OVERHEAD)
            if not line:
                continue
            frame = Frame.model_validate_json(line)
        except (anyio.IncompleteRead, anyio.BrokenResourceError):
            raise WorkerDied(call, None) from None
        except anyio.DelimiterNotFound:
            raise BadReply(call.name, f"it is over the limit of {limits.reply_bytes:,} bytes (reply_bytes)") from None
        except ValidationError:
            raise BadReply(call.name, "it is not a valid message") from None
        if frame.exit is not None:
            raise WorkerDied(call, frame.exit)
        if frame.error is not None:
            if frame.trace:
                log.warning("%s failed in its worker:\n%s", call.name, frame.trace[-ERROR_CHARACTERS:])
            raise _ERRORS[frame.error_kind](frame.error[:ERROR_CHARACTERS])
        if frame.progress is None:
            return frame.result
        if frame.progress[0] > reached:
            reached = frame.progress[0]
            await on_progress(*frame.progress)
    raise BadReply(call.name, "it is too many messages")
