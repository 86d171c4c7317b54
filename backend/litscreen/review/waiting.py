"""What a reviewer has put off or left unsaved."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from litscreen.review.decisions import Decision
from litscreen.review.log import Draft
from litscreen.review.state import Entry, ReviewState


@dataclass(frozen=True)
class Waiting:
    reviewer: str
    kind: Literal["skipped", "postponed", "unsaved", "taken over", "deleted"]
    entry: Entry
    annotation: int | None = None
    """The reviewer's own, where the queue cannot serve the record."""
    draft: Draft | None = None

    @property
    def comes_by_the_queue(self) -> bool:
        """The table would open such a record on the other reviewer's vote."""
        return self.annotation is None and self.entry.decision.needs_a_vote

    @property
    def conflict_task(self) -> int | None:
        """Where a change to a settlement is, in the project of conflicts."""
        settlement = self.entry.trail.settlement
        return (
            settlement.served_as
            if settlement and settlement.annotation == self.annotation
            else None
        )


def waiting_for_reviewers(state: ReviewState) -> tuple[Waiting, ...]:
    touched = (entry for entry in state.entries if entry.trail.answers or entry.trail.drafts)
    found = (item for entry in touched for item in _waiting(entry))
    return tuple(sorted(found, key=lambda item: (item.reviewer, item.kind, item.entry.task_id)))


def count_records(waiting: tuple[Waiting, ...], kind: str) -> int:
    return len({item.entry.task_id for item in waiting if item.kind == kind})


def _waiting(entry: Entry) -> Iterator[Waiting]:
    trail, is_open = entry.trail, entry.decision.needs_a_vote
    skippers = trail.skipped_by if is_open else []
    chosen = {vote.reviewer for vote in trail.standing}
    kept = trail.latest.keys() - trail.bare_skips if is_open else set()
    # Label Studio serves nobody a record on which they have an annotation.
    owned = {v.owner or v.reviewer: v.annotation for v in trail.votes if v.annotation in kept}
    for reviewer in skippers:
        yield Waiting(reviewer, "skipped", entry, owned.get(reviewer))
    for reviewer in {vote.owner for vote in trail.standing} & owned.keys() - {*chosen, *skippers}:
        yield Waiting(reviewer, "taken over", entry, owned[reviewer])
    if entry.decision is Decision.UNREAD and not skippers:
        deleted = (v for v in trail.votes if v.annotation in trail.withdrawn and not v.is_skip)
        yield from (Waiting(who, "deleted", entry) for who in {vote.reviewer for vote in deleted})
    for draft in trail.drafts:
        if draft.reviewer in skippers:
            continue
        if is_open and trail.postponed_at and draft.reviewer not in chosen:
            yield Waiting(draft.reviewer, "postponed", entry, None, draft)
        elif draft.choice and not draft.set_aside and _is_at_odds(entry, draft):
            yield Waiting(draft.reviewer, "unsaved", entry, draft.annotation, draft)


def _is_at_odds(entry: Entry, draft: Draft) -> bool:
    """A new form that was filled in and left matters only if the review now says otherwise."""
    own = (vote.choice for vote in entry.votes if vote.reviewer == draft.reviewer)
    return draft.annotation is not None or str(draft.choice) != str(next(own, entry.decision))
