"""Drafts: postponed records, and changes that nobody has submitted. They raise no webhook."""

import time
from collections.abc import Iterator
from datetime import datetime

from litscreen.engine import Engine
from litscreen.labelstudio.annotations import read_form
from litscreen.labelstudio.client import Json, task_filter, unless_deleted
from litscreen.labelstudio.interface import Interface
from litscreen.review.log import Draft, DraftClosed, LogEntry, Note
from litscreen.review.trail import Trail
from litscreen.store.log import append, load_history
from litscreen.store.tables import Project, now

REREAD_SECONDS = 20.0
"""Each task's drafts take a request, so those that are known are read again only this often."""
_read_at: dict[str, float] = {}


def take_drafts(engine: Engine, project: Project, interface: Interface, every: bool) -> None:
    client, history = engine.label_studio, load_history(engine.store, project.key)
    has_draft = task_filter("draft_exists", "equal", "Boolean", True)
    pages = client.task_pages(project.id, "id", None, has_draft)
    drafted, known = {task["id"] for page in pages for task in page}, history.with_drafts
    if every or time.monotonic() - _read_at.get(project.key, 0.0) > REREAD_SECONDS:
        _read_at[project.key], every = time.monotonic(), True
    entries: list[LogEntry] = []
    for task in sorted(drafted | known if every else drafted ^ known):
        drafts: list[Json] = []
        with unless_deleted():
            drafts = client.get(f"/api/tasks/{task}/drafts") if task in drafted else []
        trail = history.trail(task)
        for draft in drafts:
            # This is the only place where a draft names its user's id.
            reviewer = client.email_of(int(draft["created_username"].rpartition(" ")[2]))
            entries += _entries(trail, draft, reviewer, read_form(draft, interface))
        closed = {known.draft for known in trail.drafts} - {draft["id"] for draft in drafts}
        entries += [DraftClosed(at=now(), task=task, draft=draft) for draft in sorted(closed)]
    append(engine.store, project.key, entries)


def _entries(trail: Trail, draft: Json, reviewer: str, form: Json) -> Iterator[LogEntry]:
    at, task = datetime.fromisoformat(draft["updated_at"]), draft["task"]
    saved = trail.latest.get(draft["annotation"])
    # A draft of an annotation starts as a copy, perhaps of someone else's choice.
    is_unchanged = form["choice"] is (saved.choice if saved else form["imported"])
    entry = Draft(
        at=at,
        task=task,
        draft=draft["id"],
        reviewer=reviewer,
        began=datetime.fromisoformat(draft["created_at"]),
        annotation=draft["annotation"],
        choice=None if is_unchanged or form["preselected"] else form["choice"],
        postponed=draft["was_postponed"],
    )
    if not any(
        (known.draft, known.choice, known.postponed) == (entry.draft, entry.choice, entry.postponed)
        for known in trail.drafts
    ):
        yield entry
    notes = {note.text for note in trail.notes} | {answer.note for answer in trail.answers}
    if form["note"] and form["note"] not in notes:
        yield Note(at=at, task=task, reviewer=reviewer, text=form["note"])
