"""The root of the exception family, and its tool branch. The protocol and transport branches extend it."""

import difflib
from collections.abc import Iterable


class FumehoodError(Exception):
    """A failure whose message is written for the user."""


class ToolError(FumehoodError):
    """A call could not be done. The message says why, and what to do next."""


class InvalidArguments(ToolError):
    """The arguments do not fit the schema."""


class Denied(ToolError):
    """The policy refuses the call."""


class NotFound(ToolError):
    """The path is allowed, but nothing is there."""


class SandboxUnavailable(ToolError):
    """No worker could be started. The message names the fix."""


class Unreadable(ToolError):
    """One file cannot be used. In a job over many files it is skipped, and the rest go on."""

    def __init__(self, path: str, reason: str) -> None:
        super().__init__(f"{path} was not read: {reason}.")
        self.reason = reason


def did_you_mean(name: str, known: Iterable[str], prefix: str = "") -> str:
    """A sentence to append to an error, or nothing if no known name is near."""
    by_folded = {other.casefold(): other for other in known}
    near = difflib.get_close_matches(name.casefold(), by_folded)
    return f" Did you mean {' or '.join(prefix + by_folded[other] for other in near)}?" if near else ""
