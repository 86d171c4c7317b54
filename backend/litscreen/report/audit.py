"""The audit file: every decision, with who made it, when, and which model ranked the record."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from litscreen.records.record import Choice
from litscreen.records.writing import write_table
from litscreen.review.decisions import Vote, deciding_votes
from litscreen.review.random_check import sampled_task_ids
from litscreen.review.state import Entry, ReviewState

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
)


def write_audit(state: ReviewState, path: Path) -> None:
    write_table(path, COLUMNS, ([row.get(name) for name in COLUMNS] for row in audit_rows(state)))


def audit_rows(state: ReviewState) -> Iterator[dict[str, Any]]:
    """Imported decisions, then votes and skips in the order cast. An unread record has no row."""
    for entry in state.entries:
        if imported := entry.record.imported:
            yield {
                **_about(entry),
                "reviewer": f"imported from {imported.origin}",
                "vote": imported.choice,
                "counts": _yes(not deciding_votes(entry.votes, 1)),
                "reasons": imported.reasons,
                "note": imported.note,
                "reached_by": "import",
            }
    sampled = sampled_task_ids(state)
    votes = [(vote, entry) for entry in state.entries for vote in entry.votes]
    for vote, entry in sorted(votes, key=lambda pair: (pair[0].created_at, pair[0].id)):
        yield {
            **_about(entry),
            "reviewer": vote.reviewer,
            "edited_by": vote.edited_by,
            "vote": vote.choice.value,
            "first_vote": vote.first_choice.value,
            "final_decision_ticked": _yes(vote.settles),
            "counts": _yes(vote in deciding_votes(entry.votes, state.settings.reviewers)),
            "reasons": vote.reasons,
            "note": vote.note,
            "created": _time(vote.created_at),
            "updated": _time(vote.updated_at),
            "mode": vote.mode,
            "accepted_preselection": _yes(vote.accepted_preselection),
            "model": vote.model_version,
            "reached_by": _reached_by(state, entry, vote, sampled),
            "probability_before_first_vote": entry.probability_when_drawn,
        }


def _about(entry: Entry) -> dict[str, Any]:
    return {
        "task": entry.task_id,
        "record": entry.record.id,
        "title": entry.record.title,
        "current_decision": entry.decision.value,
    }


def _reached_by(state: ReviewState, entry: Entry, vote: Vote, sampled: set[int]) -> str:
    if entry.task_id in sampled:
        return "random check"
    if entry.drawn:
        return "ranking"
    is_logged = state.ranks_queue and not state.history_lost and vote.choice is not Choice.SKIP
    return "outside the ranking" if is_logged else ""


def _yes(value: bool) -> str:
    return "yes" if value else "no"


def _time(at: datetime) -> str:
    return at.astimezone(UTC).isoformat(timespec="seconds")
