"""Without Redis, `serve` runs each queue in a child process.

In a thread, a round would hold the interpreter's lock while a reviewer waits for `/predict`.
"""

import logging
import os
import subprocess
import sys
import threading
import time
from collections.abc import Sequence

from litscreen.config import Config
from litscreen.engine import open_engine
from litscreen.logs import start_logging
from litscreen.store.ledger import QUEUES, due_jobs
from litscreen.store.tables import Job
from litscreen.worker.run import run_job
from screeners.errors import ScreeningError

logger = logging.getLogger(__name__)
POLL_SECONDS = 0.1
IDLE_SECONDS = {"rounds": float("inf"), "encoding": 60.0, "reading": 10.0, "training": 0.0}
"""How long a child waits for more work before it leaves and frees its memory."""
NICENESS = {"rounds": 5, "encoding": 10, "reading": 10, "training": 19}


class LocalRunner:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._children: dict[str, subprocess.Popen[bytes]] = {}

    def dispatch(self, jobs: Sequence[Job]) -> None:
        for queue in {"rounds", *(QUEUES[job.kind] for job in jobs)}:
            child = self._children.get(queue)
            if child is None or child.poll() is not None:
                self._children[queue] = start_child(self._config, __name__, queue)

    def close(self) -> None:
        for child in self._children.values():
            child.kill()
            child.communicate()


def start_child(config: Config, module: str, *arguments: str) -> subprocess.Popen[bytes]:
    """The module should call `leave_with_parent`."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module, *arguments],
        stdin=subprocess.PIPE,
        env={**os.environ, **config.to_environment()},
    )


def leave_with_parent() -> None:
    threading.Thread(target=_wait_for_parent, daemon=True).start()


def yield_to_requests(queues: Sequence[str]) -> None:
    if hasattr(os, "nice"):
        os.nice(min(NICENESS[queue] for queue in queues))


def _work(queue: str) -> None:
    leave_with_parent()
    start_logging()
    yield_to_requests([queue])
    engine = open_engine()
    if queue == "rounds":
        engine.screener()  # Loaded now, the first round is as quick as the rest.
    last_busy = time.monotonic()
    while True:
        try:
            if jobs := due_jobs(engine.store, [queue]):
                run_job(engine, jobs[0].id)
                last_busy = time.monotonic()
                continue
        except ScreeningError as error:
            logger.warning("%s", error)
            time.sleep(2)
        if time.monotonic() - last_busy >= IDLE_SECONDS[queue]:
            return
        time.sleep(POLL_SECONDS)


def _wait_for_parent() -> None:
    # The pipe closes however the parent ends, even by SIGKILL.
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


if __name__ == "__main__":
    try:
        _work(sys.argv[1])
    except KeyboardInterrupt:
        sys.exit(0)
