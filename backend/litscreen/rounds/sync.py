"""Bring the store up to date with Label Studio, which holds the truth."""

import logging
from datetime import datetime, timedelta

from litscreen.engine import Engine
from litscreen.labelstudio.annotations import ANNOTATION_FIELDS, read_vote
from litscreen.labelstudio.client import Json, LabelStudioError, project_key
from litscreen.labelstudio.config import find_question
from litscreen.labelstudio.interface import Interface, read_interface
from litscreen.labelstudio.tasks import fit_overlap, record_of
from litscreen.rounds.connection import check_connection
from litscreen.store import Store, projects, tasks, votes
from litscreen.store.rankings import model_versions
from litscreen.store.tables import Project, Task

logger = logging.getLogger(__name__)
TASK_FIELDS = f"id,data,meta,overlap,{ANNOTATION_FIELDS}"
NEVER_QUEUED = {"rank_row_id": None, "offered": False, "drawn": None, "priority": None}
LOOK_BACK = timedelta(seconds=5)
"""A change is stamped a moment before it is committed, so each reading goes back this far."""


def sync_project(
    engine: Engine, project: Project, full: bool = False, recheck: bool = False
) -> Json | None:
    """Returns Label Studio's view of the project, or None if it no longer uses litscreen.

    `recheck` goes over the backend and its webhook; `full` also reads the unchanged tasks.
    The caller holds the project's round lease.
    """
    remote = _fetch(engine, project)
    if remote is None:
        return None
    check_connection(
        engine, project, remote, full or recheck or project.gone or not project.read_until
    )
    if project.gone:
        return None
    interface = read_interface(remote["label_config"], project.extra_params)
    fields = (interface.title_field, interface.abstract_field)
    read_with = ascii(
        (interface.decision.name, interface.choices, fields, project.settings.reviewers)
    )
    full = full or read_with != project.read_with
    projects.change_question(
        engine.store, project, find_question(remote["label_config"], project.extra_params)
    )
    since = None if full or not project.read_until else project.read_until - LOOK_BACK
    changed = _read_tasks(engine, project, interface, since)
    if since and _misses_something(engine, project, remote, changed):
        _read_tasks(engine, project, interface, None)
    projects.update_project(
        engine.store,
        project,
        title=remote["title"] or "",
        label_config=remote["label_config"],
        read_with=read_with,
        read_until=remote["read_at"],
    )
    return remote


def _fetch(engine: Engine, project: Project) -> Json | None:
    try:
        remote = engine.label_studio.project(project.id)
    except LabelStudioError as error:
        if error.status != 404:
            raise
        remote = None
    if remote is None or project_key(remote) != project.key:
        logger.warning("Project %s is not in %s.", project.id, engine.config.label_studio_url)
        projects.update_project(engine.store, project, gone=True)
        return None
    return remote


def _misses_something(engine: Engine, project: Project, remote: Json, changed: int) -> bool:
    """Deleted tasks leave no changed task behind, so only the totals show them."""
    task_count, annotation_count = tasks.count_tasks(engine.store, project.key)
    if task_count != remote["task_number"]:
        return True
    # While people screen, this total is out of date before it can be compared.
    total = remote["total_annotations_number"] + remote["skipped_annotations_number"]
    return not changed and annotation_count != total


def _read_tasks(
    engine: Engine, project: Project, interface: Interface, since: datetime | None
) -> int:
    """Copy the tasks that changed after `since`, or all. Returns how many were read."""
    store, key = engine.store, project.key
    seen: set[int] = set()
    added = 0
    screening_began = project.read_until is not None and tasks.count_tasks(store, key)[1] > 0
    for page in engine.label_studio.task_pages(project.id, TASK_FIELDS, since):
        records = {task["id"]: record_of(task, interface) for task in page}
        added += tasks.save_records(store, key, records)
        _save_votes(engine, project, interface, page)
        for task in page if project.connected else ():
            fit_overlap(
                engine.label_studio,
                task,
                records[task["id"]],
                interface,
                project.settings.reviewers,
            )
        seen.update(task["id"] for task in page)
    if added and screening_began:
        projects.log_event(store, key, "tasks_added", {"count": added})
    if since is None:
        _forget_deleted(store, key, seen)
    return len(seen)


def _forget_deleted(store: Store, key: str, present: set[int]) -> None:
    gone = [task for (task,) in tasks.select_tasks(store, key, Task.id) if task not in present]
    if records := tasks.delete_tasks(store, key, gone):
        count = sum(max(len(record.sources), 1) for record in records)
        projects.log_event(store, key, "tasks_deleted", {"count": len(records), "records": count})


def _save_votes(engine: Engine, project: Project, interface: Interface, page: list[Json]) -> None:
    if not page:
        return
    store, key = engine.store, project.key
    version = model_versions(store).get(key, "")
    in_page = Task.id.between(page[0]["id"], page[-1]["id"])
    known = {
        row.id: row
        for row in tasks.select_tasks(
            store, key, Task.id, Task.annotation_count, Task.added_at, Task.priority, where=in_page
        )
    }
    found = {}
    for task in page:
        served_blind = known[task["id"]].priority is not None
        mode = ("blind" if served_blind else project.settings.mode) if version else ""
        read = (
            read_vote(item, interface, engine.label_studio.email_of, mode, version)
            for item in task["annotations"]
        )
        found[task["id"]] = [vote for vote in read if vote]
    votes.replace_votes(store, key, found)
    counts: dict[int, Json] = {}
    for task in page:
        row, added_at = known[task["id"]], datetime.fromisoformat(task["created_at"])
        if (row.annotation_count, row.added_at) != (len(task["annotations"]), added_at):
            counts[row.id] = {"annotation_count": len(task["annotations"]), "added_at": added_at}
        if row.added_at and row.added_at != added_at:
            # On SQLite, Label Studio gives a deleted task's id to the next one.
            counts[row.id] |= NEVER_QUEUED
    tasks.update_tasks(store, key, counts)
