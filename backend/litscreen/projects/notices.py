"""Tell reviewers of a stop where they screen."""

import re

from litscreen.engine import Engine
from litscreen.labelstudio.client import unless_deleted
from litscreen.labelstudio.tasks import notice_of
from litscreen.review.log import Stop
from litscreen.review.wording import day
from litscreen.rounds.order import SHORTEST_HEAD
from litscreen.store.log import load_history
from litscreen.store.tables import Project, Task
from litscreen.store.tasks import load_records, select_tasks, update_tasks

NOTICE = "Screening stopped on {}. You need not screen any more records."
_IN_INSTRUCTIONS = re.compile(f"<p><b>{NOTICE.format('[^<]*')}</b></p>")


def tell_of_stop(engine: Engine, project: Project) -> None:
    """Takes the notice back, too, when the stop has been withdrawn."""
    history = load_history(engine.store, project.key)
    if any(isinstance(event, Stop) for event in history.events):
        show_notice(engine, project, NOTICE.format(day(history.stop.at)) if history.stop else "")


def show_notice(engine: Engine, project: Project, text: str) -> None:
    _in_instructions(engine, project, text)
    if "$notice" in project.label_config:
        _on_next_records(engine, project, text)


def _in_instructions(engine: Engine, project: Project, text: str) -> None:
    """Label Studio then shows them to whoever starts to screen."""
    client = engine.label_studio
    before = client.project(project.id)["expert_instruction"] or ""
    after = (f"<p><b>{text}</b></p>" if text else "") + _IN_INSTRUCTIONS.sub("", before)
    if after != before:
        changes = {"expert_instruction": after, "show_instruction": bool(text)}
        client.patch(f"/api/projects/{project.id}/", changes)


def _on_next_records(engine: Engine, project: Project, text: str) -> None:
    """A page that is open already fetches nothing anew but its next record."""
    client, store, key = engine.label_studio, engine.store, project.key
    told = {task for (task,) in select_tasks(store, key, Task.id, where=Task.tells_of_stop)}
    unread = ~Task.is_labeled & Task.rank_score.is_not(None)
    queue = sorted(select_tasks(store, key, Task.rank_score, Task.id, where=unread) if text else ())
    due = {task for _, task in queue[: 2 * SHORTEST_HEAD]} - told if text else told
    for task, record in load_records(store, key, sorted(due)).items():
        with unless_deleted():
            data = client.get(f"/api/tasks/{task}/")["data"]
            # A PATCH replaces the whole of a task's data.
            notice = text or notice_of(record)
            client.patch(f"/api/tasks/{task}/", {"data": {**data, "notice": notice}})
        update_tasks(store, key, {task: {"tells_of_stop": bool(text)}})
