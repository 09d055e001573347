"""What crosses the wall. Each message is one line of JSON.

The front end sends one `Call`. The worker answers with any number of progress frames and then one
frame with a result or an error. If it dies, whoever saw that adds a frame with its exit status.
"""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from fumehood.toolkit.declarations import Kind
from fumehood.toolkit.grant import Grant

PROGRESS_PER_SECOND = 10
PROGRESS_BURST = 20


def no_worker(error: OSError) -> str:
    return f"No worker could be started ({error.strerror}). Try again, or lower workers under [sandbox] in the policy."


class Setup(BaseModel):
    """How to start workers. It travels on the command line, so it holds nothing from a caller."""

    model_config = ConfigDict(frozen=True)

    plugins: tuple[str, ...] = ()
    preload: tuple[str, ...] = ()
    rehearse: bool = False
    """Spend time ahead of calls to make them quicker. Not worth it for a single call."""
    shared: bool = False
    """Many callers use the machine, so the helpers of large jobs give way to short calls."""
    landlock_abi: int | None = None
    """Use no Landlock feature newer than this, to test what older kernels get."""


class Call(BaseModel):
    model_config = ConfigDict(frozen=True)

    kind: Kind
    name: str
    arguments: Mapping[str, Any]
    grant: Grant
    preload: tuple[str, ...] = ()
    isolation: str = ""


class Frame(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, extra="forbid")

    progress: tuple[float, float | None] | None = None
    result: Any = None
    error: str | None = None
    error_kind: Literal["denied", "not-found", "failed"] = "failed"
    trace: str = ""
    """For the operator's log, never for the client."""
    exit: int | None = None

    def encode(self) -> bytes:
        return self.__pydantic_serializer__.to_json(self, exclude_unset=True) + b"\n"
