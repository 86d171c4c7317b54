"""The audit file: all that anyone answered, with who, when, and what they had been shown."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from litscreen.records.record import ImportedDecision
from litscreen.records.writing import write_table
from litscreen.review.assessing import Assessing
from litscreen.review.log import Answer, Pairing, PairVerdict, Removal, Separation, Study, Vote
from litscreen.review.state import ReviewState
from litscreen.review.trail import Trail
from litscreen.text import listed

COLUMNS = (
    "task",
    "record",
    "title",
    "reviewer",
    "edited_by",
    "vote",
    "first_vote",
    "final_decision_ticked",
    "counts",
    "reasons",
    "note",
    "created",
    "updated",
    "mode",
    "accepted_preselection",
    "model",
    "reached_by",
    "probability_before_first_vote",
    "current_decision",
    "entry",
    "status",
    "withdrawn",
    "withdrawn_by",
    "shown",
)
Row = dict[str, Any]


def write_audit(state: ReviewState, path: Path) -> None:
    write_table(path, COLUMNS, ([row.get(name) for name in COLUMNS] for row in audit_rows(state)))


def audit_rows(state: ReviewState) -> list[Row]:
    """Imported decisions, then the rest as it happened. An unread record has no row."""
    rows: list[Row] = []
    for entry in state.entries:
        record = entry.record
        about: Row = {"task": entry.task_id, "record": record.id, "title": record.title}
        about["current_decision"] = entry.decision.value
        rows += ({**about, **row} for row in _rows(entry.trail, record.imported, None))
    for gone in state.history.removed:
        removal = gone.removal
        task = removal.task if removal.task > 0 else None
        about = {"task": task, "record": removal.record, "title": removal.title}
        about["current_decision"] = "deleted"
        found = [*_rows(gone.trail, removal.imported, removal)]
        deletion = {"entry": "deleted record", "updated": removal.at, **_withdrawn(removal.at)}
        rows += ({**about, **row} for row in found or [deletion])
    rows += (*_curation(state), *_studies(state))
    rows.sort(key=lambda row: row["updated"].timestamp() if "updated" in row else 0)
    return [{name: _cell(value) for name, value in row.items()} for row in rows]


def _curation(state: ReviewState) -> Iterator[Row]:
    """Who merged which records, or took them apart."""
    entries = {entry.task_id: entry for entry in state.entries}
    for event in state.history.events:
        if not isinstance(event, Pairing | Separation):
            continue
        row: Row = {"task": event.task, "entry": "duplicates", "reviewer": event.by}
        if isinstance(event, Pairing):
            stands = event == state.history.pairings.get(frozenset((event.task, event.other)))
            row["note"] = f"{event.verdict}: tasks {event.task} and {event.other}"
            row["status"] = "stands" if stands or event.verdict is PairVerdict.OPEN else "replaced"
        else:
            row |= {"note": "a merge on import was undone", "status": "stands"}
        # Label Studio may have given a deleted task's id to another.
        if (entry := entries.get(event.task)) and (entry.added_at or event.at) <= event.at:
            row |= {"record": entry.record.id, "title": entry.record.title}
            row["current_decision"] = entry.decision.value
        yield row | {"created": event.at, "updated": event.at}


def _rows(
    trail: Trail, imported: ImportedDecision | None, removal: Removal | None
) -> Iterator[Row]:
    gone = _withdrawn(removal.at) if removal else {}
    if imported:
        yield {
            "entry": "import",
            "reviewer": f"imported from {imported.origin}",
            "vote": imported.choice,
            "counts": not trail.deciding,
            "status": "overruled" if trail.deciding else "stands",
            "reasons": imported.reasons,
            "note": imported.note,
            "reached_by": "import",
            **gone,
        }
    for answer in trail.answers:
        withdrawal = trail.withdrawn.get(answer.annotation)
        yield _answer(trail, answer) | (
            _withdrawn(withdrawal.at, withdrawal.by) if withdrawal else gone
        )
    for note in (note for note in trail.notes if note.text):
        written = {"reviewer": note.reviewer, "note": note.text, "updated": note.at}
        yield {"entry": "note", "counts": False, **written, **gone}
    yield from (row | gone for row in _assessments(trail.full_text))


def _assessments(assessing: Assessing) -> Iterator[Row]:
    withdrawn = {withdrawal.annotation: withdrawal.at for withdrawal in assessing.withdrawals}
    standing, settlement = assessing.standing, assessing.settlement
    for each in assessing.entries:
        row = {
            "entry": "full-text vote" if each.annotation else "full-text settlement",
            "reviewer": each.reviewer,
            "vote": each.eligibility or "unknown",
            "counts": each == settlement if settlement else each in standing,
            "status": "stands" if each in (*standing, settlement) else "replaced",
            "reasons": each.reason,
            "note": each.note,
            "created": each.at,
            "updated": each.at,
        }
        at = withdrawn.get(each.annotation or 0)
        yield row | (_withdrawn(at) if at else {})


def _studies(state: ReviewState) -> Iterator[Row]:
    for event in state.history.events:
        if isinstance(event, Study):
            what = "reports of one study: tasks" if len(event.tasks) > 1 else "stands alone: task"
            note = f"{what} {listed([str(task) for task in event.tasks])}"
            row = {"task": event.tasks[0], "entry": "study", "reviewer": event.by, "note": note}
            yield row | {"created": event.at, "updated": event.at}


def _answer(trail: Trail, answer: Answer) -> Row:
    skips = (skip for skip in trail.bare_skips.values() if skip.reviewer in trail.skipped_by)
    stands = answer in (*trail.standing, trail.settlement, *skips)
    row = {
        "reviewer": answer.reviewer,
        "vote": answer.choice,
        "counts": answer in trail.deciding,
        "status": "stands" if stands else "replaced",
        "reasons": answer.reasons,
        "note": answer.note,
        "created": answer.at,
        "updated": answer.at,
        "final_decision_ticked": not isinstance(answer, Vote),
    }
    if not isinstance(answer, Vote):
        route = "changed criteria" if trail.rescreened else "conflict"
        return row | {"entry": "settlement", "reached_by": route}
    first = trail.first_vote_of(answer.reviewer) or answer
    last = trail.latest.get(answer.annotation, answer)
    reading = trail.first_reading
    return row | {
        "entry": "skip" if answer.is_skip else "vote",
        "vote": _choice(answer),
        "status": "meaning in doubt" if answer.is_in_doubt else row["status"],
        "first_vote": _choice(answer if answer.is_skip else first),
        "edited_by": last.reviewer if last.reviewer != answer.reviewer else "",
        "created": answer.began,
        "mode": answer.mode,
        "shown": answer.shown,
        "accepted_preselection": answer.accepted_preselection,
        "model": answer.model,
        "reached_by": f"the annotation of {answer.owner}" if answer.owner else answer.route,
        "probability_before_first_vote": reading and reading.probability,
    }


def _choice(vote: Vote) -> str:
    return vote.choice or ", ".join(vote.wording) or "unknown"


def _withdrawn(at: datetime, by: str = "") -> Row:
    return {"status": "withdrawn", "counts": False, "withdrawn": at, "withdrawn_by": by}


def _cell(value: Any) -> Any:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, datetime):
        return value.astimezone(UTC).isoformat(timespec="seconds")
    return value
