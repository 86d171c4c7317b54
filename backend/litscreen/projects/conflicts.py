"""Keep one task in the project of conflicts for each disagreement that is open."""

from litscreen.engine import Engine
from litscreen.labelstudio import conflicts
from litscreen.labelstudio.changes import Changes
from litscreen.labelstudio.client import unless_deleted
from litscreen.labelstudio.companions import wire_companion
from litscreen.labelstudio.conflicts import Served
from litscreen.labelstudio.once import import_tasks
from litscreen.projects.looks import Looks
from litscreen.review.decisions import Decision, decision_of
from litscreen.review.history import History
from litscreen.review.log import Positions
from litscreen.store.lease import exclusively
from litscreen.store.ledger import request_job
from litscreen.store.projects import project_id_of, update_project
from litscreen.store.tables import Project
from litscreen.store.tasks import load_records

_looks = Looks(reread_seconds=20.0)


def serve_conflicts(
    engine: Engine, project: Project, history: History, reread: bool = False
) -> None:
    disputes = {
        task: trail.positions
        for task, trail in history.trails.items()
        if trail.is_disputed and decision_of(history, task) is Decision.CONFLICT
    }
    if not _looks.is_due(project.key, disputes, bool(disputes), reread):
        return
    client = engine.label_studio
    remote = client.find_project(project.conflicts_key) if project.conflicts_key else None
    if remote or disputes:
        project_id = remote["id"] if remote else _create(engine, project)
        _match_tasks(engine, project, project_id, history, disputes)
        wire_companion(client, engine.credentials, project_id, project.id)
    _looks.note(project.key, disputes)


def serve_conflicts_afresh(engine: Engine, project: Project) -> None:
    """A task shows the criteria and reasons as they were when it was made."""
    with exclusively(engine.store, project.key, "upkeep"):
        withdraw_open_conflicts(engine, project)
    request_job(engine.store, project.key, "upkeep", {"reread": True})


def withdraw_open_conflicts(engine: Engine, project: Project) -> None:
    client = engine.label_studio
    if project.conflicts_key and client.find_project(project.conflicts_key):
        with unless_deleted():
            for item in list(
                conflicts.read_served(Changes(client), project_id_of(project.conflicts_key))
            ):
                if not item.answers:
                    client.delete(f"/api/tasks/{item.id}/")


def conflicts_url(engine: Engine, project: Project) -> str:
    """Empty until there has been a conflict."""
    key = project.conflicts_key
    return engine.config.project_url(project_id_of(key)) if key else ""


def _create(engine: Engine, project: Project) -> int:
    key = conflicts.PROJECT.ensure(engine.label_studio, project.key, project.title)
    update_project(engine.store, project, conflicts_key=key)
    return project_id_of(key)


def _match_tasks(
    engine: Engine,
    project: Project,
    project_id: int,
    history: History,
    disputes: dict[int, Positions],
) -> None:
    client = engine.label_studio
    served = [
        item
        for item in conflicts.read_served(Changes(client), project_id)
        if _is_open(history, item)
    ]
    current = {item.task: item for item in served if disputes.get(item.task) == item.between}
    if all(item.is_skipped and not item.answers for item in current.values()):
        # Label Studio serves nobody what they have skipped, so these start again.
        current = {}
    for item in served:
        if not item.answers and current.get(item.task) is not item:
            with unless_deleted():
                client.delete(f"/api/tasks/{item.id}/")
    records = load_records(engine.store, project.key, sorted(disputes.keys() - current.keys()))
    tasks = [
        conflicts.new_task(task, record, history.trail(task), history.protocol)
        for task, record in records.items()
    ]
    import_tasks(client, project_id, tasks)


def _is_open(history: History, served: Served) -> bool:
    """It has no answer, or none that the log has taken in yet."""
    logged = {answer.annotation for answer in history.trail(served.task).answers}
    return not any(answer.annotation in logged for answer in served.answers)
