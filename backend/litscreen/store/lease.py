"""Hold a job's lease while working, and report progress through it."""

import logging
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from litscreen.store import ledger
from litscreen.store.database import Store
from litscreen.store.tables import Job
from screeners.errors import ScreeningError

logger = logging.getLogger(__name__)
HEARTBEAT_SECONDS = 1.0


class JobCancelled(ScreeningError):
    pass


class RunningJob:
    """What a job function gets. A thread renews the lease, so a long step does not lose it."""

    def __init__(self, store: Store, row: Job) -> None:
        self.row = row
        self.options: dict[str, Any] = row.pending_options
        self._store = store
        self._progress: dict[str, Any] = {}
        self._should_stop = False
        self._ended = threading.Event()
        self._heart = threading.Thread(target=self._beat, daemon=True)

    def progress(self, done: int, total: int, message: str = "") -> None:
        """Raises `JobCancelled` if the job should stop."""
        self._progress = {"done": done, "total": total, "message": message}
        if self._should_stop:
            raise JobCancelled("The job was cancelled.")

    def __enter__(self) -> "RunningJob":
        self._heart.start()
        return self

    def __exit__(self, *_error: object) -> None:
        self._ended.set()
        self._heart.join()

    def _beat(self) -> None:
        while not self._ended.wait(HEARTBEAT_SECONDS):
            try:
                self._should_stop = not ledger.renew(self._store, self.row, **self._progress)
            except ScreeningError as error:
                logger.warning("%s", error)


def try_claim(store: Store, job_id: int) -> Job | None:
    return ledger.claim(store, job_id, uuid.uuid4().hex)


@contextmanager
def exclusively(store: Store, key: str, kind: str) -> Iterator[RunningJob]:
    """Wait until nobody does this kind of work for the project, and keep it so meanwhile."""
    job_id = ledger.job_id(store, key, kind)
    while (row := try_claim(store, job_id)) is None:
        time.sleep(0.1)
    try:
        with RunningJob(store, row) as job:
            yield job
    finally:
        ledger.release(store, row)
