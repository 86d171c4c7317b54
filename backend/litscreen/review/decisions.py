"""The one rule for a record's current decision, shared by learner, stopping test and export."""

from collections.abc import Collection
from enum import StrEnum

from litscreen.records.record import Choice
from litscreen.review.history import History
from litscreen.review.trail import Trail


class Decision(StrEnum):
    UNREAD = "unread"
    AWAITING_SECOND = "awaiting second reviewer"
    CONFLICT = "conflict"
    INCLUDE = "include"
    MAYBE = "maybe"
    EXCLUDE = "exclude"
    DUPLICATE = "duplicate"

    @property
    def label(self) -> bool | None:
        """True for an include. Maybe goes on to full text, so it is one."""
        if self in (Decision.INCLUDE, Decision.MAYBE):
            return True
        return False if self is Decision.EXCLUDE else None

    @property
    def is_open(self) -> bool:
        return self in (Decision.UNREAD, Decision.AWAITING_SECOND, Decision.CONFLICT)

    @property
    def needs_a_vote(self) -> bool:
        return self in (Decision.UNREAD, Decision.AWAITING_SECOND)


def current_decision(trail: Trail, reviewers: int, imported: str | None) -> Decision:
    """A settlement outranks the votes, and a person's vote outranks an imported decision."""
    if trail.is_copy:
        return Decision.DUPLICATE
    if trail.settlement:
        return _agreed({trail.settlement.choice})
    if not (trail.standing or trail.is_questioned):
        return Decision(imported) if imported else Decision.UNREAD
    # A conflict shows its votes, so it waits for everyone who is to vote blind.
    is_put_again = trail.rescreened or trail.is_last_copy or not trail.standing
    if trail.people < max(reviewers, trail.readers) and not (is_put_again and trail.is_disputed):
        return Decision.AWAITING_SECOND
    if trail.is_disputed:
        return Decision.CONFLICT
    return _agreed({vote.choice for vote in trail.standing})


def decision_of(history: History, task: int, imported: str | None = None) -> Decision:
    return current_decision(history.trail(task), history.settings.reviewers, imported)


def learning_label(trail: Trail, imported: str | None) -> bool | None:
    """What the learner is taught: the current decision, or else the votes so far.

    Otherwise a reviewer who is far ahead would get a ranking that learns nothing. An open
    conflict teaches nothing, unless a second reader has found a miss.
    """
    decision = current_decision(trail, 1, imported)
    if decision is Decision.CONFLICT and trail.holds_a_miss:
        return True
    if decision is Decision.AWAITING_SECOND and not trail.is_disputed:
        return _agreed({vote.choice for vote in trail.standing}).label
    return decision.label


def awaited_tasks(history: History) -> list[int]:
    """Those of a pilot, a spot check or a second reading that still need a vote, in their order."""
    return [task for task in history.selected if decision_of(history, task).needs_a_vote]


def _agreed(choices: Collection[Choice | None]) -> Decision:
    return Decision.INCLUDE if len(choices) > 1 else Decision(str(next(iter(choices))))
