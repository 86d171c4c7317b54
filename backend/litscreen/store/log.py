"""Each project's review log. Entries are appended, and never changed."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import msgspec
from msgspec.structs import replace
from sqlalchemy import bindparam, insert, select, update
from sqlalchemy.orm import Session

from litscreen.review.history import History
from litscreen.review.log import Amendment, AnyEntry, Connection, LogEntry, Protocol
from litscreen.review.settings import ProjectSettings
from litscreen.store.database import Store
from litscreen.store.tables import LogRow, Project, now

_decoder = msgspec.json.Decoder(AnyEntry)
_EXTENT = select(Project.created_at, Project.log_length).filter_by(key=bindparam("key"))


def load_history(store: Store, key: str) -> History:
    """Reads only the entries that this process has not seen. The result must not be changed."""
    with store.transaction() as session:
        return _history(store, session, key)


def load_entries(store: Store, key: str) -> list[LogEntry]:
    with store.transaction() as session:
        return _entries(session, key, 0)


def append(store: Store, key: str, entries: Sequence[LogEntry]) -> None:
    if entries:
        with store.transaction() as session:
            _append(session, key, entries)


def amend(
    store: Store,
    project: Project,
    settings: dict[str, Any] | None = None,
    by: str = "",
    why: str = "",
    clarification: bool = False,
    **parts: Any,
) -> None:
    """Change some `ProjectSettings` or other parts of the `Protocol`, in `project` as well."""

    def amended(protocol: Protocol) -> Protocol:
        chosen = protocol.settings
        if settings is not None:
            chosen = (chosen or ProjectSettings()).changed(**settings)
        return replace(protocol, settings=chosen, **parts)

    protocol = load_history(store, project.key).protocol
    if amended(protocol) != protocol:
        with store.transaction() as session:
            # Writing first locks the row on both databases, so no concurrent change is lost.
            row = update(Project).filter_by(key=project.key)
            session.execute(row.values(key=project.key))
            protocol = amended(_history(store, session, project.key).protocol)
            entry = Amendment(
                at=now(), protocol=protocol, by=by, why=why, clarification=clarification
            )
            _append(session, project.key, [entry])
            session.execute(row.values(_columns(protocol)))
    for name, value in _columns(protocol).items():
        setattr(project, name, value)


def set_connected(store: Store, project: Project, connected: bool, log_lost: bool = False) -> None:
    if project.connected != connected:
        with store.transaction() as session:
            entry = Connection(at=now(), ranks_queue=connected, log_lost=log_lost)
            _append(session, project.key, [entry])
            session.execute(update(Project).filter_by(key=project.key).values(connected=connected))
        project.connected = connected


def _columns(protocol: Protocol) -> dict[str, Any]:
    return {
        "stored_question": asdict(protocol.question) if protocol.question else None,
        "stored_settings": asdict(protocol.settings) if protocol.settings else {},
    }


def _append(session: Session, key: str, entries: Sequence[LogEntry]) -> None:
    # The count is taken under the project's lock, so entries become visible in their order.
    longer = update(Project).filter_by(key=key).values(log_length=Project.log_length + len(entries))
    start = session.scalars(longer.returning(Project.log_length)).one() - len(entries)
    rows = [
        {"project_key": key, "position": position, "entry": msgspec.json.encode(entry).decode()}
        for position, entry in enumerate(entries, start)
    ]
    session.execute(insert(LogRow), rows)


def _entries(session: Session, key: str, start: int) -> list[LogEntry]:
    query = select(LogRow.entry).filter_by(project_key=key).where(LogRow.position >= start)
    return [_decoder.decode(entry) for entry in session.scalars(query.order_by(LogRow.position))]


def _history(store: Store, session: Session, key: str) -> History:
    found = session.connection().execute(_EXTENT, {"key": key})
    created_at, length = found.one_or_none() or (None, 0)
    known_as, history = store.histories.get(key, (None, History()))
    if known_as != created_at or history.length > length:
        history = History()  # The project was made again, or the store restored.
    if history.length < length:
        history = history.extended(_entries(session, key, history.length))
        store.histories[key] = created_at, history
    return history
