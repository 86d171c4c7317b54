"""Tell reviewers, where they screen, that they need not read on."""

import re

from litscreen.engine import Engine
from litscreen.labelstudio.client import unless_deleted
from litscreen.labelstudio.tasks import notice_of
from litscreen.review.decisions import awaited_tasks
from litscreen.review.history import History
from litscreen.review.log import Route
from litscreen.review.wording import day
from litscreen.rounds.order import SHORTEST_HEAD
from litscreen.store.log import load_history
from litscreen.store.tables import Project, Task
from litscreen.store.tasks import first_in_queue, load_records, select_tasks, update_tasks

NOTICE = "Screening stopped on {}. You need not screen any more records."
PAUSE = (
    "No second reading was waiting for you when this record came up, and it may need no first. "
    "If the review's page shows some now, decide this record and they come next."
)
"""Label Studio serves the record that someone has open before any other."""
_IN_INSTRUCTIONS = re.compile(f"<p><b>{NOTICE.format('[^<]*')}</b></p>")


def tell_of_stop(engine: Engine, project: Project) -> None:
    """Takes the notice back, too, when the stop has been withdrawn."""
    history = load_history(engine.store, project.key)
    if history.has_stopped or history.selections_for(Route.SECOND_READING):
        stop = NOTICE.format(day(history.stop.at)) if history.stop else ""
        show_notice(engine, project, stop, _is_second_reading(history))


def show_notice(engine: Engine, project: Project, text: str, pause: bool = False) -> None:
    is_new = _in_instructions(engine, project, text)
    if "$notice" in project.label_config:
        if is_new:
            _on_next_records(engine, project, "")
        _on_next_records(engine, project, text or (PAUSE if pause else ""))


def _is_second_reading(history: History) -> bool:
    return any(history.selected[task] is Route.SECOND_READING for task in awaited_tasks(history))


def _in_instructions(engine: Engine, project: Project, text: str) -> bool:
    """Label Studio then shows them to whoever starts to screen. True if they have changed."""
    client = engine.label_studio
    before = client.project(project.id)["expert_instruction"] or ""
    after = (f"<p><b>{text}</b></p>" if text else "") + _IN_INSTRUCTIONS.sub("", before)
    if after != before:
        changes = {"expert_instruction": after, "show_instruction": bool(text)}
        client.patch(f"/api/projects/{project.id}/", changes)
    return after != before


def _on_next_records(engine: Engine, project: Project, text: str) -> None:
    """A page that is open already fetches nothing anew but its next record."""
    client, store, key = engine.label_studio, engine.store, project.key
    history = load_history(store, key)
    needed = history.asked_first.keys() | history.selected.keys() if text == PAUSE else set()
    told = {task for (task,) in select_tasks(store, key, Task.id, where=Task.tells_of_stop)}
    rows = first_in_queue(
        store, key, 2 * SHORTEST_HEAD + len(needed) if text else 0, ~Task.is_labeled
    )
    queue = [task for task, _ in rows if task not in needed]
    due = dict.fromkeys({*queue[: 2 * SHORTEST_HEAD]} - told, text)
    due |= dict.fromkeys(told & needed if text else told, "")
    for task, record in load_records(store, key, sorted(due)).items():
        with unless_deleted():
            data = client.get(f"/api/tasks/{task}/")["data"]
            # A PATCH replaces the whole of a task's data.
            notice = due[task] or notice_of(record)
            client.patch(f"/api/tasks/{task}/", {"data": {**data, "notice": notice}})
        update_tasks(store, key, {task: {"tells_of_stop": bool(due[task])}})
