"""Wait for a fine-tune, and run it here if no worker does."""

import threading
import time
from collections.abc import Callable

from litscreen.engine import Engine
from litscreen.finetune.starting import progress_of
from litscreen.store.ledger import cancel_job, due_jobs, get_job
from litscreen.worker.run import run_job
from screeners.adapters.settings import training_extra_installed
from screeners.errors import ScreeningError

POLL_SECONDS = 0.25
PATIENCE_SECONDS = 8.0
"""A job that no worker has taken after this long is run by whoever is waiting for it."""


def follow(engine: Engine, job_id: int, report: Callable[[float, str], None]) -> str:
    """Report the share done and the stage until the job's closing message. Ctrl-C cancels it."""
    runner = threading.Thread(target=run_job, args=(engine, job_id))
    since = time.monotonic()
    job = get_job(engine.store, job_id)
    try:
        while job.state in ("waiting", "running"):
            report(*progress_of(job))
            if runner.ident is None and time.monotonic() - since > PATIENCE_SECONDS:
                is_free = any(due.id == job_id for due in due_jobs(engine.store, ["training"]))
                if is_free and training_extra_installed():
                    runner.start()
            time.sleep(POLL_SECONDS)
            job = get_job(engine.store, job_id)
    except KeyboardInterrupt:
        cancel_job(engine.store, job.project_key, job.kind)
        raise
    finally:
        if runner.is_alive():
            runner.join()
    if job.state in ("failed", "cancelled"):
        raise ScreeningError(job.message or "The fine-tune was cancelled.")
    if job.state == "finished":
        report(1.0, "Done")
    return job.message
