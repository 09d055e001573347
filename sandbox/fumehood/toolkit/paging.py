"""Fit a result into `maxBytes`, and carry on from a cursor.

A cursor is a position and a digest of the arguments and the input. It grants nothing and the server
keeps no state for it. Digest only what the caller may see: a digest of a secret can be guessed against.
"""

import hashlib
import json
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from pydantic_core import to_json

from fumehood.toolkit.errors import ToolError
from fumehood.toolkit.markdown import write_markdown
from fumehood.toolkit.result import Result

Item = TypeVar("Item")
R = TypeVar("R", bound=Result)

DEFAULT_MAX_BYTES = 24_000
_CURSOR = re.compile(r"([0-9a-f]{1,24})\.([0-9a-f]{16})")


def reply_size(result: Result) -> int:
    """The larger of the two forms. JSON is measured with the spaces that many clients print it with."""
    forms = json.dumps(result.structured(), ensure_ascii=False), write_markdown(result.document())
    return max(len(form.encode()) for form in forms)


class Page:
    """A tool that asks for a Page takes `cursor` and `maxBytes`. It returns `of(...)` or `fill(...)`."""

    def __init__(self, question: object, cursor: str, max_bytes: int, envelope: Callable[[], dict[str, Any]]) -> None:
        self.max_bytes = max_bytes
        self._question = question
        self._cursor = cursor
        self._envelope = envelope
        self._digest = ""
        self._stopped_at: list[int] = []

    def of(self, items: Sequence[Item], build: Callable[[list[Item]], R]) -> R:
        """One page of a list that is all at hand."""
        start = self.resume(items)
        return self.fill(enumerate(items[start:], start), build)

    def resume(self, fingerprint: object) -> int:
        """The position to start from. `fingerprint` is any JSON value that changes when the input does."""
        self._digest = hashlib.sha256(to_json([self._question, fingerprint])).hexdigest()[:16]
        if not self._cursor:
            return 0
        cursor = _CURSOR.fullmatch(self._cursor)
        if not cursor:
            raise ToolError("That is not a cursor. Pass a reply's nextCursor unchanged, or start again without one.")
        if cursor[2] != self._digest:
            raise ToolError("The files or arguments have changed since that cursor: start again without it.")
        return int(cursor[1], 16)

    def stop_at(self, position: int) -> None:
        """From the items given to `fill`: they end early, for want of time, and the next call can go on from here."""
        self._stopped_at = [position]

    def fill(
        self,
        rest: Iterable[tuple[int, Item]],
        build: Callable[[list[Item]], R],
        ends_well: Callable[[Item], bool] = lambda _: True,
    ) -> R:
        """After `resume`: take items, each with its position, until the page is full, and no further.

        A page that is not the last ends with an item that `ends_well`, if it has one.
        """
        positions, items, weights = [], [], []
        room = self.max_bytes
        for position, item in rest:
            positions.append(position)
            if room < 0:
                break
            items.append(item)
            weights.append(len(to_json(item, fallback=str)))
            room -= weights[-1]
        count = len(items)
        positions += self._stopped_at
        while True:
            if count < len(positions):
                count = next((end for end in range(count, 0, -1) if ends_well(items[end - 1])), count)
            cursor = f"{positions[count]:x}.{self._digest}" if count < len(positions) else None
            result = build(items[:count]).model_copy(update={**self._envelope(), "next_cursor": cursor}).revealed()
            size = reply_size(result)
            if size <= self.max_bytes:
                return result
            if count <= 1:
                raise ToolError(f"The smallest page needs {size:,} bytes. Call again with a larger maxBytes.")
            allowed = sum(weights[:count]) * self.max_bytes / size
            count = max(1, how_many(weights[: count - 1], allowed))


def how_many(weights: list[int], allowed: float) -> int:
    """How many of the first weights add up to no more than `allowed`."""
    for count, weight in enumerate(weights):
        allowed -= weight
        if allowed < 0:
            return count
    return len(weights)
