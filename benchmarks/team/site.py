"""One version of litscreen beside Label Studio, watched from outside so that any version will do.

It reads /proc, so it needs Linux.
"""

import json
import os
import re
import sqlite3
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.ranking.harness import encode
from benchmarks.ranking.speed import QUESTION, mixed_pool
from screeners import load_screener
from screeners.interface import Document
from tests.support.backend import Backend
from tests.support.label_studio import LabelStudio, User
from tests.support.waiting import wait_until

LARGEST = 110_000


@cache
def pool() -> list[tuple[Document, bool]]:
    """Real records from all the reviews, each title once."""
    drawn = zip(*mixed_pool(LARGEST), strict=True)
    return list({document.title.lower(): (document, label) for document, label in drawn}.values())


@dataclass
class Review:
    id: int
    key: str
    in_hand: dict[str, Any] = field(default_factory=dict)
    """By reviewer, the task that they have open."""
    decided_at: dict[int, float] = field(default_factory=dict)
    """By task. Label Studio may hand one to two people who ask at the same moment."""


class Site:
    def __init__(self, label_studio: LabelStudio, backend: Backend) -> None:
        self.label_studio, self.backend, self.admin = label_studio, backend, label_studio.admin

    def search(self, size: int, decided: int = 0, start: int = 0, name: str = "search") -> Path:
        """An export in which the first records have a decision from another tool."""
        path = self.backend.folder / f"{name}-{start}-{size}-{decided}.jsonl"
        with path.open("w", encoding="utf-8") as file:
            for place, (document, label) in enumerate(pool()[start:][:size]):
                row = {"id": start + place, "title": document.title, "abstract": document.abstract}
                print(
                    json.dumps(row | ({"included": +label} if place < decided else {})), file=file
                )
            if name != "search":
                print(json.dumps({"id": name, "title": f"Found only by {name}"}), file=file)
        return path

    def create(self, file: Path, *options: str) -> Review:
        project = self.backend.create(*options, file=file, question=QUESTION.text)
        return Review(project, self.ask("SELECT key FROM projects WHERE id = ?", project)[0][0])

    def ready(self, review: Review) -> Review:
        """With vectors from the benchmarks' cache, in place of many minutes of encoding."""
        wait_until(lambda: self.ask("SELECT encoder FROM vectors LIMIT 1"), "the encoder")
        [(encoder,)] = self.ask("SELECT encoder FROM vectors LIMIT 1")
        tasks = self.ask(
            "SELECT content_hash, json_extract(provenance, '$.id') FROM tasks "
            "JOIN task_texts USING (project_key, id) WHERE project_key = ?",
            review.key,
        )
        vectors = encode(load_screener().encoder, [pool()[int(place)][0] for _, place in tasks])
        rows = [(encoder, t[0], v.tobytes()) for t, v in zip(tasks, vectors, strict=True)]
        with self._store() as store, store:
            store.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?, ?)", rows)
        has_vectors = "SELECT 1 FROM rankings WHERE project_key = ? AND has_vectors"
        wait_until(lambda: self.ask(has_vectors, review.key), "a ranking by vectors", 900)
        self.settle()
        return review

    def settle(self) -> None:
        time.sleep(1.2)
        busy = "SELECT 1 FROM jobs WHERE requested > answered"
        wait_until(lambda: not self.ask(busy), "the jobs to end", 900, interval=0.1)

    def decide(self, review: Review, user: User) -> None:
        """As the browser does, with the next task asked for at once."""
        task = review.in_hand.get(user.email) or user.next_task(review.id)
        _, label = pool()[int(task["data"]["record_id"])]
        user.decide(task["id"], "Include" if label else "Exclude")
        review.decided_at.setdefault(task["id"], time.perf_counter())
        review.in_hand[user.email] = user.next_task(review.id)

    def learnt(self, review: Review) -> tuple[int, int]:
        """The decisions in the stored ranking, and the rounds that have ended."""
        [(version, runs)] = self.ask(
            "SELECT model_version, runs FROM rankings JOIN jobs USING (project_key) "
            "WHERE project_key = ? AND kind = 'round'",
            review.key,
        )
        return int(re.findall(r"(\d+)-decisions", version)[0]), runs

    def delays(self, review: Review, *people: Callable[[], object]) -> list[float]:
        """For each decision that `people` make side by side, the seconds until the end of the
        first round that learnt from it."""
        review.decided_at.clear()
        before, runs = self.learnt(review)
        ordered: list[float] = []
        with ThreadPoolExecutor(len(people)) as threads:
            work = [threads.submit(person) for person in people]

            def is_ordered() -> bool:
                nonlocal runs
                learnt, ended = self.learnt(review)
                if ended > runs:
                    ordered.extend([time.perf_counter()] * (learnt - before - len(ordered)))
                runs = ended
                return all(w.done() for w in work) and len(ordered) >= len(review.decided_at)

            wait_until(is_ordered, "the last round", timeout=300, interval=0.03)
        for each in work:
            each.result()
        return [b - a for a, b in zip(sorted(review.decided_at.values()), ordered, strict=True)]

    def cpu_seconds(self) -> tuple[float, float]:
        """Of the process that runs rounds, and of `serve` with all its children."""
        serve = self.backend.process.pid
        listed = Path(f"/proc/{serve}/task").glob("*/children")
        children = [int(child) for file in listed for child in file.read_text().split()]
        [rounds] = [c for c in children if b"rounds" in Path(f"/proc/{c}/cmdline").read_bytes()]
        return _cpu_seconds(rounds), sum(map(_cpu_seconds, [serve, *children]))

    def requests(self) -> int:
        """All that Label Studio's API has answered."""
        return len(re.findall(r'"(?:GET|POST|PATCH|DELETE) /api/', self.label_studio.output()))

    def ask(self, query: str, *values: object) -> list[Any]:
        with self._store() as store:
            return store.execute(query, values).fetchall()

    def _store(self) -> closing[sqlite3.Connection]:
        return closing(sqlite3.connect(self.backend.data_dir / "litscreen.sqlite", timeout=60))


def _cpu_seconds(process: int) -> float:
    ticks = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[11:15]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


@contextmanager
def running_site(checkout: Path) -> Iterator[Site]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        label_studio = LabelStudio(folder / "label-studio")
        # Only decisions start rounds then, and no timer.
        backend = Backend(folder / "backend", label_studio, reconcile_seconds=36_000)
        backend.environment["PYTHONPATH"] = f"{checkout}/backend:{checkout}/models"
        for service in (label_studio, backend):
            stack.callback(service.kill)
            service.start()
        yield Site(label_studio, backend)
