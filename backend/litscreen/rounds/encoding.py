"""Encode a project's records in the background, in parts that workers can share."""

from datetime import timedelta

from litscreen.engine import Engine
from litscreen.store.lease import RunningJob
from litscreen.store.ledger import list_jobs, request_job
from litscreen.store.projects import get_project
from litscreen.store.tables import Project, now
from litscreen.store.tasks import count_tasks, load_documents, unencoded_task_ids
from litscreen.store.vectors import cached_vectors, has_encoded

PARTS = 8
RECORDS_PER_RUN = 512
"""After this many a part goes to the back of the queue, so a large review starves no other."""
ENCODED_IN_A_ROUND, SHARE_IN_A_ROUND = 100, 0.02
"""Encoding that share of a pool takes less time than preparing it once more by words."""
RETRY_AFTER = timedelta(minutes=1)


def vectors_are_ready(engine: Engine, project: Project) -> bool:
    """Whether a round can use vectors. If not, the missing ones are asked for."""
    encoder = engine.screener(project.settings.model).encoder
    if encoder is None:
        return False
    missing = unencoded_task_ids(engine.store, project.key, encoder)
    # A few new records are no reason to fall back to words, but a round must not wait for the
    # encoder's download.
    few = max(ENCODED_IN_A_ROUND, SHARE_IN_A_ROUND * count_tasks(engine.store, project.key))
    if len(missing) <= few and has_encoded(engine.store, encoder):
        return True
    busy = {
        job.part
        for job in list_jobs(engine.store, project.key)
        if job.kind == "encode"
        and (
            job.state in ("running", "waiting")
            or (job.state == "failed" and job.finished_at and now() - job.finished_at < RETRY_AFTER)
        )
    }
    for part in sorted({task_id % PARTS for task_id in missing} - busy):
        request_job(engine.store, project.key, "encode", part=part)
    return False


def run_encoding(engine: Engine, key: str, job: RunningJob) -> None:
    store, part = engine.store, job.row.part
    encoder = engine.screener(get_project(store, key).settings.model).encoder
    if encoder is None:
        return
    missing = [task for task in unencoded_task_ids(store, key, encoder) if task % PARTS == part]
    documents = load_documents(store, key, missing[:RECORDS_PER_RUN])
    cached_vectors(store, encoder, documents, lambda done, _: job.progress(done, len(missing)))
    if len(missing) > RECORDS_PER_RUN:
        request_job(store, key, "encode", part=part)
    elif not unencoded_task_ids(store, key, encoder):
        request_job(store, key, "round")
