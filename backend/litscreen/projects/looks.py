"""When a companion project needs looking over, which reads all its tasks."""

import time


class Looks:
    """By review, what its companion was last made to serve."""

    def __init__(self, reread_seconds: float) -> None:
        self._reread_seconds = reread_seconds
        self._last: dict[str, tuple[float, object]] = {}

    def is_due(self, key: str, wanted: object, has_open_tasks: bool, reread: bool = False) -> bool:
        """At once if `wanted` has changed, and now and then while anything is open."""
        at, before = self._last.get(key, (0.0, None))
        is_stale = reread or time.monotonic() - at > self._reread_seconds
        return wanted != before or (has_open_tasks and is_stale)

    def note(self, key: str, wanted: object) -> None:
        self._last[key] = time.monotonic(), wanted
