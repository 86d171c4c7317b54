"""Whether the searches found the papers that the team expects, and where they stand."""

from bisect import bisect_right
from dataclasses import dataclass

from litscreen.records.references import Match, find_references
from litscreen.review.decisions import Decision
from litscreen.review.state import Entry, ReviewState

KEY_PAPER = "the team's key papers"
"""The origin of the decision that a key paper gets when it is taught to the model."""


@dataclass(frozen=True)
class Found:
    entry: Entry
    place: int | None
    """Among the unread records, from 1. A vote would show in the score of any other."""

    @property
    def is_taught(self) -> bool:
        return is_taught(self.entry)


@dataclass(frozen=True)
class KeyPaper:
    match: Match
    found: tuple[Found, ...]
    """Empty if the searches missed it."""


def is_taught(entry: Entry) -> bool:
    return bool(entry.imported and entry.imported.origin == KEY_PAPER)


def locate_key_papers(state: ReviewState) -> list[KeyPaper]:
    history, entries = state.history, {entry.task_id: entry for entry in state.entries}
    unread = (entry for entry in state.entries if entry.decision is Decision.UNREAD)
    scores = sorted(entry.probability or 0 for entry in unread)

    def found(entry: Entry) -> Found:
        if entry.decision is not Decision.UNREAD or entry.probability is None:
            return Found(entry, None)
        return Found(entry, len(scores) - bisect_right(scores, entry.probability) + 1)

    records = {task: entry.record for task, entry in entries.items()}
    papers = [
        KeyPaper(match, tuple(found(entries[task]) for task in kept if task in entries))
        for match in find_references(history.key_papers, records)
        for kept in [dict.fromkeys(map(history.kept_for, match.keys))]
    ]
    # One that has left the list stays in view for as long as it counts as included.
    listed = {hit.entry.task_id for paper in papers for hit in paper.found}
    unlisted = (e for e in state.entries if is_taught(e) and e.task_id not in listed)
    return papers + [
        KeyPaper(Match(e.record.title, "title", (e.task_id,), is_sure=True), (found(e),))
        for e in unlisted
        if not e.trail.is_copy
    ]
