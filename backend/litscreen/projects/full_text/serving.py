"""Keep one task in the project of full texts for each include, open while it needs a vote."""

from datetime import timedelta

from litscreen.engine import Engine
from litscreen.labelstudio import full_texts
from litscreen.labelstudio.changes import Changes
from litscreen.labelstudio.client import Json, unless_deleted
from litscreen.labelstudio.companions import wire_companion
from litscreen.labelstudio.once import import_tasks
from litscreen.labelstudio.wiring import REVIEWERS
from litscreen.projects.looks import Looks
from litscreen.review.decisions import decision_of
from litscreen.review.full_text import tasks_to_serve
from litscreen.review.history import History
from litscreen.review.log import FullTextPlan, FullTextProject
from litscreen.store.log import append
from litscreen.store.projects import project_id_of
from litscreen.store.tables import Project, now
from litscreen.store.tasks import imported_choices, load_records

A_BREAK = timedelta(minutes=30)
_looks = Looks(reread_seconds=60.0)


def serve_full_texts(
    engine: Engine, project: Project, history: History, reread: bool = False
) -> None:
    """The caller holds the project's upkeep lease."""
    if (plan := history.full_text_plan) is None:
        _close_project(engine, project, history)
        return
    sought = tasks_to_serve(history, imported_choices(engine.store, project.key))
    needed = {task: history.trail(task).full_text.votes_needed(plan.reviewers) for task in sought}
    wanted = needed, plan, history.protocol.question, history.full_text_key
    if not _looks.is_due(project.key, wanted, any(needed.values()), reread):
        return
    companion = _ensure_project(engine, project, history, plan)
    _match_tasks(engine, project, companion, history, plan, needed)
    _looks.note(project.key, wanted)


def full_text_url(engine: Engine, history: History) -> str:
    """Empty until the full texts are served."""
    is_served = history.full_text_key and history.full_text_plan
    return engine.config.project_url(project_id_of(history.full_text_key)) if is_served else ""


def _close_project(engine: Engine, project: Project, history: History) -> None:
    """Counts have been typed in, in place of the votes."""
    client, key = engine.label_studio, history.full_text_key
    if key and _looks.is_due(project.key, history.full_text, has_open_tasks=False):
        if client.find_project(key):
            for served in list(
                full_texts.read_served(Changes(client), project_id_of(key), history)
            ):
                _update(engine, served, _closed(served, full_texts.TYPED_IN))
        _looks.note(project.key, history.full_text)


def _ensure_project(engine: Engine, project: Project, history: History, plan: FullTextPlan) -> int:
    client, key = engine.label_studio, history.full_text_key
    if not (key and client.find_project(key)):
        key = full_texts.PROJECT.ensure(client, project.key, project.title)
        append(engine.store, project.key, [FullTextProject(at=now(), key=key)])
    companion, settings = project_id_of(key), {**full_texts.SETTINGS, REVIEWERS: plan.reviewers}
    if not settings.items() <= client.project(companion).items():
        client.patch(f"/api/projects/{companion}/", settings)
    wire_companion(client, engine.credentials, companion, project.id)
    return companion


def _match_tasks(
    engine: Engine,
    project: Project,
    companion: int,
    history: History,
    plan: FullTextPlan,
    needed: dict[int, int],
) -> None:
    """No task is deleted, since someone may be reading its paper."""
    client, question = engine.label_studio, history.protocol.question
    to_read = [task for task, votes in needed.items() if votes]
    records = load_records(engine.store, project.key, to_read)
    data = {task: full_texts.task_data(records[task], question, plan.reasons) for task in records}
    people = client.people_count()
    # With more reports left than people, any of them will find one that is free.
    room = people if len(to_read) <= people else 0
    room_if_untouched = room if room and _is_quiet(history, plan) else 0
    for served in list(full_texts.read_served(Changes(client), companion, history)):
        if served.task in data:
            fields = _open(served, history, plan, room if served.versions else room_if_untouched)
            fields["data"] = data.pop(served.task)
        else:
            notice = "" if served.task in needed else _why_not_served(history, served.task)
            fields = _closed(served, notice)
        _update(engine, served, fields)
    tasks = [full_texts.new_task(history, task, shown) for task, shown in data.items()]
    import_tasks(client, companion, tasks)


def _why_not_served(history: History, task: int) -> str:
    decision = decision_of(history, task)
    may_return = history.trail(task).standing and (decision.is_open or decision.label)
    return full_texts.HELD if may_return else full_texts.NOT_SOUGHT


def _closed(served: full_texts.Served, notice: str) -> Json:
    return {"is_labeled": True, "data": {**served.fields["data"], "notice": notice}}


def _update(engine: Engine, served: full_texts.Served, fields: Json) -> None:
    if changes := {name: new for name, new in fields.items() if new != served.fields[name]}:
        with unless_deleted():
            engine.label_studio.patch(f"/api/tasks/{served.id}/", changes)


def _open(served: full_texts.Served, history: History, plan: FullTextPlan, room: int) -> Json:
    """Label Studio counts every annotation and every day-old lock against a task's `overlap`."""
    assessing = history.trail(served.task).full_text
    known = {entry.annotation for entry in assessing.entries}
    if any(v.wording and not v.cancelled and v.annotation not in known for v in served.versions):
        return {}  # It has just been answered. The next round takes that in.
    overlap = len(served.versions) + max(assessing.votes_needed(plan.reviewers), room)
    return {"overlap": overlap, "is_labeled": False}


def _is_quiet(history: History, plan: FullTextPlan) -> bool:
    times = (entry.at for trail in history.trails.values() for entry in trail.full_text.entries)
    return now() - max([plan.at, *times]) > A_BREAK
