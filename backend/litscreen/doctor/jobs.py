"""Checks of the background work."""

from collections.abc import Iterator
from datetime import timedelta

from redis import RedisError

from litscreen.config import Config, variable
from litscreen.doctor.finding import Finding
from litscreen.engine import Engine
from litscreen.projects.overview import is_in_use
from litscreen.store.ledger import QUEUES, due_jobs, list_jobs
from litscreen.store.tables import Project, now
from litscreen.worker.presence import served_queues

LONG_WAIT = timedelta(minutes=2)
WITHOUT_A_WORKER = {
    "rounds": "decisions do not change the ranking",
    "encoding": "records are ranked by their words alone",
    "reading": "the language model reads nothing",
    "training": "nothing is fine-tuned",
}


def check_redis(config: Config) -> Iterator[Finding]:
    if not config.redis_url:
        return
    try:
        served = served_queues(config)
    except RedisError as error:
        yield Finding(
            "redis-down",
            f"Redis cannot be used, so jobs wait: {error}",
            f"Start it, or correct {variable('redis_url')}.",
        )
        return
    for queue, effect in WITHOUT_A_WORKER.items():
        if queue not in served and (queue != "reading" or config.reader_url):
            yield Finding(
                f"no-{queue}-worker",
                f"No worker listens to the {queue} queue, so {effect}.",
                f"Start `litscreen worker {queue}`.",
                is_problem=queue != "training",
            )


def check_jobs(engine: Engine, project: Project) -> Iterator[Finding]:
    # A job in several parts often fails in all of them for one reason.
    failures = {
        (job.kind, job.message): None
        for job in list_jobs(engine.store, project.key)
        if job.state == "failed" and is_in_use(job, project)
    }
    for kind, message in failures:
        cure = "it resumes by itself" if kind == "read" else "press Start Training in Label Studio"
        yield Finding(
            "job-failed",
            f"The last {kind} job failed: {message}",
            f"Reviewers can go on. Once the cause is gone, {cure}.",
            # Asking for a fine-tune too early is no fault of the installation.
            is_problem=QUEUES[kind] != "training",
        )
    for job in due_jobs(engine.store, ["rounds"]):
        if job.project_key == project.key and now() - job.requested_at > LONG_WAIT:
            yield Finding(
                "round-waiting",
                f"A round has been waiting since {job.requested_at:%Y-%m-%d %H:%M} UTC.",
                "Check that `litscreen serve` runs, and with Redis also `litscreen worker rounds`.",
            )
