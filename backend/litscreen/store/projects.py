"""Projects, their settings and their log."""

from dataclasses import asdict, replace
from typing import Any

from sqlalchemy import delete, select, update

from litscreen.review.state import Event
from litscreen.store.database import Store, insert_missing
from litscreen.store.tables import Project, StoredEvent
from screeners.errors import ScreeningError
from screeners.interface import Question


def project_id_of(key: str) -> int:
    return int(key.partition(".")[0])


def ensure_project(store: Store, key: str, label_config: str, **columns: Any) -> Project:
    """The stored project. `columns` apply only if it is new."""
    row = {"key": key, "id": project_id_of(key), "label_config": label_config, **columns}
    with store.transaction() as session:
        insert_missing(session, Project, [row])
        return session.get_one(Project, key)


def get_project(store: Store, key: str) -> Project:
    with store.transaction() as session:
        project = session.get(Project, key)
    if project is None:
        raise unknown_project(project_id_of(key))
    return project


def unknown_project(project_id: int) -> ScreeningError:
    return ScreeningError(
        f"litscreen does not know project {project_id}. "
        f"Run `litscreen connect {project_id}` to rank it."
    )


def list_projects(store: Store) -> list[Project]:
    """Those that still use this backend, oldest first."""
    with store.transaction() as session:
        query = select(Project).where(~Project.gone).order_by(Project.created_at)
        return list(session.scalars(query))


def project_by_id(store: Store, project_id: int) -> Project:
    """The newest project with that Label Studio id."""
    query = select(Project).where(Project.id == project_id)
    with store.transaction() as session:
        project = session.scalar(query.order_by(Project.gone, Project.created_at.desc()))
    if project is None:
        raise unknown_project(project_id)
    return project


def update_project(store: Store, project: Project, **columns: Any) -> None:
    """Write the columns that differ, to the store and to `project`."""
    changed = {name: value for name, value in columns.items() if getattr(project, name) != value}
    if changed:
        with store.transaction() as session:
            session.execute(update(Project).where(Project.key == project.key).values(changed))
        for name, value in changed.items():
            setattr(project, name, value)


def change_settings(store: Store, key: str, **changes: Any) -> Project:
    """Change some `ProjectSettings`. The log keeps what they were, for the report."""
    with store.transaction() as session:
        # Writing first locks the row on both databases, so no concurrent change is lost.
        session.execute(update(Project).where(Project.key == key).values(key=key))
        project = session.get_one(Project, key)
        before = asdict(project.settings)
        after = asdict(replace(project.settings, **changes))
        changed = [name for name in after if after[name] != before[name]]
        is_first_choice, project.stored_settings = not project.stored_settings, after
        if changed and not is_first_choice:
            detail = {
                "before": {name: before[name] for name in changed},
                "after": {name: after[name] for name in changed},
            }
            session.add(StoredEvent(project_key=key, kind="settings", detail=detail))
    return project


def change_question(store: Store, project: Project, question: Question | None) -> None:
    before, after = project.stored_question, asdict(question) if question else None
    if before == after:
        return
    with store.transaction() as session:
        session.get_one(Project, project.key).stored_question = after
        if before and after:
            detail = {"before": before, "after": after}
            session.add(StoredEvent(project_key=project.key, kind="question", detail=detail))
    project.stored_question = after


def log_event(store: Store, key: str, kind: str, detail: dict[str, Any]) -> None:
    with store.transaction() as session:
        session.add(StoredEvent(project_key=key, kind=kind, detail=detail))


def load_events(store: Store, key: str) -> tuple[Event, ...]:
    query = select(StoredEvent).where(StoredEvent.project_key == key).order_by(StoredEvent.id)
    with store.transaction() as session:
        return tuple(Event(row.at, row.kind, row.detail) for row in session.scalars(query))


def forget_project(store: Store, key: str) -> None:
    with store.transaction() as session:
        session.execute(delete(Project).filter_by(key=key))
