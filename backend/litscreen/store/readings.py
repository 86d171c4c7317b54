"""A language model's answers, by record, criteria and model, so that none is paid for twice."""

from collections.abc import Sequence
from typing import Any

import msgspec
from sqlalchemy import delete, func, select, update

from litscreen.review.log import ReaderPlan
from litscreen.review.reader import Reading, checklist_key
from litscreen.store.database import Store, batches, insert_missing
from litscreen.store.tables import Project, StoredReading, Task

MOST_FAILURES = 3
_decoder = msgspec.json.Decoder(Reading)
_IS_READ = StoredReading.reading.is_not(None)
_IS_GIVEN_UP = ~_IS_READ & (StoredReading.failures >= MOST_FAILURES)


def save_reading(
    store: Store, checklist: str, text: str, reading: Reading | None, fault: str
) -> None:
    """`text` is a content hash. None counts a failure."""
    identity = {"checklist": checklist, "content_hash": text}
    result: dict[str, Any] = {"failures": StoredReading.failures + 1, "fault": fault}
    if reading:
        result = {"reading": msgspec.json.encode(reading).decode()}
    with store.transaction() as session:
        insert_missing(session, StoredReading, [identity])
        session.execute(update(StoredReading).filter_by(**identity).values(result))


def readings_by_text(store: Store, checklist: str, texts: Sequence[str]) -> dict[str, Reading]:
    query = select(StoredReading.content_hash, StoredReading.reading).filter_by(checklist=checklist)
    with store.transaction() as session:
        return {
            text: _decoder.decode(stored)
            for batch in batches(texts)
            for text, stored in session.execute(query.where(StoredReading.content_hash.in_(batch)))
            if stored
        }


def readings_by_task(store: Store, key: str, plan: ReaderPlan) -> dict[int, Reading]:
    query = _of_project(select(Task.id, StoredReading.reading), key, plan).where(_IS_READ)
    with store.transaction() as session:
        return {task: _decoder.decode(stored) for task, stored in session.execute(query)}


def count_readings(store: Store, key: str, plan: ReaderPlan, given_up: bool = False) -> int:
    query = _of_project(select(func.count(Task.id)), key, plan)
    with store.transaction() as session:
        return session.scalars(query.where(_IS_GIVEN_UP if given_up else _IS_READ)).one()


def tried_tasks(store: Store, key: str, plan: ReaderPlan) -> dict[int, bool]:
    """Each with whether it is read or given up."""
    query = _of_project(select(Task.id, _IS_READ | _IS_GIVEN_UP), key, plan)
    with store.transaction() as session:
        return {task: bool(is_finished) for task, is_finished in session.execute(query)}


def commonest_fault(store: Store, checklist: str) -> str:
    """Of the records that have no answer."""
    query = select(StoredReading.fault).filter_by(checklist=checklist).where(~_IS_READ)
    with store.transaction() as session:
        by_count = query.group_by(StoredReading.fault).order_by(func.count().desc())
        return session.scalars(by_count).first() or ""


def forget_failures(store: Store, checklist: str) -> None:
    with store.transaction() as session:
        session.execute(delete(StoredReading).filter_by(checklist=checklist).where(~_IS_READ))


def spend_tokens(store: Store, key: str, tokens: int) -> None:
    with store.transaction() as session:
        spent = Project.reader_tokens + tokens
        session.execute(update(Project).filter_by(key=key).values(reader_tokens=spent))


def _of_project(query: Any, key: str, plan: ReaderPlan) -> Any:
    return query.where(
        Task.project_key == key,
        StoredReading.content_hash == Task.content_hash,
        StoredReading.checklist == checklist_key(plan.model, plan.prompt),
    )
