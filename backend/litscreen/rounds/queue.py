"""The last step of a round: make Label Studio's queue follow the ranking, and log its offer."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from litscreen.engine import Engine
from litscreen.labelstudio import rank_rows
from litscreen.labelstudio.client import Json, LabelStudioError
from litscreen.labelstudio.rank_rows import FIRST_SCORE
from litscreen.review.decisions import awaited_tasks
from litscreen.review.log import Offer, Route
from litscreen.rounds import order
from litscreen.rounds.overlap import fit_overlaps, set_overlap
from litscreen.store.ledger import request_job
from litscreen.store.log import append, load_history
from litscreen.store.projects import update_project
from litscreen.store.rankings import ProjectRanking
from litscreen.store.tables import Project, Task, now
from litscreen.store.tasks import select_tasks, update_tasks

MOST_FRONTED = 40
"""In one round, so that a large selection holds up no re-ranking."""
_COLUMNS = (
    Task.id,
    Task.imported,
    Task.annotation_count,
    Task.finished_by,
    Task.overlap,
    Task.is_labeled,
    Task.rank_row_id,
    Task.rank_score,
)


def push(
    engine: Engine,
    project: Project,
    result: ProjectRanking,
    remote: Json,
    new_decisions: int,
    recheck: bool,
) -> None:
    queue, predictions = _Queue(engine, project), remote["total_predictions_number"]
    some_were_deleted = predictions < max(project.prediction_count, len(queue.rows))
    if recheck or some_were_deleted or any(row.rank_row_id is None for row in queue.rows):
        queue.restore_rows(result)
    try:
        queue.move_head(result, new_decisions)
        later = queue.fill_front()
    except LabelStudioError as error:
        if error.status != 404:
            raise
        queue.restore_rows(result)
        queue.move_head(result, new_decisions)
        later = queue.fill_front()
    fit_overlaps(engine, project.key, queue.history, (r for r in queue.rows if r.id not in later))
    if later:
        request_job(engine.store, project.key, "round")
    update_project(engine.store, project, prediction_count=predictions)


class _Queue:
    def __init__(self, engine: Engine, project: Project) -> None:
        self._engine, self._project = engine, project
        self.history = load_history(engine.store, project.key)
        self.rows = self._load()

    def restore_rows(self, result: ProjectRanking) -> None:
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
                for row in self.rows
                if (rank_row := found.get(row.id))
                and (rank_row.id, rank_row.score) != (row.rank_row_id, row.rank_score)
            }
        )
        self.rows = self._load()

    def move_head(self, result: ProjectRanking, new_decisions: int) -> None:
        history = self.history
        placed = [row for row in self._placed() if row.rank_score >= 0]
        # Label Studio itself hands skipped and half-screened records to the other reviewers.
        unread = {row.id: row for row in placed if not row.annotation_count and not row.imported}
        apart = history.merged_into.keys() | history.selected.keys()
        unread = {task: row for task, row in unread.items() if task not in apart}
        head = list(self._head(result, unread, new_decisions))
        lowest = min([FIRST_SCORE, *(row.rank_score for row in placed)])
        moves = order.moves({row.id: row.rank_score for row in unread.values()}, head, lowest)
        offered = tuple(
            task
            for task in head
            if task not in history.asked_first and (task in moves or not history.offered.get(task))
        )
        if offered:
            # The log comes first: a reviewer may be served a row the moment that it moves.
            entry = Offer(at=now(), tasks=offered, model=result.model_version)
            append(self._engine.store, self._project.key, [entry])
        if head and new_decisions:
            # Nothing else would show that the first row was deleted, and it would never be served.
            moves.setdefault(head[0], unread[head[0]].rank_score)
        for task, score in moves.items():
            self._move(unread[task], score)

    def fill_front(self) -> set[int]:
        """Put first what needs several readers. Returns the tasks that are left for later.

        Label Studio passes over a person's own records, so one order serves every role.
        """
        history = self.history
        rows = {row.id: row for row in self._placed()} if history.selections else {}
        for row in rows.values():
            if row.rank_score < 0 and row.id not in history.selected and not row.is_labeled:
                self._move(row, order.LAST)
                changes = {"overlap": history.settings.reviewers}
                set_overlap(self._engine, self._project.key, row.id, changes)
        due = [
            task for task in awaited_tasks(history) if task in rows and rows[task].rank_score >= 0
        ]
        places = {task: place for place, task in enumerate(history.selected)} if due else {}
        for task in due[:MOST_FRONTED]:
            self._move(rows[task], order.FRONT + places[task] * order.STEP)
        return set(due[MOST_FRONTED:])

    def _move(self, row: Any, score: float) -> None:
        # Forgotten during the request, so that a crash makes the next round read it back.
        self._update({row.id: {"rank_row_id": None}})
        rank_rows.move_rank_row(self._engine.label_studio, row.rank_row_id, score)
        self._update({row.id: {"rank_row_id": row.rank_row_id, "rank_score": score}})

    def _placed(self) -> list[Any]:
        return [row for row in self.rows if None not in (row.rank_row_id, row.rank_score)]

    def _head(
        self, result: ProjectRanking, unread: dict[int, Any], new_decisions: int
    ) -> Iterator[int]:
        """A record with a draft is in someone's hands, so it takes up none of the head's room."""
        asked, drafted = self.history.asked_first, self.history.with_drafts
        ranked = result.best_first.tolist()
        in_turn = chain(
            (task for task, route in asked.items() if route is not Route.ADDED),
            (task for task in (ranked if asked else ()) if asked.get(task) is Route.ADDED),
            (task for task in ranked if task not in asked and task not in drafted),
        )
        room = order.head_size(len(order.active_reviewers(self.history, now())), new_decisions)
        for task in filter(unread.__contains__, in_turn):
            yield task
            if task not in drafted and (room := room - 1) == 0:
                return

    def _load(self) -> Sequence[Any]:
        return select_tasks(self._engine.store, self._project.key, *_COLUMNS)

    def _update(self, changes: dict[int, dict[str, Any]]) -> None:
        update_tasks(self._engine.store, self._project.key, changes)
