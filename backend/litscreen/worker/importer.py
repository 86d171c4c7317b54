"""Uploads are read and imported by a child process of `serve`, which has them on its disk.

It outlives any request, and holds neither the interpreter's lock nor memory that reviewers need.
"""

import logging
import subprocess
import sys
import threading
import time

from filelock import FileLock

from litscreen.engine import Engine, open_engine
from litscreen.logs import start_logging
from litscreen.projects.submissions.steps import discard_abandoned, take_next_step
from litscreen.store.submissions import IS_DUE, list_submissions
from litscreen.worker.local import POLL_SECONDS, leave_with_parent, start_child
from screeners.errors import ScreeningError

logger = logging.getLogger(__name__)
IDLE_SECONDS = 180.0
WATCH_SECONDS = 2.0
TIDY_SECONDS = 3600.0


class Importer:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._child: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        self._is_running = False

    def start(self) -> None:
        """From now on, whatever is due gets done, also after a crash and with no page open."""
        self._is_running = True
        threading.Thread(target=self._watch, daemon=True).start()

    def wake(self) -> None:
        """Call as soon as work is in sight, since the child takes seconds to load."""
        with self._lock:
            if self._is_running and (self._child is None or self._child.poll() is not None):
                self._child = start_child(self._engine.config, __name__)

    def stop(self) -> None:
        with self._lock:
            self._is_running = False
            if self._child:
                self._child.kill()
                self._child.communicate()

    def _watch(self) -> None:
        next_tidying = 0.0
        while self._is_running:
            try:
                if list_submissions(self._engine.store, IS_DUE):
                    self.wake()
                if time.monotonic() > next_tidying:
                    next_tidying = time.monotonic() + TIDY_SECONDS
                    discard_abandoned(self._engine)
            except (ScreeningError, OSError) as error:
                logger.debug("%s", error)  # The supervisor reports a store that cannot be used.
            time.sleep(WATCH_SECONDS)


def _work() -> None:
    leave_with_parent()
    start_logging()
    engine = open_engine()
    with FileLock(engine.config.data_dir / "importer.lock"):
        last_busy = time.monotonic()
        while time.monotonic() - last_busy < IDLE_SECONDS:
            if due := list_submissions(engine.store, IS_DUE):
                # Someone is waiting at the form, and a summary is quick.
                take_next_step(engine, min(due, key=lambda each: each.state == "importing"))
                last_busy = time.monotonic()
            else:
                engine.screener()  # Loaded while the form is being filled in.
                time.sleep(POLL_SECONDS)


if __name__ == "__main__":
    try:
        _work()
    except ScreeningError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(0)
