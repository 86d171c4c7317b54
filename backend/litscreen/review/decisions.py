"""The one rule for a record's current decision, shared by learner, stopping test and export."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum


class Choice(StrEnum):
    INCLUDE = "include"
    EXCLUDE = "exclude"
    MAYBE = "maybe"
    DUPLICATE = "duplicate"
    SKIP = "skip"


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
        """What the learner is taught. Maybe goes on to full text, so it is an include."""
        if self in (Decision.INCLUDE, Decision.MAYBE):
            return True
        return False if self is Decision.EXCLUDE else None


def current_decision(votes: Sequence[Vote], reviewers: int, imported: str | None) -> Decision:
    """Each reviewer's latest vote counts; a person's vote outranks an imported decision."""
    cast = sorted((v for v in votes if v.choice is not Choice.SKIP), key=lambda v: v.updated_at)
    if not cast:
        return Decision(imported) if imported else Decision.UNREAD
    if settling := [vote for vote in cast if vote.settles]:
        return Decision(settling[-1].choice)
    latest = {vote.reviewer: vote.choice for vote in cast}
    if len(latest) < reviewers:
        return Decision.AWAITING_SECOND
    choices = set(latest.values())
    if choices == {Choice.INCLUDE, Choice.MAYBE}:
        return Decision.INCLUDE
    return Decision(choices.pop()) if len(choices) == 1 else Decision.CONFLICT
