"""The last step of a round: make Label Studio's queue follow the ranking, and log its offer.

It reads only the tasks that are in play, so its time does not grow with the unread ones.
"""

from collections.abc import Iterable, Iterator, Mapping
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
from litscreen.rounds.placing import restore_rows, rows_were_deleted
from litscreen.store.database import batches
from litscreen.store.ledger import request_job
from litscreen.store.log import append, load_history
from litscreen.store.projects import update_project
from litscreen.store.rankings import ProjectRanking
from litscreen.store.tables import Project, Task, now
from litscreen.store.tasks import IS_UNREAD, first_in_queue, select_tasks, update_tasks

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
    has_new_decisions: bool,
    recheck: bool,
) -> None:
    restore_rows(engine, project, result, recheck or rows_were_deleted(engine, project, remote))
    try:
        _Queue(engine, project).follow(result, has_new_decisions)
    except LabelStudioError as error:
        if error.status != 404:
            raise
        restore_rows(engine, project, result, every=True)
        _Queue(engine, project).follow(result, has_new_decisions)
    update_project(engine.store, project, prediction_count=remote["total_predictions_number"])


class _Queue:
    def __init__(self, engine: Engine, project: Project) -> None:
        self._engine, self._store, self._key = engine, engine.store, project.key
        history = self._history = load_history(engine.store, project.key)
        in_play = ~IS_UNREAD | Task.is_labeled | (Task.overlap < history.settings.reviewers)
        self._rows = self._load(in_play | (Task.rank_score < 0))
        merged = chain(history.merged_into, history.merged_into.values())
        self._also_load(chain(history.selected, merged))

    def follow(self, result: ProjectRanking, has_new_decisions: bool) -> None:
        self._move_head(result, has_new_decisions)
        later = self._fill_front()
        rows = (row for task, row in self._rows.items() if task not in later)
        if not fit_overlaps(self._engine, self._key, self._history, rows) or later:
            request_job(self._store, self._key, "round")

    def _move_head(self, result: ProjectRanking, has_new_decisions: bool) -> None:
        history = self._history
        apart = history.merged_into.keys() | history.selected.keys()
        head = {task: self._rows[task].rank_score for task in self._head(result, apart)}
        if not head:
            return
        passed, ranked = apart | head.keys(), Task.rank_score >= 0
        front = first_in_queue(self._store, self._key, len(passed) + 1, ranked & IS_UNREAD)
        bar = next((score for task, score in front if task not in passed), 2 * order.LAST)
        [(_, lowest)] = first_in_queue(self._store, self._key, 1, ranked)
        moves = order.moves(head, bar, min(lowest, FIRST_SCORE))
        offered = tuple(
            task
            for task in head
            if task not in history.asked_first and (task in moves or not history.offered.get(task))
        )
        if offered:
            # The log comes first: a reviewer may be served a row the moment that it moves.
            entry = Offer(at=now(), tasks=offered, model=result.model_version)
            append(self._store, self._key, [entry])
        if has_new_decisions:
            # Nothing else would show that the first row was deleted, and it would never be served.
            first = next(iter(head))
            moves.setdefault(first, head[first])
        self._move(moves)

    def _fill_front(self) -> set[int]:
        """Put first what needs several readers. Returns the tasks that are left for later.

        Label Studio passes over a person's own records, so one order serves every role.
        """
        history = self._history
        if not history.selections:
            return set()
        rows = {task: row for task, row in self._rows.items() if _is_placed(row)}
        for task, row in rows.items():
            if row.rank_score < 0 and task not in history.selected and not row.is_labeled:
                self._move({task: order.LAST})
                set_overlap(self._engine, self._key, task, {"overlap": history.settings.reviewers})
        due = [
            task for task in awaited_tasks(history) if task in rows and rows[task].rank_score >= 0
        ]
        places = {task: place for place, task in enumerate(history.selected)} if due else {}
        self._move({task: order.FRONT + places[task] * order.STEP for task in due[:MOST_FRONTED]})
        return set(due[MOST_FRONTED:])

    def _move(self, scores: Mapping[int, float]) -> None:
        row_ids = {task: self._rows[task].rank_row_id for task in scores}
        # Forgotten during the requests, so that a crash makes the next round read them back.
        update_tasks(self._store, self._key, {task: {"rank_row_id": None} for task in scores})
        for task, score in scores.items():
            rank_rows.move_rank_row(self._engine.label_studio, row_ids[task], score)
        moved = {
            task: {"rank_row_id": row_ids[task], "rank_score": scores[task]} for task in scores
        }
        update_tasks(self._store, self._key, moved)

    def _head(self, result: ProjectRanking, apart: set[int]) -> Iterator[int]:
        """A record with a draft is in someone's hands, so it takes up none of the head's room."""
        history = self._history
        asked, drafted, ranked = (
            history.asked_first,
            history.with_drafts,
            result.best_first.tolist(),
        )
        has_additions = Route.ADDED in asked.values()
        in_turn = chain(
            (task for task, route in asked.items() if route is not Route.ADDED),
            (task for task in (ranked if has_additions else ()) if asked.get(task) is Route.ADDED),
            (task for task in ranked if task not in asked and task not in drafted),
        )
        room = order.head_size(len(order.active_reviewers(history, now())))
        for task in in_turn:
            if task not in apart and self._is_unread(task):
                yield task
                if task not in drafted and (room := room - 1) == 0:
                    return

    def _is_unread(self, task: int) -> bool:
        """Label Studio itself hands skipped and half-screened records to the other reviewers."""
        self._also_load([task])
        row = self._rows.get(task)
        if row is None or row.annotation_count or row.imported:
            return False
        return _is_placed(row) and row.rank_score >= 0

    def _also_load(self, tasks: Iterable[int]) -> None:
        for batch in batches([task for task in tasks if task not in self._rows]):
            self._rows |= self._load(Task.id.in_(batch))

    def _load(self, where: Any) -> dict[int, Any]:
        return {row.id: row for row in select_tasks(self._store, self._key, *_COLUMNS, where=where)}


def _is_placed(row: Any) -> bool:
    return row.rank_row_id is not None and row.rank_score is not None
