"""The decisions that a stopping rule may count, in the order in which they were served."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

from litscreen.review.decisions import Decision, learning_label
from litscreen.review.log import Amendment, Route
from litscreen.review.state import Entry, ReviewState
from litscreen.review.wording import words_of

HALF_DECIDED = (Decision.AWAITING_SECOND, Decision.CONFLICT)
Label = Callable[[Entry], bool | None]


@dataclass(frozen=True)
class Stretch:
    """Decisions that all came from one pool under one set of criteria."""

    decided: tuple[Entry, ...]
    labels: tuple[bool, ...]
    undecided: tuple[Entry, ...]
    found_before: int
    """Includes that the ranking drew before the stretch began."""
    read_before: int
    since: datetime | None
    unsure: int
    """Includes among all these that are not known to have been drawn."""

    @property
    def pool_size(self) -> int:
        return len(self.decided) + len(self.undecided)

    @property
    def found(self) -> int:
        return self.found_before + sum(self.labels)


def in_screening_order(entries: Iterable[Entry]) -> list[tuple[datetime, Entry]]:
    """The records with a vote, each placed where it first reached a person."""
    voted = [(at, entry) for entry in entries if entry.trail.deciding and (at := entry.reached_at)]
    return sorted(voted, key=lambda pair: (pair[0], pair[1].task_id))


def label_so_far(entry: Entry) -> bool | None:
    """A lone vote stands in for the decision, and a conflict is an include."""
    if entry.decision in HALF_DECIDED:
        return learning_label(entry.trail, None) is not False
    return entry.decision.label


def is_screened_here(entry: Entry) -> bool:
    return not entry.imported and entry.decision is not Decision.DUPLICATE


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
    return min(filter(None, (entry.reached_at for entry in state.entries)), default=None)


def criteria_changed_at(state: ReviewState) -> datetime | None:
    """When the question and criteria last stopped being something else, with votes cast under
    them. An edit that was undone before anyone voted is no change, nor is a clarification."""
    stated = list(_meanings_stated(state))
    edits = [(at, before) for (_, before), (at, after) in pairwise(stated) if before != after]
    if not edits:
        return None
    votes = sorted(vote.began for entry in state.entries for vote in entry.votes)
    cast_by = [0, *(bisect_right(votes, at) for at, _ in edits)]
    changes = [
        at
        for (at, before), (earlier, by_now) in zip(edits, pairwise(cast_by), strict=True)
        if by_now > earlier and before != stated[-1][1]
    ]
    return max(changes, default=None)


def _meanings_stated(state: ReviewState) -> Iterator[tuple[datetime, int]]:
    """Each statement of the question, with a number that clarified wordings share."""
    meanings: dict[tuple[str, ...], int] = {}
    current = 0
    for number, event in enumerate(state.history.events):
        if isinstance(event, Amendment) and (words := words_of(event.protocol.question)):
            current = current if event.clarification else meanings.get(words, number)
            meanings[words] = current
            yield event.at, current


def excluded_under_earlier_criteria(state: ReviewState) -> list[Entry]:
    """Likeliest first."""
    changed_at = criteria_changed_at(state)
    found = [
        entry
        for entry in state.entries
        if changed_at and entry.decision is Decision.EXCLUDE
        for decided_at in [min((a.at for a in entry.trail.deciding), default=entry.added_at)]
        if decided_at and decided_at < changed_at
    ]
    return sorted(found, key=lambda entry: -(entry.probability or 0))


def readings(
    state: ReviewState, restart: datetime | None, first_votes: bool = False
) -> list[list[Stretch]]:
    """For each way to read the log, the stretches that can support a stop.

    Label Studio does not say whom it served what. So where an include is not known to have been
    drawn, there is a second reading in which it was: leaving it out could fake a clean run.

    With `first_votes`, a half-decided record counts with its `label_so_far`. That is always so
    for a record that had been decided before it went to a second reader.
    """

    def label(entry: Entry) -> bool | None:
        goes_by_votes = first_votes or entry.trail.readers > 1
        return label_so_far(entry) if goes_by_votes else entry.decision.label

    def may_have_been_drawn(entry: Entry) -> bool:
        unsure = entry.route in (Route.OUTSIDE, Route.UNKNOWN) and not entry.record.imported
        return unsure or (not entry.drawn and entry.task_id in state.history.offered)

    pool = [entry for entry in state.entries if is_in_pool(entry)]
    unsure = [e for e in state.entries if e.votes and label(e) and may_have_been_drawn(e)]
    pools = [pool, pool + unsure] if unsure else [pool]
    return [_stretches(each, label, restart) for each in pools]


def _stretches(pool: list[Entry], label: Label, restart: datetime | None) -> list[Stretch]:
    """None reaches back past `restart`.

    Decisions made before a record was added say nothing about it. So the first stretch begins
    at the latest addition. A second begins earlier if all later additions have been decided,
    and leaves those out.
    """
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
    label: Label,
    since: datetime | None,
) -> Stretch:
    start = bisect_right(ordered, since, key=lambda pair: pair[0]) if since else 0
    labels = [bool(label(entry)) for _, entry in ordered]
    decided = tuple(entry for _, entry in ordered[start:])
    unsure, before = sum(not entry.drawn for _, entry in ordered), sum(labels[:start])
    return Stretch(decided, tuple(labels[start:]), undecided, before, start, since, unsure)


def _latest_addition(entries: Iterable[Entry]) -> datetime | None:
    return _later(*(entry.added_at for entry in entries))


def _later(*times: datetime | None) -> datetime | None:
    return max(filter(None, times), default=None)
