"""Summing up a large review takes seconds, in the process that Label Studio waits on."""

import threading
import time

from litscreen.engine import Engine
from litscreen.review.summary import Summary, summarise
from litscreen.rounds.state import load_state

NOTICEABLE_SECONDS = 0.1
REST = 10
"""A slow summary is reused for this many times as long as it took."""

_one_at_a_time = threading.Lock()
_kept: dict[str, tuple[float, Summary]] = {}


def recent_summary(engine: Engine, key: str) -> Summary:
    with _one_at_a_time:
        for stale in [other for other, (until, _) in _kept.items() if until < time.monotonic()]:
            del _kept[stale]
        if key in _kept:
            return _kept[key][1]
        started = time.thread_time()
        summary = summarise(load_state(engine.store, key))
        if (seconds := time.thread_time() - started) > NOTICEABLE_SECONDS:
            _kept[key] = (time.monotonic() + REST * seconds, summary)
        return summary


def forget_summary(key: str) -> None:
    with _one_at_a_time:
        _kept.pop(key, None)
