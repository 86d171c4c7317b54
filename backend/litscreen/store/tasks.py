"""The store's copy of a project's records, and each one's place in the queue."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Executable,
    Select,
    delete,
    exists,
    func,
    literal_column,
    select,
    update,
)
from sqlalchemy.orm import Session

from litscreen.records.bulk import collector_paused
from litscreen.records.chances import chances_in
from litscreen.records.record import Record, provenance_of, record_from
from litscreen.store.database import Store, batches, insert_missing
from litscreen.store.tables import Project, Task, TaskText, Vector
from litscreen.store.vectors import content_hash
from screeners.interface import Document, Encoder

IS_UNREAD = (Task.annotation_count == 0) & Task.imported.is_(None)


@dataclass(frozen=True)
class Pool:
    """A project's texts, in the order of their task ids."""

    task_ids: list[int]
    documents: list[Document]
    chances: list[float]
    """Another tool's, if a column of them was asked for."""


def save_records(store: Store, key: str, records: dict[int, Record]) -> None:
    """Add or update the records of these task ids."""
    for batch in batches(list(records)):
        with store.transaction() as session:
            known = _records(session, key, TaskText.id.in_(batch))
            changed = {task: records[task] for task in batch if known.get(task) != records[task]}
            _write_records(session, key, changed, known)


def _write_records(
    session: Session, key: str, records: dict[int, Record], known: dict[int, Record]
) -> None:
    tasks, texts = [], []
    for task_id, record in records.items():
        identity = {"project_key": key, "id": task_id}
        imported = record.imported.choice if record.imported else None
        tasks.append(
            {**identity, "imported": imported, "content_hash": content_hash(record.document)}
        )
        text = {"title": record.title, "abstract": record.abstract}
        texts.append({**identity, **text, "provenance": provenance_of(record)})
    for table, rows in ((Task, tasks), (TaskText, texts)):
        insert_missing(session, table, [row for row in rows if row["id"] not in known])
        if edited := [row for row in rows if row["id"] in known]:
            session.execute(update(table), edited)
    if any(task not in known or known[task].document != records[task].document for task in records):
        _revise(session, key, "pool_revision", "text_revision")


def delete_tasks(store: Store, key: str, task_ids: Sequence[int]) -> None:
    """Forget tasks that are gone from Label Studio."""
    for batch in batches(task_ids):
        with store.transaction() as session:
            for table in (Task, TaskText):
                session.execute(delete(table).filter_by(project_key=key).where(table.id.in_(batch)))
            _revise(session, key, "pool_revision")


def _revise(session: Session, key: str, *columns: str) -> None:
    revisions = dict.fromkeys(columns, uuid.uuid4().hex)
    session.execute(update(Project).filter_by(key=key).values(revisions))


def _records(session: Session, key: str, *conditions: ColumnElement[bool]) -> dict[int, Record]:
    query = select(TaskText.id, TaskText.title, TaskText.abstract, TaskText.provenance)
    rows = session.execute(
        query.filter_by(project_key=key).where(*conditions).order_by(TaskText.id)
    )
    return {row.id: record_from(Document(row.title, row.abstract), row.provenance) for row in rows}


@collector_paused()
def load_records(
    store: Store, key: str, task_ids: Sequence[int] | None = None
) -> dict[int, Record]:
    with store.transaction() as session:
        if task_ids is None:
            return _records(session, key)
        found = (_records(session, key, TaskText.id.in_(batch)) for batch in batches(task_ids))
        return {task: record for records in found for task, record in records.items()}


def imported_choices(store: Store, key: str) -> dict[int, str]:
    return dict(select_tasks(store, key, Task.id, Task.imported, where=Task.imported.is_not(None)))


def load_pool(store: Store, key: str, score_column: str = "") -> Pool:
    query = select(TaskText.id, TaskText.title, TaskText.abstract, TaskText.provenance)
    query = query.filter_by(project_key=key).order_by(TaskText.id)
    pool = Pool([], [], [])
    with store.transaction() as session:
        # Row by row, since a record's other fields can be far larger than what is kept of them.
        for task, title, abstract, kept in session.execute(query.execution_options(yield_per=1000)):
            record = Record(task, title, abstract, journal=kept["journal"], fields=kept["fields"])
            pool.task_ids.append(task)
            pool.documents.append(record.document)
            pool.chances.extend(chances_in([record], score_column) if score_column else ())
    return pool


def select_tasks(store: Store, key: str, *columns: Any, where: Any = True) -> Sequence[Any]:
    """Some columns of the project's tasks, in the order of their ids."""
    return _rows(store, select(*columns).where(Task.project_key == key, where).order_by(Task.id))


def list_task_ids(store: Store, key: str, where: Any = True) -> list[int]:
    return [task for (task,) in select_tasks(store, key, Task.id, where=where)]


def first_in_queue(store: Store, key: str, count: int, where: Any) -> Sequence[Any]:
    """The ids and rank scores of so many tasks, in the order of serving."""
    query = select(Task.id, Task.rank_score).filter_by(project_key=key)
    placed = query.where(Task.rank_score.is_not(None), where)
    return _rows(store, placed.order_by(Task.rank_score).limit(count))


def _rows(store: Store, query: Executable) -> Sequence[Any]:
    with store.transaction() as session:
        return session.connection().execute(query).all()


def update_tasks(store: Store, key: str, changes: dict[int, dict[str, Any]]) -> None:
    """Set columns by task id. Tasks that have gone meanwhile are passed over."""
    for batch in batches(list(changes), 5000):
        with store.transaction() as session:
            present = session.scalars(
                select(Task.id).filter_by(project_key=key).where(Task.id.in_(batch))
            )
            if rows := [{"project_key": key, "id": task, **changes[task]} for task in present]:
                session.execute(update(Task), rows)


def count_tasks(store: Store, key: str) -> int:
    return _rows(store, select(func.count()).where(Task.project_key == key))[0][0]


def count_annotations(store: Store, key: str) -> int:
    # A literal, or the database could not tell that its partial index applies.
    is_annotated = Task.annotation_count > literal_column("0")
    total = select(func.sum(Task.annotation_count)).where(Task.project_key == key, is_annotated)
    return int(_rows(store, total)[0][0] or 0)


def _unencoded(query: Select[Any], key: str, encoder: Encoder) -> Select[Any]:
    encoded = exists().where(
        Vector.encoder == encoder.fingerprint, Vector.content_hash == Task.content_hash
    )
    return query.where(Task.project_key == key, ~encoded)


def unencoded_task_ids(store: Store, key: str, encoder: Encoder) -> list[int]:
    with store.transaction() as session:
        return list(session.scalars(_unencoded(select(Task.id), key, encoder).order_by(Task.id)))


def load_documents(store: Store, key: str, task_ids: Sequence[int]) -> list[Document]:
    return [record.document for record in load_records(store, key, task_ids).values()]
