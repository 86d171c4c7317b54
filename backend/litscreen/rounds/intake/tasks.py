"""Read a project's tasks from Label Studio's API."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from litscreen.engine import Engine
from litscreen.labelstudio.annotations import ANNOTATION_FIELDS
from litscreen.labelstudio.changes import USUAL_MOST, Changes
from litscreen.labelstudio.client import Json, id_filter, task_filter
from litscreen.labelstudio.tasks import record_of
from litscreen.rounds.intake.records import remove_tasks, take_records, with_later_sightings
from litscreen.rounds.intake.votes import take_votes
from litscreen.rounds.state import interface_of
from litscreen.store.database import batches
from litscreen.store.tables import Project, Task
from litscreen.store.tasks import (
    count_annotations,
    count_tasks,
    list_task_ids,
    select_tasks,
    update_tasks,
)
from litscreen.store.webhooks import forget_heard, list_heard

TASK_FIELDS = f"data,meta,overlap,is_labeled,{ANNOTATION_FIELDS}"
LISTED_TOGETHER = 200
"""Ids in one address, well under what a proxy takes."""
_COPIED = (Task.added_at, Task.annotation_count, Task.finished_by, Task.overlap, Task.is_labeled)


def take_tasks(engine: Engine, project: Project, remote: Json, changes: Changes) -> None:
    store, key = engine.store, project.key
    heard = list_heard(store, key)
    pages = changes.pages(project.id, TASK_FIELDS)
    touched = _take(
        engine, project, pages, () if changes.last else list_task_ids(engine.store, project.key)
    )
    if changes.last:
        # A deleted task is not among the changed.
        told_of = sorted({row.task_id for row in heard if row.task_id} - touched)
        for tasks in batches(told_of, LISTED_TOGETHER):
            known = list_task_ids(engine.store, project.key, Task.id.in_(tasks))
            touched |= _reread(engine, project, known, id_filter("in_list", tasks))
        if count_tasks(store, key) != remote["task_number"]:
            _follow_task_total(engine, project)
        else:
            _follow_annotation_total(engine, project, remote, is_quiet=not touched)
    forget_heard(store, heard)


def _follow_task_total(engine: Engine, project: Project) -> None:
    """It shows a deletion whose webhook was lost, and an import that was slow to commit."""
    known = list_task_ids(engine.store, project.key)
    last = known[-1] if known else 0
    _reread(engine, project, (), id_filter("greater", last))
    found = engine.label_studio.count_tasks(project.id, id_filter("less_or_equal", last))
    _even_out(engine, project, known, 0, found)


def _follow_annotation_total(
    engine: Engine, project: Project, remote: Json, is_quiet: bool
) -> None:
    """It shows what was made in bulk, which leaves no stamp on a task."""
    total = remote["total_annotations_number"] + remote["skipped_annotations_number"]
    stored = count_annotations(engine.store, project.key)
    if stored < total:
        _reread(engine, project, (), task_filter("total_annotations", "greater", "Number", 0))
        stored = count_annotations(engine.store, project.key)
    # While people screen, the total is out of date before it can be compared.
    if stored != total and is_quiet:
        _reread(engine, project, list_task_ids(engine.store, project.key))


def _even_out(engine: Engine, project: Project, known: list[int], after: int, found: int) -> None:
    """Label Studio has `found` tasks from `after` to the last of `known`. Halving that stretch
    finds one deleted task among 100,000 in ten requests."""
    if found == len(known):
        return

    def up_to(last: int) -> tuple[Json, Json]:
        return id_filter("greater", after), id_filter("less_or_equal", last)

    if len(known) <= USUAL_MOST * abs(found - len(known)):
        _reread(engine, project, known, *up_to(known[-1]))
        return
    first, second = known[: len(known) // 2], known[len(known) // 2 :]
    in_first = engine.label_studio.count_tasks(project.id, *up_to(first[-1]))
    _even_out(engine, project, first, after, in_first)
    _even_out(engine, project, second, first[-1], found - in_first)


def _reread(engine: Engine, project: Project, known: Sequence[int], *only: Json) -> set[int]:
    pages = engine.label_studio.task_pages(project.id, TASK_FIELDS, *only)
    return _take(engine, project, pages, known)


def _take(
    engine: Engine, project: Project, pages: Iterable[list[Json]], expected: Sequence[int]
) -> set[int]:
    """An expected task that is on no page has been deleted. Returns the ids of both kinds."""
    read: dict[int, Json] = {}
    columns: dict[int, Json] = {}
    for page in filter(None, pages):
        columns |= _take_records(engine, project, page)
        read |= {task["id"]: {**task, "data": None, "meta": None} for task in page}
    gone = [task for task in expected if task not in read]
    take_votes(engine, project, read | {task: {"annotations": []} for task in gone})
    # Only now, since the votes are placed in the queue as it was before them.
    update_tasks(engine.store, project.key, columns)
    remove_tasks(engine.store, project.key, gone)
    return {*read, *gone}


def _take_records(engine: Engine, project: Project, page: list[Json]) -> dict[int, Json]:
    """Returns the columns of `Task` that have changed."""
    store, key, interface = engine.store, project.key, interface_of(project)
    columns = {task["id"]: _columns(task) for task in page}
    added_at = {task: found["added_at"] for task, found in columns.items()}
    rows = select_tasks(store, key, Task.id, *_COPIED, where=Task.id.in_(columns))
    # On SQLite, Label Studio gives a deleted task's id to the next one.
    reused = [row.id for row in rows if row.added_at not in (None, added_at[row.id])]
    remove_tasks(store, key, reused)
    records = {task["id"]: record_of(task, interface) for task in page}
    take_records(store, key, with_later_sightings(store, key, records), added_at)
    stored = {row.id: tuple(row)[1:] for row in rows if row.id not in reused}
    return {task: new for task, new in columns.items() if tuple(new.values()) != stored.get(task)}


def _columns(task: Json) -> Json:
    annotations = task["annotations"]
    return {
        "added_at": datetime.fromisoformat(task["created_at"]),
        "annotation_count": len(annotations),
        "finished_by": len({a["completed_by"] for a in annotations if not a["was_cancelled"]}),
        "overlap": task["overlap"],
        "is_labeled": task["is_labeled"],
    }
