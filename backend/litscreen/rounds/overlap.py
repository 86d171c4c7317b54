"""Label Studio counts annotations, and the log counts people's votes. Make the first follow."""

from collections.abc import Iterable
from typing import Any

from litscreen.engine import Engine
from litscreen.labelstudio.client import Json, unless_deleted
from litscreen.review.decisions import current_decision
from litscreen.review.history import History
from litscreen.store.tasks import update_tasks

MOST_FITTED = 100
"""In one round. Each takes a request, and other reviews are waiting."""


def fit_overlaps(engine: Engine, key: str, history: History, rows: Iterable[Any]) -> bool:
    """A task is to be served for just as long as it needs a vote. False if some are left."""
    reviewers, room = history.settings.reviewers, MOST_FITTED
    for row in rows:
        trail = history.trail(row.id)
        readers = max(reviewers, trail.readers)
        is_touched = row.annotation_count or row.is_labeled or row.overlap < readers
        is_touched = is_touched or trail.is_copy or trail.carried
        if is_touched and (changes := _changes(history, row, readers)):
            if (room := room - 1) < 0:
                return False
            set_overlap(engine, key, row.id, changes)
    return True


def set_overlap(engine: Engine, key: str, task: int, changes: Json) -> None:
    with unless_deleted():
        engine.label_studio.patch(f"/api/tasks/{task}/", changes)
        update_tasks(engine.store, key, {task: changes})


def _changes(history: History, row: Any, reviewers: int) -> Json | None:
    trail = history.trail(row.id)
    imported = row.imported if row.annotation_count else None
    if not current_decision(trail, reviewers, imported).needs_a_vote:
        if row.is_labeled and row.overlap <= reviewers:
            return None
        return {"overlap": max(min(row.finished_by, reviewers), 1), "is_labeled": True}
    in_doubt = sum(last.choice is None for last in trail.latest.values())
    overlap = row.finished_by + reviewers - trail.people - in_doubt
    if in_doubt or (row.overlap >= overlap and not row.is_labeled):
        return None
    return {"overlap": max(overlap, row.overlap), "is_labeled": False}
