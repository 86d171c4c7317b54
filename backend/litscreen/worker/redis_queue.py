"""With Redis, jobs run on RQ workers, on any number of machines."""

import logging
import signal
import time
import uuid
from collections.abc import Sequence
from functools import cache
from types import FrameType

from redis import Redis, RedisError
from rq import Queue, SimpleWorker
from rq.serializers import JSONSerializer

from litscreen.config import Config
from litscreen.engine import Engine, open_engine
from litscreen.store.ledger import QUEUES
from litscreen.store.tables import Job
from litscreen.worker.presence import announcing, connect
from litscreen.worker.run import run_job
from screeners.errors import ScreeningError

logger = logging.getLogger(__name__)
TIMEOUTS = {"rounds": 3600, "encoding": 3600, "reading": 3600, "training": 24 * 3600}
"""Seconds. RQ's default of 180 would end a large project's first round."""
RESEND_SECONDS = 5.0
"""A job that is still due after this long, and is not in its queue, was lost."""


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


class _Worker(SimpleWorker):
    """It does not fork, so models and pools stay in memory between jobs."""

    max_connection_wait_time = 4
    """Seconds between attempts while Redis is down. RQ's own grow to a minute."""
    asked_to_stop = False

    def subscribe(self) -> None:
        """litscreen sends no RQ commands. Their listener shares a connection with the shutdown,
        which can hang while that reconnects."""

    def request_stop(self, signum: int, frame: FrameType | None) -> None:
        self.asked_to_stop = True
        super().request_stop(signum, frame)


def run_worker(queues: Sequence[str]) -> None:
    config = _engine().config
    redis = connect(config)
    if "rounds" in queues:
        _engine().screener()
    with announcing(config, queues):
        while not _work_until_asked_to_stop(redis, queues):
            time.sleep(2)


def _work_until_asked_to_stop(redis: Redis, queues: Sequence[str]) -> bool:
    """False if RQ gave up instead, as it does when it loses Redis in the middle of a job."""
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    worker = None
    try:
        redis.ping()
        listened = [_queue(name, redis) for name in queues]
        worker = _Worker(listened, connection=redis, serializer=JSONSerializer)
        worker.work(logging_level="WARNING")
    except RedisError as error:
        logger.warning("Waiting for Redis: %s", error)
    finally:
        # RQ leaves its handlers behind, and they need a worker that is at work.
        for number, handler in handlers.items():
            signal.signal(number, handler)
    return worker is not None and worker.asked_to_stop
