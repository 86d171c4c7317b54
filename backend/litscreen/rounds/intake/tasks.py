"""Read a project's tasks from Label Studio's API."""

from datetime import datetime

from litscreen.engine import Engine
from litscreen.labelstudio.annotations import ANNOTATION_FIELDS
from litscreen.labelstudio.client import Json
from litscreen.labelstudio.tasks import record_of
from litscreen.rounds.intake.records import new_records, remove_tasks
from litscreen.rounds.intake.votes import take_votes
from litscreen.rounds.state import interface_of
from litscreen.store.log import append, load_history
from litscreen.store.tables import Project, Task
from litscreen.store.tasks import count_tasks, save_records, select_tasks, update_tasks
from litscreen.store.webhooks import forget_heard, list_heard

TASK_FIELDS = f"data,meta,overlap,is_labeled,{ANNOTATION_FIELDS}"
_COPIED = (Task.added_at, Task.annotation_count, Task.finished_by, Task.overlap, Task.is_labeled)


def take_tasks(engine: Engine, project: Project, remote: Json, since: datetime | None) -> None:
    """Those that changed after `since`, or all."""
    heard = list_heard(engine.store, project.key)
    changed = _read_tasks(engine, project, since)
    if since and _misses_something(engine, project, remote, len(changed)):
        since = None
        _read_tasks(engine, project, since)
    # A task that was deleted a moment ago is not among the changed. Its votes wait for that.
    unread = {row.annotation_id for row in heard if row.annotation and row.task_id not in changed}
    forget_heard(
        engine.store, [row for row in heard if not since or row.annotation_id not in unread]
    )


def _misses_something(engine: Engine, project: Project, remote: Json, changed: int) -> bool:
    """Deleted tasks leave no changed task behind, so only the totals show them."""
    task_count, annotation_count = count_tasks(engine.store, project.key)
    if task_count != remote["task_number"]:
        return True
    # While people screen, this total is out of date before it can be compared.
    total = remote["total_annotations_number"] + remote["skipped_annotations_number"]
    return not changed and annotation_count != total


def _read_tasks(engine: Engine, project: Project, since: datetime | None) -> set[int]:
    """Returns their ids."""
    store, key = engine.store, project.key
    read: dict[int, Json] = {}
    columns: dict[int, Json] = {}
    for page in filter(None, engine.label_studio.task_pages(project.id, TASK_FIELDS, since)):
        columns |= _take_records(engine, project, page)
        read |= {task["id"]: {**task, "data": None, "meta": None} for task in page}
    known = select_tasks(store, key, Task.id) if since is None else ()
    gone = [task for (task,) in known if task not in read]
    take_votes(engine, project, read | {task: {"annotations": []} for task in gone})
    # Only now, since the votes are placed in the queue as it was before them.
    update_tasks(store, key, columns)
    remove_tasks(store, key, gone)
    return set(read)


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
    save_records(store, key, records)
    append(store, key, list(new_records(load_history(store, key), records, added_at)))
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
