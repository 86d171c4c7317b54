"""Slow down repeated failures to sign in."""

import math
import threading
import time
from collections.abc import Callable

FORGOTTEN_AFTER = 3600.0


class Throttle:
    """After `free` failures under one name, the wait doubles with each, up to `longest` seconds."""

    def __init__(
        self, free: int, longest: float, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._free, self._longest, self._clock = free, longest, clock
        self._failures: dict[str, tuple[int, float]] = {}
        self._lock = threading.Lock()

    def attempt(self, name: str) -> int:
        """The seconds still to wait. With 0 the attempt counts as failed until `forgive`, so that
        many guesses at once gain nothing."""
        with self._lock:
            now = self._clock()
            known = self._failures.items()
            self._failures = {n: last for n, last in known if now - last[1] < FORGOTTEN_AFTER}
            failures, at = self._failures.get(name, (0, now))
            beyond = min(failures - self._free, 20)
            wait = at + min(5 * 2**beyond, self._longest) - now if beyond >= 0 else 0
            if wait <= 0:
                self._failures[name] = failures + 1, now
            return max(math.ceil(wait), 0)

    def forgive(self, name: str, everything: bool = False) -> None:
        with self._lock:
            failures, at = self._failures.pop(name, (0, 0.0))
            if failures > 1 and not everything:
                self._failures[name] = failures - 1, at
