"""What requests leave for the supervisor, so that a busy store holds up no reviewer."""

import math
import threading
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from typing import Any

from litscreen.engine import Engine
from litscreen.records.record import Record
from litscreen.review.log import Serving
from litscreen.store.database import StoreError
from litscreen.store.ledger import request_job
from litscreen.store.log import append
from litscreen.store.tasks import save_records

SETTLE_SECONDS = 0.75
"""The browser asks for the next task right after a decision. A round that started at once would
compete with that request for Label Studio's attention, and could not be done in time for it."""
ACTIVE_SECONDS = 3600.0
LONGEST_WAIT_SECONDS = 2.0


@dataclass
class _Mail:
    since: float = field(default_factory=time.monotonic)
    wants_round: bool = False
    options: dict[str, Any] = field(default_factory=dict)
    records: dict[int, Record] = field(default_factory=dict)


class Inbox:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._mail: dict[str, _Mail] = {}
        self._heard: dict[str, float] = {}
        self._servings: deque[tuple[str, Serving]] = deque()
        self._scribe = ThreadPoolExecutor(1)
        self._lock = threading.Lock()

    def heard_from(self, key: str) -> None:
        self._heard[key] = time.monotonic()

    def is_active(self, key: str) -> bool:
        return time.monotonic() - self._heard.get(key, -math.inf) < ACTIVE_SECONDS

    def signal(self, key: str, options: dict[str, Any] | None = None) -> None:
        """Ask for a round."""
        self.heard_from(key)
        with self._lock:
            mail = self._mail.setdefault(key, _Mail())
            mail.wants_round = True
            mail.options.update(options or {})

    def remember(self, key: str, records: dict[int, Record]) -> None:
        """Without a token, the records that were asked about are the only pool there is."""
        with self._lock:
            self._mail.setdefault(key, _Mail()).records.update(records)

    def served(self, key: str, serving: Serving) -> None:
        """A vote is logged with what the log says was shown, so this has to be there first.

        If the store is busy or broken the reviewer goes on, and `deliver` tries again.
        """
        self._servings.append((key, serving))
        wait([self._scribe.submit(self._write_servings)], LONGEST_WAIT_SECONDS)

    def deliver(self, settle_seconds: float = SETTLE_SECONDS) -> None:
        """Write what has settled to the store. The timer makes up for a signal that is lost."""
        if self._servings:
            self._scribe.submit(self._write_servings).result()
        with self._lock:
            limit = time.monotonic() - settle_seconds
            ripe = [key for key, mail in self._mail.items() if mail.since <= limit]
        for key in ripe:
            # One at a time, so that a failed write costs no other project its mail.
            with self._lock:
                mail = self._mail.pop(key, _Mail())
            save_records(self._engine.store, key, mail.records)
            if mail.wants_round:
                request_job(self._engine.store, key, "round", mail.options)

    def _write_servings(self) -> None:
        while self._servings:
            key, serving = self._servings.popleft()
            try:
                append(self._engine.store, key, [serving])
            except StoreError:
                self._servings.appendleft((key, serving))
                raise
