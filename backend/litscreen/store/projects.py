"""The projects that litscreen knows."""

from typing import Any

from sqlalchemy import delete, select, update

from litscreen.store.database import Store, insert_missing
from litscreen.store.tables import Project
from screeners.errors import ScreeningError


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


def forget_project(store: Store, key: str) -> None:
    with store.transaction() as session:
        session.execute(delete(Project).filter_by(key=key))
