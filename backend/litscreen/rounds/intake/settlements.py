"""The answers in the project where conflicts are settled."""

from collections.abc import Iterator

from litscreen.engine import Engine
from litscreen.labelstudio import conflicts
from litscreen.labelstudio.changes import Changes
from litscreen.labelstudio.client import unless_deleted
from litscreen.review.log import LogEntry, Settlement, Withdrawal
from litscreen.review.trail import Trail
from litscreen.store.ledger import request_job
from litscreen.store.log import append, load_history
from litscreen.store.projects import project_id_of, update_project
from litscreen.store.tables import Project, now


def take_settlements(engine: Engine, project: Project, changes: Changes) -> None:
    """A settlement outlasts its task and that project, which a team may well tidy away."""
    client, store = engine.label_studio, engine.store
    if project.read_until is None:
        update_project(
            store, project, conflicts_key=conflicts.PROJECT.find_key(client, project.key)
        )
    if not project.conflicts_key:
        return
    history = load_history(store, project.key)
    entries: list[LogEntry] = []
    with unless_deleted():
        for served in conflicts.read_served(changes, project_id_of(project.conflicts_key)):
            if served.is_skipped and not served.answers:
                request_job(store, project.key, "upkeep", {"reread": True})
            if served.task in history.arrived:
                entries += _entries(history.trail(served.task), served)
    append(store, project.key, sorted(entries, key=lambda entry: entry.at))


def _entries(trail: Trail, served: conflicts.Served) -> Iterator[LogEntry]:
    logged = {
        annotation: last
        for annotation, last in trail.latest.items()
        if isinstance(last, Settlement) and last.served_as == served.id
    }
    for answer in served.answers:
        last = logged.pop(answer.annotation, None)
        said = (answer.choice, answer.reasons, answer.note)
        if last is None or (last.choice, last.reasons, last.note) != said:
            yield Settlement(
                at=answer.updated_at,
                task=served.task,
                annotation=answer.annotation,
                reviewer=answer.author,
                choice=answer.choice,
                reasons=answer.reasons,
                note=answer.note,
                between=served.between,
                served_as=served.id,
            )
    for annotation in logged:
        yield Withdrawal(at=now(), task=served.task, annotation=annotation)
