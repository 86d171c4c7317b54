"""How long Label Studio waits for the backend while 20 reviewers screen and a fine-tune runs.

    python -m benchmarks.under_load REVIEWS_FOLDER NAME NAME NAME NAME NAME [--redis]

Each review is a project in real Label Studio. A relay in front of the backend times the calls
that Label Studio makes, so the figures include the relay's own delay.
"""

import argparse
import random
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from requests import Response

from litscreen.engine import Engine
from litscreen.finetune.starting import start_fine_tune
from litscreen.projects.create import create_project
from litscreen.records.record import ImportedDecision, Record
from litscreen.store.ledger import get_job, list_jobs
from litscreen.store.rankings import load_ranking
from litscreen.store.tables import Project
from screeners.reviews import Review, load_reviews
from tests.support.backend import Backend
from tests.support.databases import Redis, running_postgres
from tests.support.label_studio import LabelStudio, User
from tests.support.proxy import Call, Proxy
from tests.support.waiting import wait_until

TIMEOUTS = {"health": 1, "setup": 3, "predict": 100, "webhook": 1}
"""Label Studio's, in seconds."""
REVIEWERS = 20
EARLIER_DECISIONS = 200
"""Imported into the first project, for the fine-tune to learn from."""


class Stopwatch(Proxy):
    def __init__(self) -> None:
        super().__init__()
        self.calls: list[tuple[str, float, bool]] = []
        self.handle = self._timed

    def _timed(self, call: Call) -> Response | None:
        started = time.perf_counter()
        reply = self.forward(call)
        self.calls.append((call.path.split("/")[-1], time.perf_counter() - started, bool(reply)))
        return reply


def make_project(engine: Engine, review: Review, decided: int) -> Project:
    records = []
    for index, document in enumerate(review.documents):
        earlier = ImportedDecision("include" if review.labels[index] else "exclude", "benchmark")
        imported = earlier if index < decided else None
        records.append(Record(index, document.title, document.abstract, imported=imported))
    project = create_project(engine, records, review.question)
    wait_until(lambda: load_ranking(engine.store, project.key).has_vectors, "vectors", 3600)
    return project


def screen(user: User, project: int, review: Review, pace: float, until: float) -> Counter[str]:
    chance, tally = random.Random(user.email), Counter[str]()
    time.sleep(chance.uniform(0, pace))
    while time.monotonic() < until:
        try:
            task = user.next_task(project)
            tally["records served without a suggestion"] += not any(
                row["result"] for row in task["predictions"]
            )
            time.sleep(chance.uniform(0.5, 1.5) * pace)
            included = review.labels[int(task["data"]["record_id"])]
            user.decide(task["id"], "Include" if included else "Exclude")
            tally["decisions"] += 1
        except AssertionError as error:
            print(error)
            tally["errors from Label Studio"] += 1
    return tally


def start_backend(
    stack: ExitStack, folder: Path, server: LabelStudio, url: str, redis: bool
) -> Backend:
    settings = {"url": url}
    if redis:
        queue = Redis(folder)
        stack.callback(queue.kill)
        queue.start()
        database = stack.enter_context(running_postgres()).new_database()
        settings |= {"redis_url": queue.url, "database_url": database}
    backend = Backend(folder / "backend", server, **settings)
    stack.callback(backend.close)
    backend.start()
    for name in ("rounds", "encoding", "training") if redis else ():
        backend.add_worker(name)
    return backend


def report(calls: list[tuple[str, float, bool]]) -> None:
    by_route = defaultdict(list)
    for route, seconds, _ in calls:
        by_route[route].append(1000 * seconds)
    print("| Route | Calls | Median, ms | 99th percentile, ms | Slowest, ms | Timeout, ms |")
    for route, timeout in TIMEOUTS.items():
        figures = [len(by_route[route]), *np.percentile(by_route[route], [50, 99, 100])]
        print(f"| /{route} | {' | '.join(f'{x:,.0f}' for x in [*figures, 1000 * timeout])} |")
    print(f"errors from the backend: {sum(not succeeded for *_, succeeded in calls)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs=5)
    parser.add_argument("--redis", action="store_true", help="RQ workers and PostgreSQL")
    parser.add_argument("--seconds", type=float, default=240)
    parser.add_argument("--reading-seconds", type=float, default=10, help="Mean, for a record")
    options = parser.parse_args()
    reviews = load_reviews(options.folder, options.names)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        server, stopwatch = LabelStudio(folder / "label-studio"), stack.enter_context(Stopwatch())
        stack.callback(server.kill)
        server.start()
        backend = start_backend(stack, folder, server, stopwatch.url, options.redis)
        stopwatch.target, engine = backend.url, backend.engine
        projects = [
            make_project(engine, review, EARLIER_DECISIONS if review is reviews[0] else 0)
            for review in reviews
        ]
        users = [server.new_reviewer() for _ in range(REVIEWERS)]
        training = start_fine_tune(engine, projects[0], {"epochs": 1000})
        wait_until(lambda: get_job(engine.store, training).done, "the fine-tune to begin", 900)

        stopwatch.calls.clear()
        before, until = list_jobs(engine.store), time.monotonic() + options.seconds
        with ThreadPoolExecutor(REVIEWERS) as pool:
            work = [
                pool.submit(
                    screen, user, projects[n % 5].id, reviews[n % 5], options.reading_seconds, until
                )
                for n, user in enumerate(users)
            ]
        assert get_job(engine.store, training).state == "running", "The fine-tune ended early"
        after = list_jobs(engine.store)
    report(stopwatch.calls)
    tally = Counter({"errors from Label Studio": 0})
    for done in work:
        tally.update(done.result())
    tally["rounds"] = sum(job.runs for job in after) - sum(job.runs for job in before)
    tally["failed jobs"] = sum(job.failures for job in after)
    for name, count in tally.items():
        print(f"{name}: {count}")


if __name__ == "__main__":
    main()
