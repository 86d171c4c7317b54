"""Doubtful pairs side by side, and every merge with its way back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from flask import Blueprint, abort, request, url_for
from flask.typing import ResponseReturnValue

from litscreen.projects.pairs import doubtful_pairs
from litscreen.projects.project import Project
from litscreen.records.assembly import as_text
from litscreen.records.display import plain_text
from litscreen.records.record import Record
from litscreen.report.differences import Pieces, differences
from litscreen.review.history import History, source_name
from litscreen.store import tables
from litscreen.store.copies import load_copies
from litscreen.store.log import load_history
from litscreen.store.tasks import load_records
from litscreen.web.access import current_engine, managers_only, members_only, stored_project
from litscreen.web.acting import carry_out
from litscreen.web.reviews import render_review

blueprint = Blueprint("duplicates", __name__)
PAGE_SIZE, LATEST_SHOWN, MOST_COPIES_SHOWN = 50, 5, 20
_ACTIONS = {"merge": Project.merge, "keep": Project.keep_apart, "undo": Project.undo_pair}
_TASK = "int(max=9007199254740991)"


@dataclass(frozen=True)
class Line:
    """One field of several records."""

    name: str
    cells: list[Pieces]


@blueprint.get("/duplicates")
@members_only
def show(project_id: int) -> str:
    engine, row = current_engine(), stored_project(project_id)
    pairs, history = doubtful_pairs(engine, row), load_history(engine.store, row.key)
    place = request.args.get("pair", 0, type=int) % (len(pairs) or 1)
    tasks = [pairs[place].first, pairs[place].second] if pairs else []
    latest = list(reversed(history.pairings.values()))[:LATEST_SHOWN]
    records = load_records(engine.store, row.key, [*tasks, *(each.other for each in latest)])
    return render_review(
        "duplicates.html",
        row,
        pairs=pairs,
        place=place,
        lines=_compared(history, [records[task] for task in tasks]),
        latest=[(pairing, records[pairing.other]) for pairing in latest],
        decided=len(history.pairings),
        merged=sum(len(found) > 1 for found in history.sightings.values()),
    )


@blueprint.post("/duplicates")
@managers_only
def decide(project_id: int) -> ResponseReturnValue:
    action, task, other = _ACTIONS.get(request.form.get("action", "")), *_numbers("task", "other")
    if action is None:
        abort(400, "Say whether to merge, keep or undo.")
    then = url_for(".show", project_id=project_id, pair=request.form.get("pair", type=int))
    return carry_out(project_id, lambda project: action(project, task, other), then)


@blueprint.get("/duplicates/merges")
@members_only
def merges(project_id: int) -> str:
    store, row = current_engine().store, stored_project(project_id)
    history, sought = load_history(store, row.key), request.args.get("title", "").strip()
    found: list[Any] = [(each.other, each) for each in reversed(history.pairings.values())]
    found += [(task, None) for task, sightings in history.sightings.items() if len(sightings) > 1]
    records = load_records(store, row.key, [task for task, _ in found])
    found = [
        (task, records[task], pairing)
        for task, pairing in found
        if sought.casefold() in records[task].title.casefold()
    ]
    start = max(request.args.get("start", 0, type=int), 0)
    return render_review(
        "merges.html",
        row,
        found=found[start : start + PAGE_SIZE],
        total=len(found),
        start=start,
        size=PAGE_SIZE,
        form={"title": sought},
    )


@blueprint.get(f"/duplicates/<{_TASK}:task>/<{_TASK}:other>")
@members_only
def pair(project_id: int, task: int, other: int) -> str:
    row = stored_project(project_id)
    history, records = _load(row, task, other)
    pairing = history.pairings.get(frozenset((task, other)))
    return render_review("pair.html", row, pairing=pairing, lines=_compared(history, records))


@blueprint.get(f"/duplicates/<{_TASK}:task>")
@members_only
def merge(project_id: int, task: int) -> str:
    row = stored_project(project_id)
    history, [record] = _load(row, task)
    copies = load_copies(current_engine().store, row.key, record.sources)
    shown = list(copies.values())[:MOST_COPIES_SHOWN]
    return render_review(
        "merge.html",
        row,
        task=task,
        record=record,
        copies=shown,
        is_complete=len(copies) == len(record.sources),
        lines=_compared(history, shown or [record]),
    )


@blueprint.post(f"/duplicates/<{_TASK}:task>")
@managers_only
def separate(project_id: int, task: int) -> ResponseReturnValue:
    digest, [position] = request.form.get("digest", ""), _numbers("position")
    then = url_for(".show", project_id=project_id)
    return carry_out(project_id, lambda project: project.separate(task, digest, position), then)


def _numbers(*names: str) -> list[int]:
    numbers = [request.form.get(name, -1, type=int) for name in names]
    if not all(0 <= number < 2**53 for number in numbers):
        abort(400, "The form does not say which records are meant. Reload the page.")
    return numbers


def _load(row: tables.Project, *tasks: int) -> tuple[History, list[Record]]:
    store = current_engine().store
    records = load_records(store, row.key, tasks)
    if len(records) != len(tasks):
        abort(404, "This review has no such record. It may have been deleted.")
    return load_history(store, row.key), [records[task] for task in tasks]


def _compared(history: History, records: Sequence[Record]) -> list[Line]:
    """The first against the second, and every other against the first."""
    if not records:
        return []
    fields, lines = [_fields(record) for record in records], []
    for name in fields[0]:
        first, *others = texts = [plain_text(each[name]) for each in fields]
        marked = [differences(first, other) for other in others or [first]]
        cells = [marked[0][0], *(pieces for _, pieces in marked)][: len(texts)]
        lines += [Line(name, cells)] if any(texts) else []
    origins = [[(_origins(history, record), False)] for record in records]
    return [*lines[:1], Line("Found in", origins), *lines[1:]]


def _fields(record: Record) -> dict[str, str]:
    issue = f" ({record.issue})" if record.issue else ""
    return {
        "Title": record.title,
        "Authors": record.authors,
        "Year": record.year,
        "Journal": record.journal,
        "Volume": record.volume + issue,
        "Pages": record.pages,
        "DOI": record.doi,
        "PubMed id": as_text(record.fields.get("pmid")),
        "Type": as_text(record.fields.get("type")),
        "Abstract": record.abstract,
    }


def _origins(history: History, record: Record) -> str:
    names = history.source_names
    return "; ".join(f"{source_name(s, names)}, record {s.position}" for s in record.sources)
