"""What a reviewer has put off or left unsaved."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from litscreen.review.log import Draft
from litscreen.review.state import Entry, ReviewState


@dataclass(frozen=True)
class Waiting:
    reviewer: str
    kind: Literal["skipped", "postponed", "unsaved", "taken over"]
    entry: Entry
    annotation: int | None = None
    """The reviewer's own, where the queue cannot serve the record."""
    draft: Draft | None = None

    @property
    def comes_by_the_queue(self) -> bool:
        """The table would open such a record on the other reviewer's vote."""
        return self.annotation is None and self.entry.decision.needs_a_vote


def waiting_for_reviewers(state: ReviewState) -> tuple[Waiting, ...]:
    touched = (entry for entry in state.entries if entry.trail.answers or entry.trail.drafts)
    found = (item for entry in touched for item in _waiting(entry))
    return tuple(sorted(found, key=lambda item: (item.reviewer, item.kind, item.entry.task_id)))


def count_records(waiting: tuple[Waiting, ...], kind: str) -> int:
    return len({item.entry.task_id for item in waiting if item.kind == kind})


def _waiting(entry: Entry) -> Iterator[Waiting]:
    trail, is_open = entry.trail, entry.decision.needs_a_vote
    skippers = trail.skipped_by if is_open else []
    chosen = {answer.reviewer: answer.choice for answer in trail.standing}
    kept = trail.latest.keys() - trail.bare_skips if is_open else set()
    # Label Studio serves nobody a record on which they have an annotation.
    owned = {v.owner or v.reviewer: v.annotation for v in trail.votes if v.annotation in kept}
    for reviewer in skippers:
        yield Waiting(reviewer, "skipped", entry, owned.get(reviewer))
    for reviewer in {vote.owner for vote in trail.standing} & owned.keys() - {*chosen, *skippers}:
        yield Waiting(reviewer, "taken over", entry, owned[reviewer])
    for draft in trail.drafts:
        if draft.reviewer in skippers:
            continue
        if is_open and trail.postponed_at and draft.reviewer not in chosen:
            yield Waiting(draft.reviewer, "postponed", entry, None, draft)
        elif draft.choice and not draft.set_aside:
            # A form that was filled in and left matters only if the review now says otherwise.
            saved = chosen.get(draft.reviewer, entry.decision)
            if str(draft.choice) != str(saved):
                yield Waiting(draft.reviewer, "unsaved", entry, draft.annotation, draft)
