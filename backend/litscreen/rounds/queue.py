"""Make Label Studio's queue follow the ranking, and log which records it offered."""

from collections.abc import Sequence
from datetime import timedelta
from itertools import chain, islice
from typing import Any

from litscreen.engine import Engine
from litscreen.labelstudio import rank_rows
from litscreen.labelstudio.client import Json, LabelStudioError
from litscreen.labelstudio.rank_rows import FIRST_SCORE
from litscreen.records.record import Choice
from litscreen.rounds import order
from litscreen.store.projects import update_project
from litscreen.store.rankings import ProjectRanking, last_round, log_round
from litscreen.store.tables import Project, Task, now
from litscreen.store.tasks import select_tasks, update_tasks
from litscreen.store.votes import VotesByTask

ACTIVE_FOR = timedelta(minutes=15)
_COLUMNS = (
    Task.id,
    Task.imported,
    Task.annotation_count,
    Task.rank_row_id,
    Task.rank_score,
    Task.offered,
    Task.drawn,
    Task.priority,
)


class Queue:
    """One round's view of a connected project's queue."""

    def __init__(self, engine: Engine, project: Project, votes: VotesByTask) -> None:
        self._engine, self._project = engine, project
        self._rows = self._load()
        self._decided = {
            task for task, cast in votes.items() if any(v.choice is not Choice.SKIP for v in cast)
        }
        self._new = {row.id for row in self._rows if row.id in self._decided and row.drawn is None}
        recent = now() - ACTIVE_FOR
        active = {
            vote.reviewer for cast in votes.values() for vote in cast if vote.updated_at > recent
        }
        self._reviewers = len(active)

    def note_draws(self, last: ProjectRanking | None) -> None:
        """Settle, for each newly decided record, whether the ranking drew it."""
        if self._project.history_lost and not self._decided:
            # Nothing rests on the lost log if nobody had decided anything.
            update_project(self._engine.store, self._project, history_lost=False)
        waiting = [row for row in self._rows if row.id in self._new or self._is_unread(row)]
        ranked = sorted(
            (row for row in waiting if row.rank_score is not None), key=lambda row: row.rank_score
        )
        passed_over = order.head_size(self._reviewers, 0)
        in_turn = order.drawn_from([row.id for row in ranked], self._new, passed_over)
        changes: dict[int, dict[str, Any]] = {}
        for row in self._rows:
            if row.id in self._new:
                drawn = (row.offered or row.id in in_turn) and row.priority is None
                probability = last.probability(row.id) if last else None
                changes[row.id] = {
                    "drawn": drawn and not row.imported,
                    "probability_when_drawn": probability,
                }
            elif row.drawn is not None and row.id not in self._decided:
                changes[row.id] = {"drawn": None, "probability_when_drawn": None}
        self._update(changes)

    def push(self, result: ProjectRanking, remote: Json, recheck: bool) -> None:
        predictions = remote["total_predictions_number"]
        some_were_deleted = predictions < max(self._project.prediction_count, len(self._rows))
        if recheck or some_were_deleted or any(row.rank_row_id is None for row in self._rows):
            self._restore_rows(result)
        try:
            self._move_head(result)
        except LabelStudioError as error:
            if error.status != 404:
                raise
            self._restore_rows(result)
            self._move_head(result)
        update_project(self._engine.store, self._project, prediction_count=predictions)

    def _restore_rows(self, result: ProjectRanking) -> None:
        """Read the rank rows back, and add those that are missing."""
        client, project = self._engine.label_studio, self._project
        found = rank_rows.list_rank_rows(client, project.id)
        count = len(result.task_ids)
        unplaced = {
            task: FIRST_SCORE + (1 - FIRST_SCORE) * place / count
            for place, task in enumerate(result.best_first.tolist())
            if task not in found or found[task].score is None
        }
        for task in unplaced.keys() & found.keys():
            rank_rows.move_rank_row(client, found[task].id, unplaced[task])
        if missing := {task: score for task, score in unplaced.items() if task not in found}:
            rank_rows.add_rank_rows(client, project.id, missing, count)
        if unplaced:
            found = rank_rows.list_rank_rows(client, project.id)
        self._update(
            {
                row.id: {"rank_row_id": rank_row.id, "rank_score": rank_row.score}
                for row in self._rows
                if (rank_row := found.get(row.id))
                and (rank_row.id, rank_row.score) != (row.rank_row_id, row.rank_score)
            }
        )
        self._rows = self._load()

    def _move_head(self, result: ProjectRanking) -> None:
        placed = [row for row in self._rows if None not in (row.rank_row_id, row.rank_score)]
        unread = {row.id: row for row in placed if self._is_unread(row)}
        asked_for = sorted(
            (row.priority, row.id) for row in unread.values() if row.priority is not None
        )
        ranked = (
            task
            for task in result.best_first.tolist()
            if task in unread and unread[task].priority is None
        )
        size = order.head_size(self._reviewers, len(self._new))
        head = list(islice(chain((task for _, task in asked_for), ranked), size))
        store, key = self._engine.store, self._project.key
        # The log comes first: a reviewer may be served a row the moment that it moves.
        last = last_round(store, key)
        if last is None or (last.model_version, last.head) != (result.model_version, head):
            log_round(store, key, result.model_version, head)
        fresh = (unread[task] for task in head if not unread[task].offered)
        self._update({row.id: {"offered": True} for row in fresh if row.priority is None})
        lowest = min([FIRST_SCORE, *(row.rank_score for row in placed)])
        moves = order.moves({row.id: row.rank_score for row in unread.values()}, head, lowest)
        if head and self._new:
            # Nothing else would show that the first row was deleted, and it would never be served.
            moves.setdefault(head[0], unread[head[0]].rank_score)
        for task, score in moves.items():
            # Forgotten during the request, so that a crash makes the next round read it back.
            self._update({task: {"rank_row_id": None}})
            rank_rows.move_rank_row(self._engine.label_studio, unread[task].rank_row_id, score)
            self._update({task: {"rank_row_id": unread[task].rank_row_id, "rank_score": score}})

    def _is_unread(self, row: Any) -> bool:
        """Label Studio itself hands skipped and half-screened records to the other reviewers."""
        return not row.annotation_count and not row.imported

    def _load(self) -> Sequence[Any]:
        return select_tasks(self._engine.store, self._project.key, *_COLUMNS)

    def _update(self, changes: dict[int, dict[str, Any]]) -> None:
        update_tasks(self._engine.store, self._project.key, changes)
