"""A project's records with their decisions, in forms that other tools read back."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from litscreen.records import imported
from litscreen.records.display import as_it_came
from litscreen.records.writing import check_output, write_records
from litscreen.review.full_text import Report, reports
from litscreen.review.log import Answer
from litscreen.review.state import Entry, ReviewState

COVIDENCE_RECORDS = 15_000
COVIDENCE_BYTES = 50_000_000
GROUPS = ("include", "maybe", "exclude", "duplicate", "undecided")


def export_state(state: ReviewState, path: str | os.PathLike[str]) -> None:
    """Write every record. One that nobody has decided carries no label for any tool."""
    _write(state, state.entries, Path(path))


def export_by_decision(state: ReviewState, path: str | os.PathLike[str]) -> dict[Path, int]:
    """One file for each decision, such as `out-include.ris`, in parts that Covidence accepts.

    Returns the number of records in each file. A file of an earlier export under the same name
    that has no records now is emptied, so that its decisions cannot be taken for current ones.
    """
    path = Path(path)
    check_output(path)
    written: dict[Path, int] = {}
    for group in GROUPS:
        entries = [entry for entry in state.entries if _group(entry) == group]
        written |= _write_parts(state, entries, path.with_stem(f"{path.stem}-{group}"))
    ours = re.compile(rf"{re.escape(path.stem)}-(?:{'|'.join(GROUPS)})(?:-part\d+)?")
    for earlier in sorted(path.parent.glob(f"{glob.escape(path.stem)}-*{path.suffix}")):
        if ours.fullmatch(earlier.stem) and earlier not in written:
            _write(state, [], earlier)
            written[earlier] = 0
    return written


def _group(entry: Entry) -> str:
    return "undecided" if entry.decision.is_open else entry.decision.value


def _write_parts(state: ReviewState, entries: list[Entry], path: Path) -> dict[Path, int]:
    written: dict[Path, int] = {}
    start = 0
    while start < len(entries):
        part = path.with_stem(f"{path.stem}-part{len(written) + 1}") if written else path
        count = min(len(entries) - start, COVIDENCE_RECORDS)
        _write(state, entries[start : start + count], part)
        while (size := part.stat().st_size) > COVIDENCE_BYTES and count > 1:
            count = max(int(0.95 * count * COVIDENCE_BYTES / size), 1)
            _write(state, entries[start : start + count], part)
        written[part] = count
        start += count
    return written


def _write(state: ReviewState, entries: Sequence[Entry], path: Path) -> None:
    reviewers = sorted({vote.reviewer for entry in entries for vote in entry.votes})
    if path.suffix.lower() == ".ris":
        # RIS has no columns; its list of votes names each reviewer.
        reviewers = []
    columns = [_columns(entry, reviewers) for entry in entries]
    if sought := reports(state):
        for entry, own in zip(entries, columns, strict=True):
            own |= _full_text_columns(entry, sought.get(entry.task_id))
    write_records(path, [as_it_came(entry.record) for entry in entries], columns, for_excel=True)


def _columns(entry: Entry, reviewers: list[str]) -> dict[str, Any]:
    trail, deciding = entry.trail, entry.trail.deciding
    notes = [note for _, note in trail.kept_notes]
    columns: dict[str, Any] = {
        imported.DECISION: entry.decision.value,
        imported.ASREVIEW_LABEL: imported.LABELS.get(entry.decision.value),
        imported.REASONS: list(trail.reasons),
        imported.NOTES: "",
        imported.ORIGIN: "",
    }
    if (earlier := entry.record.imported) and not deciding:
        columns |= imported.decision_columns(earlier)
        notes.insert(0, earlier.note)
    columns[imported.NOTES] = "\n".join(dict.fromkeys(filter(None, notes)))
    chosen = {vote.reviewer: _choice(vote) for vote in entry.votes}
    for reviewer in reviewers:
        columns[f"litscreen_vote ({reviewer})"] = chosen.get(reviewer, "")
    return columns | {
        imported.VOTES: list(_history(entry)),
        "litscreen_score": None if entry.probability is None else round(entry.probability, 6),
        "litscreen_time": _time(max(answer.at for answer in deciding)) if deciding else "",
        "litscreen_settled_by": trail.settlement.reviewer if trail.settlement else "",
        imported.SOURCES: [f"{s.file} #{s.position}" for s in entry.record.sources],
        "litscreen_task": entry.task_id,
    }


def _full_text_columns(entry: Entry, report: Report | None) -> dict[str, Any]:
    assessing, outcome = entry.trail.full_text, report and report.outcome
    votes = [
        imported.describe_vote(
            f"{each.reviewer} at {_time(each.at)}{'' if each.annotation else ', final'}",
            each.eligibility or "unknown",
            tuple(filter(None, [each.reason])),
            each.note,
        )
        for each in (*assessing.standing, *filter(None, [assessing.settlement]))
    ]
    return {
        "litscreen_full_text": str(report.status) if report else "",
        "litscreen_full_text_reason": outcome.reason if outcome else "",
        "litscreen_full_text_votes": votes,
        "litscreen_study": report and report.study,
    }


def _history(entry: Entry) -> Iterator[str]:
    settlement = entry.trail.settlement
    if entry.trail.deciding and entry.record.imported:
        yield imported.describe(entry.record.imported)
    for answer in (*entry.votes, *filter(None, [settlement])):
        who = f"{answer.reviewer} at {_time(answer.at)}{', final' if answer is settlement else ''}"
        yield imported.describe_vote(who, _choice(answer), answer.reasons, answer.note)


def _choice(answer: Answer) -> str:
    return str(answer.choice or "unknown")


def _time(moment: datetime) -> str:
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
