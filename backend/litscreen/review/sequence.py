"""The decisions that a stopping rule may count, in the order in which they were made."""

from bisect import bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime

from litscreen.records.record import Choice
from litscreen.review.decisions import Decision, learning_label
from litscreen.review.state import Entry, ReviewState

_HALF_DECIDED = (Decision.AWAITING_SECOND, Decision.CONFLICT)


@dataclass(frozen=True)
class Stretch:
    """Decisions that all came from one pool under one set of criteria."""

    decided: tuple[Entry, ...]
    labels: tuple[bool, ...]
    undecided: tuple[Entry, ...]
    found_before: int
    """Includes that the ranking drew before the stretch began."""
    read_before: int

    @property
    def pool_size(self) -> int:
        return len(self.decided) + len(self.undecided)

    @property
    def found(self) -> int:
        return self.found_before + sum(self.labels)


def first_voted_at(entry: Entry) -> datetime | None:
    return min((v.created_at for v in entry.votes if v.choice is not Choice.SKIP), default=None)


def in_screening_order(entries: Iterable[Entry]) -> list[tuple[datetime, Entry]]:
    """The records with a vote, each placed where it was first voted on."""
    voted = [(at, entry) for entry in entries if entry.votes and (at := first_voted_at(entry))]
    return sorted(voted, key=lambda pair: (pair[0], pair[1].task_id))


def is_screened_here(entry: Entry) -> bool:
    return entry.record.imported is None and entry.decision is not Decision.DUPLICATE


def is_in_pool(entry: Entry) -> bool:
    """Imported, hand-picked and duplicate records are no draws, and would fake a clean run."""
    return is_screened_here(entry) and (entry.drawn or entry.decision is Decision.UNREAD)


def unread_additions(state: ReviewState) -> list[int]:
    """The tasks of the unread records that were added after the first vote."""
    began = screening_began(state)
    return [
        entry.task_id
        for entry in state.entries
        if began and entry.added_at and entry.added_at > began and entry.decision is Decision.UNREAD
    ]


def screening_began(state: ReviewState) -> datetime | None:
    return min((vote.created_at for entry in state.entries for vote in entry.votes), default=None)


def criteria_changed_at(state: ReviewState) -> datetime | None:
    """When the question and criteria last stopped being something else, with votes cast under
    them. An edit that was undone before anyone voted is no change."""
    edits = [event for event in state.events if event.kind == "question"]
    if not edits:
        return None
    votes = sorted(vote.created_at for entry in state.entries for vote in entry.votes)
    cast_by = [0, *(bisect_right(votes, edit.at) for edit in edits)]
    changes = [
        edit.at
        for edit, earlier, by_now in zip(edits, cast_by, cast_by[1:], strict=False)
        if by_now > earlier and edit.detail["before"] != edits[-1].detail["after"]
    ]
    return max(changes, default=None)


def stretches(
    state: ReviewState, restart: datetime | None, first_votes: bool = False
) -> list[Stretch]:
    """The stretches that can support a stop. None reaches back past `restart`.

    Decisions made before a record was added say nothing about it. So the first stretch begins
    at the latest addition. A second begins earlier if all later additions have been decided,
    and leaves those out.

    With `first_votes`, a lone vote stands in for the decision and a conflict is an include.
    """

    def label(entry: Entry) -> bool | None:
        if first_votes and entry.decision in _HALF_DECIDED:
            return learning_label(entry.votes, state.settings.reviewers, None) is not False
        return entry.decision.label

    pool = [entry for entry in state.entries if is_in_pool(entry)]
    undecided = tuple(entry for entry in pool if label(entry) is None)
    ordered = in_screening_order(entry for entry in pool if label(entry) is not None)
    whole = _stretch(ordered, undecided, label, _later(restart, _latest_addition(pool)))
    since = _later(restart, _latest_addition(undecided))
    begun = next((at for at, _ in ordered if since is None or at > since), None)
    older = [(at, e) for at, e in ordered if not (begun and e.added_at and e.added_at > begun)]
    if len(older) == len(ordered):
        return [whole]
    return [whole, _stretch(older, undecided, label, since)]


def _stretch(
    ordered: list[tuple[datetime, Entry]],
    undecided: tuple[Entry, ...],
    label: Callable[[Entry], bool | None],
    since: datetime | None,
) -> Stretch:
    start = bisect_right(ordered, since, key=lambda pair: pair[0]) if since else 0
    labels = [bool(label(entry)) for _, entry in ordered]
    decided = tuple(entry for _, entry in ordered[start:])
    return Stretch(decided, tuple(labels[start:]), undecided, sum(labels[:start]), start)


def _latest_addition(entries: Iterable[Entry]) -> datetime | None:
    return _later(*(entry.added_at for entry in entries))


def _later(*times: datetime | None) -> datetime | None:
    return max(filter(None, times), default=None)
