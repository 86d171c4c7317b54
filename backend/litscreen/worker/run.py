"""Run one job, the same way inside `serve` and on an RQ worker."""

import logging
import time
from collections.abc import Callable

from litscreen.engine import Engine
from litscreen.finetune.highlights import run_pico_highlights
from litscreen.finetune.job import run_fine_tune
from litscreen.projects.upkeep import run_upkeep
from litscreen.reader.job import run_reader
from litscreen.rounds.encoding import run_encoding
from litscreen.rounds.round import run_round
from litscreen.store import ledger
from litscreen.store.lease import JobCancelled, RunningJob, try_claim
from litscreen.store.tables import Job
from screeners.errors import OUT_OF_MEMORY, ScreeningError, is_out_of_memory

logger = logging.getLogger(__name__)
FUNCTIONS: dict[str, Callable[[Engine, str, RunningJob], str | None]] = {
    "round": run_round,
    "encode": run_encoding,
    "upkeep": run_upkeep,
    "read": run_reader,
    "fine-tune": run_fine_tune,
    "pico": run_pico_highlights,
}
"""Each takes a project's key, and may return a closing message."""
MOST_ATTEMPTS = 3


def run_job(engine: Engine, job_id: int) -> None:
    """Does nothing if the job is not due or is being run, so a repeated message is harmless."""
    row = try_claim(engine.store, job_id)
    if row is None:
        return
    if row.requested <= row.answered:
        ledger.release(engine.store, row)
        return
    started = time.perf_counter()
    outcome, message = _attempt(engine, row)
    if outcome == "failed":
        logger.error("The %s job of project %s failed: %s", row.kind, row.project_key, message)
    ledger.finish(engine.store, row, outcome, message, time.perf_counter() - started)


def _attempt(engine: Engine, row: Job) -> tuple[ledger.Outcome, str]:
    if row.attempts >= MOST_ATTEMPTS:
        return (
            "failed",
            f"Its worker died {row.attempts} times in a row. The computer may be short of memory.",
        )
    ledger.renew(engine.store, row, attempts=row.attempts + 1, done=0, total=0, message="")
    try:
        with RunningJob(engine.store, row) as job:
            message = FUNCTIONS[row.kind](engine, row.project_key, job)
    except JobCancelled:
        return "cancelled", ""
    except ledger.JobRefused as refusal:
        return "refused", str(refusal)
    except Exception as error:
        if is_out_of_memory(error):
            return "failed", OUT_OF_MEMORY
        if isinstance(error, ScreeningError | OSError):
            return "failed", str(error)
        logger.exception("Unexpected error in the %s job", row.kind)
        return "failed", f"Unexpected {type(error).__name__}. The backend's log has the details."
    return "finished", message or ""
