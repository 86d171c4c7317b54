"""With Redis, jobs run on RQ workers, on any number of machines."""

import logging
import time
import uuid
from collections.abc import Sequence
from functools import cache

from redis import Redis, RedisError
from rq import Queue, SimpleWorker
from rq.serializers import JSONSerializer

from litscreen.config import Config, variable
from litscreen.engine import Engine, open_engine
from litscreen.store.ledger import QUEUES
from litscreen.store.tables import Job
from litscreen.worker.run import run_job
from screeners.errors import ScreeningError

logger = logging.getLogger(__name__)
TIMEOUTS = {"rounds": 3600, "encoding": 3600, "reading": 3600, "training": 24 * 3600}
"""Seconds. RQ's default of 180 would end a large project's first round."""
RESEND_SECONDS = 5.0
"""A job that is still due after this long, and is not in its queue, was lost."""


def connect(config: Config, **options: float) -> Redis:
    if not config.redis_url:
        raise ScreeningError(f"Workers need Redis. Set {variable('redis_url')}.")
    try:
        return Redis.from_url(config.redis_url, socket_connect_timeout=2, **options)
    except ValueError:
        raise ScreeningError(
            f"{variable('redis_url')} must look like redis://host:6379/0."
        ) from None


def _queue(name: str, redis: Redis) -> Queue:
    return Queue(f"litscreen-{name}", connection=redis, serializer=JSONSerializer)


class RedisRunner:
    def __init__(self, config: Config) -> None:
        self._redis = connect(config, socket_timeout=5)
        self._sent: dict[int, tuple[int, float]] = {}

    def dispatch(self, jobs: Sequence[Job]) -> None:
        for job in jobs:
            runs, at = self._sent.get(job.id, (-1, 0.0))
            if runs == job.runs and time.monotonic() - at < RESEND_SECONDS:
                continue
            try:
                self._enqueue(job)
            except RedisError as error:
                raise ScreeningError(f"Redis cannot be used, so jobs wait: {error}") from None
            self._sent[job.id] = (job.runs, time.monotonic())

    def _enqueue(self, job: Job) -> None:
        name = QUEUES[job.kind]
        queue, prefix = _queue(name, self._redis), f"job-{job.id}-"
        if not any(waiting.startswith(prefix) for waiting in queue.job_ids):
            queue.enqueue(
                work_on,
                job.id,
                job_id=prefix + uuid.uuid4().hex,
                job_timeout=TIMEOUTS[name],
                description=f"{job.kind} for project {job.project_key}",
                result_ttl=0,
                failure_ttl=3600,
            )

    def close(self) -> None:
        self._redis.close()


@cache
def _engine() -> Engine:
    return open_engine()


def work_on(job_id: int) -> None:
    run_job(_engine(), job_id)


def run_worker(queues: Sequence[str]) -> None:
    """A `SimpleWorker` does not fork, so models and pools stay in memory between jobs."""
    redis = connect(_engine().config)
    if "rounds" in queues:
        _engine().screener()
    while True:
        try:
            redis.ping()
            listened = [_queue(name, redis) for name in queues]
            worker = SimpleWorker(listened, connection=redis, serializer=JSONSerializer)
            worker.work(logging_level="WARNING")
            # RQ also returns when it loses Redis in the middle of a job.
            if worker._stop_requested or worker._shutdown_requested_date:
                return
        except RedisError as error:
            logger.warning("Waiting for Redis: %s", error)
        time.sleep(2)
