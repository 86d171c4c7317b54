"""What webhooks have said, until a round takes it into the log."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import delete, insert, select

from litscreen.store.database import Store, batches
from litscreen.store.tables import Heard


def keep_heard(store: Store, key: str, rows: Sequence[dict[str, Any]]) -> None:
    if rows:
        with store.transaction() as session:
            session.execute(insert(Heard), [{"project_key": key, **row} for row in rows])


def list_heard(store: Store, key: str) -> list[Heard]:
    with store.transaction() as session:
        return list(session.scalars(select(Heard).filter_by(project_key=key).order_by(Heard.id)))


def forget_heard(store: Store, rows: Sequence[Heard]) -> None:
    for batch in batches([row.id for row in rows]):
        with store.transaction() as session:
            session.execute(delete(Heard).where(Heard.id.in_(batch)))
