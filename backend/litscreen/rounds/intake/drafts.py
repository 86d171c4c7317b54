"""Drafts: postponed records, and changes that nobody has submitted. They raise no webhook."""

import time
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime

from msgspec.structs import replace

from litscreen.engine import Engine
from litscreen.labelstudio import conflicts
from litscreen.labelstudio.client import Json, LabelStudio, unless_deleted
from litscreen.labelstudio.drafts import read_drafts, tasks_with_drafts
from litscreen.labelstudio.interface import Interface
from litscreen.records.record import Choice
from litscreen.review.history import History
from litscreen.review.log import Draft, DraftClosed, LogEntry, Note
from litscreen.review.trail import Trail
from litscreen.store.log import append, load_history
from litscreen.store.projects import project_id_of
from litscreen.store.tables import Project, now

REREAD_SECONDS = 20.0
"""Each task's drafts take a request, so those that are known are read again only this often."""
_read_at: dict[str, float] = {}


def take_drafts(engine: Engine, project: Project, interface: Interface, every: bool) -> None:
    client, history = engine.label_studio, load_history(engine.store, project.key)
    drafted, known = tasks_with_drafts(client, project.id), history.with_drafts
    if every or time.monotonic() - _read_at.get(project.key, 0.0) > REREAD_SECONDS:
        _read_at[project.key], every = time.monotonic(), True
    found = _of_settlements(client, project, history) if every else {}
    for task in drafted if every else drafted - known:
        found.setdefault(task, []).extend(read_drafts(client, task, interface))
    entries: list[LogEntry] = []
    for task in sorted(found.keys() | (known if every else ())):
        trail, drafts = history.trail(task), found.get(task, [])
        entries += (entry for draft in drafts for entry in _entries(task, trail, draft))
        closed = {known.draft for known in trail.drafts} - {draft["id"] for draft in drafts}
        entries += [DraftClosed(at=now(), task=task, draft=draft) for draft in sorted(closed)]
    append(engine.store, project.key, entries)


def _of_settlements(
    client: LabelStudio, project: Project, history: History
) -> dict[int, list[Json]]:
    """The unsaved changes to settlements that are in force, by the review's own tasks."""
    settled = filter(None, (trail.settlement for trail in history.trails.values()))
    served = {settlement.served_as: settlement for settlement in settled if settlement.served_as}
    found = defaultdict(list)
    if served and project.conflicts_key:
        with unless_deleted():
            for task in tasks_with_drafts(client, project_id_of(project.conflicts_key)) & {*served}:
                for draft in read_drafts(client, task, conflicts.PROJECT.interface):
                    if draft["annotation"] == served[task].annotation:
                        found[served[task].task].append(draft)
    return dict(found)


def _entries(task: int, trail: Trail, draft: Json) -> Iterator[LogEntry]:
    at, reviewer = datetime.fromisoformat(draft["updated_at"]), draft["reviewer"]
    reasons = draft["reasons"] if draft["choice"] is Choice.EXCLUDE else ()
    saved = trail.latest.get(draft["annotation"])
    # A draft of an annotation starts as a copy, perhaps of someone else's choice.
    was = (saved.choice, saved.reasons) if saved else (draft["imported"], ())
    is_changed = (draft["choice"], reasons) != was and not draft["preselected"]
    entry = Draft(
        at=at,
        task=task,
        draft=draft["id"],
        reviewer=reviewer,
        began=datetime.fromisoformat(draft["created_at"]),
        annotation=draft["annotation"],
        choice=draft["choice"] if is_changed else None,
        reasons=reasons if is_changed else (),
        postponed=draft["was_postponed"],
    )
    if not any(replace(known, at=at, set_aside=False, by="") == entry for known in trail.drafts):
        yield entry
    note = "" if saved and draft["note"] == saved.note else draft["note"]
    if note != trail.loose_notes.get(reviewer, ""):
        yield Note(at=at, task=task, reviewer=reviewer, text=note)
