"""The backend's background thread: it turns signals into jobs and takes in their results."""

import itertools
import logging
import threading
import time
from collections.abc import Callable, Sequence
from typing import Protocol

from litscreen.config import QUEUE_NAMES
from litscreen.engine import Engine
from litscreen.gateway.gateway import Gateway
from litscreen.rounds.repair import discover_projects
from litscreen.store.ledger import due_jobs, request_job
from litscreen.store.projects import list_projects
from litscreen.store.tables import Job
from litscreen.worker.local import LocalRunner
from screeners.errors import ScreeningError

logger = logging.getLogger(__name__)
TICK_SECONDS = 0.2
RETRY_SECONDS = 10.0
IDLE_SLOWDOWN = 10
"""A project that nobody is screening is read this many times less often."""


class Runner(Protocol):
    def dispatch(self, jobs: Sequence[Job]) -> None: ...

    def close(self) -> None: ...


class Supervisor:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway, self._engine = gateway, gateway.engine
        self._runner = _runner(gateway.engine)
        self._stopped = threading.Event()
        self._next_reconcile = 0.0
        self._reconciles = itertools.count()
        self._complaints: dict[str, str] = {}

    def start(self, wait_seconds: float = 0.0) -> None:
        """Waits this long at most for the encoder, whose loading holds up requests."""
        self._engine.screener()
        self._gateway.refresh()
        # Each has a thread of its own, so that a dead Redis or a slow download holds up no other.
        self._spawn(
            self._repeat, self._gateway.inbox.deliver, self._reconcile, self._gateway.refresh
        )
        self._spawn(self._repeat, self._dispatch)
        if self._engine.has_token:
            self._spawn(self._until_done, self._discover)
        self._spawn(self._until_done, self._gateway.warm_up).join(wait_seconds)

    def stop(self) -> None:
        self._stopped.set()
        self._runner.close()

    def _dispatch(self) -> None:
        self._runner.dispatch(due_jobs(self._engine.store, QUEUE_NAMES))

    def _reconcile(self) -> None:
        if time.monotonic() < self._next_reconcile:
            return
        self._next_reconcile = time.monotonic() + self._engine.config.reconcile_seconds
        everyone = next(self._reconciles) % IDLE_SLOWDOWN == 0
        for project in list_projects(self._engine.store):
            if everyone or self._gateway.inbox.is_active(project.key):
                request_job(self._engine.store, project.key, "round")

    def _discover(self) -> None:
        for key in discover_projects(self._engine):
            # The store may have come from a backup, and be behind the queue.
            self._gateway.inbox.signal(key, {"recheck": True})

    def _spawn(self, loop: Callable[..., None], *steps: Callable[[], None]) -> threading.Thread:
        thread = threading.Thread(target=loop, args=steps, daemon=True)
        thread.start()
        return thread

    def _repeat(self, *steps: Callable[[], None]) -> None:
        while not self._stopped.wait(TICK_SECONDS):
            for step in steps:
                self._try(step)

    def _until_done(self, step: Callable[[], None]) -> None:
        while not self._try(step) and not self._stopped.wait(RETRY_SECONDS):
            pass

    def _try(self, step: Callable[[], None]) -> bool:
        """A fault that lasts is logged once."""
        try:
            step()
        except Exception as error:
            if self._complaints.get(step.__name__) != str(error):
                logger.warning("%s", error, exc_info=not isinstance(error, ScreeningError))
            self._complaints[step.__name__] = str(error)
            return False
        self._complaints.pop(step.__name__, None)
        return True


def _runner(engine: Engine) -> Runner:
    if not engine.config.redis_url:
        return LocalRunner(engine.config)
    from litscreen.worker.redis_queue import RedisRunner

    return RedisRunner(engine.config)
