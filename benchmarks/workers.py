"""Records encoded per second by two RQ workers against one, each held to a core of its own.

    python -m benchmarks.workers REVIEW.jsonl.gz

Needs Linux, Redis, PostgreSQL and two idle cores. The two set-ups take turns, on an emptied
vector cache, with the encoder loaded beforehand.
"""

import argparse
import os
import statistics
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import delete

from litscreen.demo.sample import QUESTION
from litscreen.labelstudio.question import render_config
from litscreen.records.reading import read_files
from litscreen.rounds.encoding import PARTS
from litscreen.store.ledger import list_jobs, request_job
from litscreen.store.projects import ensure_project
from litscreen.store.tables import Vector
from litscreen.store.tasks import save_records, unencoded_task_ids
from screeners.interface import Question
from tests.support.backend import Backend
from tests.support.databases import Redis, running_postgres
from tests.support.waiting import wait_until

KEY = "1.1"


def encode_all(backend: Backend) -> float:
    """Seconds from asking until every record has its vector."""
    store, encoder = backend.engine.store, backend.engine.screener().encoder
    with store.transaction() as session:
        session.execute(delete(Vector))
    started = time.perf_counter()
    for part in range(PARTS):
        request_job(store, KEY, "encode", part=part)
    wait_until(
        lambda: all(job.state == "finished" for job in list_jobs(store) if job.kind == "encode"),
        "the encoding",
        timeout=3600,
    )
    seconds = time.perf_counter() - started
    assert not unencoded_task_ids(store, KEY, encoder)
    return seconds


def add_worker_on(backend: Backend, core: int) -> None:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {core})  # The child inherits it.
    backend.add_worker("encoding")
    os.sched_setaffinity(0, cores)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("review", type=Path)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    records = read_files([options.review]).records
    with ExitStack() as stack:
        postgres = stack.enter_context(running_postgres())
        backends = {}
        for count in (1, 2):
            folder = Path(stack.enter_context(TemporaryDirectory()))
            redis = Redis(folder)
            backend = Backend(folder, redis_url=redis.url, database_url=postgres.new_database())
            stack.callback(redis.kill)
            stack.callback(backend.close)
            redis.start()
            backend.start()
            for core in sorted(os.sched_getaffinity(0))[:count]:
                add_worker_on(backend, core)
            ensure_project(backend.engine.store, KEY, render_config(Question(QUESTION)))
            save_records(backend.engine.store, KEY, dict(enumerate(records)))
            encode_all(backend)
            backends[count] = backend
        ratios = []
        for _ in range(options.repeats):
            one, two = (len(records) / encode_all(backend) for backend in backends.values())
            ratios.append(two / one)
            print(f"one worker {one:.1f} records/s, two {two:.1f}: {two / one:.2f}x", flush=True)
    print(f"median: {statistics.median(ratios):.2f}x on {len(records):,} records")


if __name__ == "__main__":
    main()
