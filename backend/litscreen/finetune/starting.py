"""Ask for a fine-tune, and say how far it is."""

from typing import Any

from litscreen.engine import Engine
from litscreen.finetune.job import decisions_in_order, obstacle
from litscreen.rounds.round import catch_up
from litscreen.store.ledger import get_job, list_jobs, request_job
from litscreen.store.log import amend
from litscreen.store.tables import Job, Project
from screeners.adapters.settings import FineTuneSettings, require_training_extra
from screeners.errors import ScreeningError


def start_fine_tune(
    engine: Engine, project: Project, settings: dict[str, Any], keep: bool = False
) -> Job:
    """Make the job due, unless it is. `settings` are fields of `FineTuneSettings`."""
    # With Redis the extra may be installed on the workers alone.
    if not engine.config.redis_url:
        require_training_extra("Fine-tuning")
    FineTuneSettings(**settings)
    job = _job(engine, project)
    if job and job.state in ("waiting", "running"):
        if settings or keep:
            raise ScreeningError(
                "A fine-tune is under way. Wait for it, or stop it with "
                f"`litscreen finetune {project.id} --cancel`."
            )
        return job
    if keep:
        amend(engine.store, project, {"fine_tune_options": settings})
    catch_up(engine, project.key)
    decisions = decisions_in_order(engine.store, project)
    if reason := obstacle(engine, project, decisions):
        raise ScreeningError(reason)
    options = {"settings": settings, "decisions": len(decisions)}
    return get_job(engine.store, request_job(engine.store, project.key, "fine-tune", options))


def describe_request(job: Job) -> str:
    state = "is queued for a worker" if job.state == "waiting" else "has been taken by a worker"
    return f"The fine-tune {state}. Its result is used only if it ranks better."


def describe_job(engine: Engine, project: Project) -> str | None:
    """A line on a fine-tune that is under way, or came to nothing."""
    job = _job(engine, project)
    if job is None or job.state in ("finished", "cancelled"):
        return None
    if job.state == "failed":
        return f"The last fine-tune failed: {job.message}"
    if job.state == "refused":
        return f"The last fine-tune was refused: {job.message}"
    if job.state == "waiting":
        return "A fine-tune is queued. Waiting for a worker."
    share, stage = progress_of(job)
    return f"A fine-tune is {share:.0%} done. {stage}."


def progress_of(job: Job) -> tuple[float, str]:
    if job.state == "waiting":
        return 0.0, "Waiting for a worker"
    return job.done / max(job.total, 1), job.message or "Starting"


def _job(engine: Engine, project: Project) -> Job | None:
    jobs = list_jobs(engine.store, project.key)
    return next((job for job in jobs if job.kind == "fine-tune"), None)
