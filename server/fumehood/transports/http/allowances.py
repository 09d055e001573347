"""How often each caller may ask, and how many requests each may have open."""

import contextlib
import time
from collections import Counter, OrderedDict
from collections.abc import Hashable, Iterator

from fumehood.transports.http.refusal import Refusal

REMEMBERED = 10_000


class Buckets:
    """A token bucket for each key. Forgetting the idlest only refills what time would have."""

    def __init__(self) -> None:
        self._levels: OrderedDict[Hashable, tuple[float, float]] = OrderedDict()

    def take(self, key: Hashable, rate: float, burst: float, amount: int = 1) -> bool:
        now = time.monotonic()
        level, then = self._levels.pop(key, (burst, now))
        level = min(burst, level + (now - then) * rate)
        self._levels[key] = (level - amount if level >= amount else level), now
        if len(self._levels) > REMEMBERED:
            self._levels.popitem(last=False)
        return level >= amount


class OpenRequests:
    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()

    @contextlib.contextmanager
    def one_more(self, who: str, most: int) -> Iterator[None]:
        if self._counts[who] >= most:
            raise Refusal(429, f"You have {most} requests open already. Retry later.")
        self._counts[who] += 1
        try:
            yield
        finally:
            self._counts[who] -= 1
            if not self._counts[who]:
                del self._counts[who]
