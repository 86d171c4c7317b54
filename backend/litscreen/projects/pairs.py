"""Two tasks that may be one publication. Merging deletes neither, so it can be undone."""

import threading
from dataclasses import dataclass

from litscreen.engine import Engine
from litscreen.records.duplicates import look_alikes
from litscreen.records.record import Choice, Record
from litscreen.review.decisions import Decision, decision_of
from litscreen.review.history import History
from litscreen.review.log import Pairing, PairVerdict
from litscreen.review.trail import INCLUDES
from litscreen.store.lease import exclusively
from litscreen.store.ledger import request_job
from litscreen.store.log import append, load_history
from litscreen.store.tables import Project, now
from litscreen.store.tasks import imported_choices, load_records
from screeners.errors import ScreeningError

_one_at_a_time = threading.Lock()
_alike: dict[str, tuple[str, list["Pair"]]] = {}
"""By project, the revision of its records and their look-alikes."""


@dataclass(frozen=True)
class Pair:
    first: int
    second: int
    reason: str


def doubtful_pairs(engine: Engine, project: Project) -> list[Pair]:
    """Those that nobody has merged, kept apart or marked as duplicates while screening."""
    history = load_history(engine.store, project.key)
    imported = imported_choices(engine.store, project.key)
    pairs: dict[frozenset[int], Pair] = {}
    for pair in _look_alikes(engine, project):
        tasks = history.kept_for(pair.first), history.kept_for(pair.second)
        is_decided = not history.pairings.keys().isdisjoint(
            map(frozenset, [tasks, (pair.first, pair.second)])
        )
        decisions = (decision_of(history, task, imported.get(task)) for task in tasks)
        if tasks[0] != tasks[1] and not is_decided and Decision.DUPLICATE not in decisions:
            pairs.setdefault(frozenset(tasks), Pair(*tasks, pair.reason))
    return list(pairs.values())


def decide_pair(
    engine: Engine, project: Project, first: int, second: int, verdict: PairVerdict, by: str
) -> str:
    store, key = engine.store, project.key
    with exclusively(store, key, "pairing"):
        history, records = load_history(store, key), load_records(store, key, [first, second])
        if len(records) != 2:
            raise ScreeningError("These are not two records of this review. One may be deleted.")
        earlier = history.pairings.get(frozenset(records))
        if verdict is not (earlier.verdict if earlier else PairVerdict.OPEN):
            if verdict is not PairVerdict.OPEN and (
                earlier or history.merged_into.keys() & records
            ):
                raise ScreeningError("Someone has just decided on these. Undo that first.")
            append(store, key, [pairing_of(history, records, verdict, by)])
    request_job(store, key, "round")
    return {
        PairVerdict.MERGED: "Merged. Votes on either record count for both. An include is not "
        "lost by that: it stands, or becomes a conflict.",
        PairVerdict.APART: "Both are kept.",
        PairVerdict.OPEN: "Undone. They are a doubtful pair again, each with its own votes.",
    }[verdict]


def pairing_of(
    history: History, records: dict[int, Record], verdict: PairVerdict, by: str
) -> Pairing:
    def is_included(task: int) -> bool:
        imported = records[task].imported
        return bool(decision_of(history, task, imported.choice if imported else None).label)

    copy, kept = sorted(records, key=lambda task: _claim(history, task, records[task]))
    at_stake = verdict is PairVerdict.MERGED and is_included(copy) and not is_included(kept)
    return Pairing(
        at=now(), task=copy, other=kept, verdict=verdict, by=by, copy_was_included=at_stake
    )


def _claim(history: History, task: int, record: Record) -> tuple[object, ...]:
    """To be the one that is kept. It must not tell which way anyone voted."""
    trail, imported = history.trail(task), record.imported.choice if record.imported else None
    choices = [vote.choice for vote in trail.standing] or [imported]
    return (
        Choice.DUPLICATE not in choices,
        len(trail.standing),
        -trail.reached_at.timestamp() if trail.standing and trail.reached_at else 0,
        imported in INCLUDES,
        bool(imported),
        len(record.abstract),
        -task,
    )


def _look_alikes(engine: Engine, project: Project) -> list[Pair]:
    with _one_at_a_time:
        revision, pairs = _alike.get(project.key, (None, []))
        if revision != project.pool_revision:
            records = load_records(engine.store, project.key)
            tasks, found = list(records), look_alikes(list(records.values()))
            pairs = [Pair(tasks[first], tasks[second], reason) for first, second, reason in found]
            _alike[project.key] = project.pool_revision, pairs
        return pairs
