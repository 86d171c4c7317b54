"""The forms that people are filling in, and those whose files are being imported."""

from typing import Any

from sqlalchemy import ColumnElement, delete, or_, select, update

from litscreen.store.database import Store, insert_missing
from litscreen.store.tables import Submission, now

IS_OPEN = Submission.state == "open"
IS_DUE = or_(
    Submission.state == "importing", IS_OPEN & (Submission.revision > Submission.previewed)
)


def get_submission(store: Store, name: str) -> Submission | None:
    with store.transaction() as session:
        return session.get(Submission, name)


def ensure_submission(store: Store, name: str, owner: str, adds_to: int | None) -> Submission:
    with store.transaction() as session:
        insert_missing(session, Submission, [{"id": name, "owner": owner, "adds_to": adds_to}])
        return session.get_one(Submission, name)


def list_submissions(store: Store, *conditions: ColumnElement[bool]) -> list[Submission]:
    """Longest unchanged first."""
    query = select(Submission).where(*conditions).order_by(Submission.changed_at)
    with store.transaction() as session:
        return list(session.scalars(query))


def update_submission(store: Store, name: str, *only: ColumnElement[bool], **columns: Any) -> bool:
    """False unless the conditions held. So of two clicks at once, one has its way."""
    change = update(Submission).filter_by(id=name).where(*only).values(changed_at=now(), **columns)
    with store.transaction() as session:
        return session.connection().execute(change).rowcount > 0


def delete_submission(store: Store, name: str) -> bool:
    """False while it is being imported."""
    idle = delete(Submission).filter_by(id=name).where(Submission.state != "importing")
    with store.transaction() as session:
        return session.connection().execute(idle).rowcount > 0
