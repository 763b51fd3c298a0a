"""A limit on how often something may happen, for each of many callers and for all of them together."""

import threading
import time
from collections import deque
from collections.abc import Callable


class RateLimiter:
    """Counts over the last minute. Only what it allowed is held, so `overall` bounds its memory."""

    def __init__(self, each: int, overall: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._each, self._overall, self._clock = each, overall, clock
        self._taken: deque[tuple[float, str]] = deque()
        self._lock = threading.Lock()

    def allows(self, who: str, counts: bool = True) -> bool:
        """Whether `who` has room for one more; if so, and it `counts`, that room is taken."""
        with self._lock:
            now = self._clock()
            while self._taken and self._taken[0][0] <= now - 60:
                self._taken.popleft()
            theirs = sum(taker == who for _, taker in self._taken)
            if theirs >= self._each or len(self._taken) >= self._overall:
                return False
            if counts:
                self._taken.append((now, who))
            return True
