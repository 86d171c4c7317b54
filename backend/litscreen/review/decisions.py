"""The one rule for a record's current decision, shared by learner, stopping test and export."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from litscreen.records.record import Choice


@dataclass(frozen=True, slots=True)
class Vote:
    """One annotation in Label Studio."""

    id: int
    reviewer: str
    choice: Choice
    created_at: datetime
    updated_at: datetime
    first_choice: Choice
    """The choice before any edit, which is what agreement is measured on."""
    reasons: tuple[str, ...] = ()
    note: str = ""
    settles: bool = False
    """The reviewer ticked "Final decision" to settle a conflict."""
    mode: str = ""
    """The pre-annotation mode in force when the vote was cast."""
    accepted_preselection: bool = False
    model_version: str = ""
    """The model that had ranked the queue."""
    edited_by: str = ""
    """Whoever changed it last, if that was not its reviewer."""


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


def current_decision(votes: Sequence[Vote], reviewers: int, imported: str | None) -> Decision:
    """Each reviewer's latest vote counts; a person's vote outranks an imported decision."""
    counted = deciding_votes(votes, reviewers)
    if not counted:
        return Decision(imported) if imported else Decision.UNREAD
    if len(counted) < reviewers and not _settling_vote(votes, reviewers):
        return Decision.AWAITING_SECOND
    choices = {vote.choice for vote in counted}
    if choices == {Choice.INCLUDE, Choice.MAYBE}:
        return Decision.INCLUDE
    return Decision(choices.pop()) if len(choices) == 1 else Decision.CONFLICT


def learning_label(votes: Sequence[Vote], reviewers: int, imported: str | None) -> bool | None:
    """What the learner is taught: the current decision, or else a lone first vote.

    Otherwise a reviewer who is far ahead would get a ranking that learns nothing. An open
    conflict teaches nothing.
    """
    decision = current_decision(votes, reviewers, imported)
    if decision is Decision.AWAITING_SECOND:
        decision = current_decision(votes, 1, imported)
    return decision.label


def deciding_votes(votes: Sequence[Vote], reviewers: int) -> list[Vote]:
    """The vote that settled the record, or else each reviewer's latest. Skips are no votes."""
    if not votes:
        return []
    if settling := _settling_vote(votes, reviewers):
        return [settling]
    return list({vote.reviewer: vote for vote in _cast(votes)}.values())


def _settling_vote(votes: Sequence[Vote], reviewers: int) -> Vote | None:
    """A "Final decision" holds once enough people have voted or skipped, until a later vote
    contradicts it. So a box ticked by mistake cannot silence the second reviewer."""
    if len({vote.reviewer for vote in votes}) < reviewers:
        return None
    settling = None
    for vote in _cast(votes):
        if vote.settles:
            settling = vote
        elif settling and vote.choice is not settling.choice:
            settling = None
    return settling


def _cast(votes: Sequence[Vote]) -> list[Vote]:
    cast = (vote for vote in votes if vote.choice is not Choice.SKIP)
    return sorted(cast, key=lambda vote: (vote.updated_at, vote.id))
