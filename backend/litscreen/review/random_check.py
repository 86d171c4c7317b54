"""The random check of the unread records: its draw, and what its decisions show."""

import random
from dataclasses import dataclass
from datetime import datetime

from litscreen.review.decisions import Decision
from litscreen.review.log import RandomDraw, Route
from litscreen.review.sequence import criteria_changed_at
from litscreen.review.state import ReviewState
from litscreen.review.wording import day
from screeners.errors import ScreeningError
from screeners.stopping import recall_bound, sample_size


@dataclass(frozen=True)
class RandomCheck:
    drawn_at: datetime
    seed: int
    unread_at_draw: int
    found_at_draw: int
    size: int
    decided: int
    includes: int
    confidence: float
    recall_bound: float | None
    """None until every record of the sample is decided."""
    outdated: bool
    """Records were added or the criteria changed after the draw."""

    def points_below(self, recall: float) -> bool:
        """Whether the sample's includes, scaled to all unread records, put recall below this."""
        if not self.includes:
            return False
        all_includes = self.found_at_draw + self.includes * self.unread_at_draw / self.size
        return self.found_at_draw + self.includes < recall * all_includes


def planned_size(state: ReviewState, size: int | None = None) -> int:
    """`size`, or else the smallest that shows the recall target if the sample holds no include.

    Raises if no check can be drawn now.
    """
    if earlier := _event(state):
        raise ScreeningError(
            f"The random check was drawn on {day(earlier.at)}. It can be drawn only once: "
            "drawing until a sample passes would void its confidence."
        )
    unread, found, settings = len(_unread(state)), _found(state), state.settings
    if not unread:
        raise ScreeningError("No record is unread, so there is nothing to check.")
    if not found:
        raise ScreeningError("A random check can be drawn once an include has been found.")
    if size is None:
        return max(1, sample_size(unread, found, settings.recall, settings.confidence))
    if not 1 <= size <= unread:
        raise ScreeningError(
            f"Choose a sample size from 1 to {unread:,}, the number of unread records."
        )
    return size


def draw(state: ReviewState, at: datetime, seed: int, size: int | None = None) -> RandomDraw:
    size, unread = planned_size(state, size), _unread(state)
    return RandomDraw(
        at=at,
        tasks=tuple(random.Random(seed).sample(unread, size)),
        seed=seed,
        unread=len(unread),
        found=_found(state),
        confidence=state.settings.confidence,
    )


def random_check(state: ReviewState) -> RandomCheck | None:
    event = _event(state)
    if event is None:
        return None
    sampled, routes = event.tasks, state.history.asked_first
    sample = [e.decision for e in state.entries if routes.get(e.task_id) is Route.RANDOM_CHECK]
    # Nobody knows what a deleted record was, so it counts against the bound.
    deleted = len(sampled) - len(sample)
    includes = sum(bool(decision.label) for decision in sample)
    decided = deleted + sum(not decision.is_open for decision in sample)
    # An include that was taken back since must not prop up the bound.
    found = min(event.found, _found(state, before=event.at))
    bound = None
    if decided == len(sampled):
        worst = includes + deleted
        bound = recall_bound(event.unread, found, decided, worst, event.confidence)
        bound *= (found + includes) / (found + worst or 1)
    changed_at = criteria_changed_at(state)
    outdated = bool(changed_at and changed_at > event.at) or any(
        entry.added_at and entry.added_at > event.at and entry.decision is Decision.UNREAD
        for entry in state.entries
    )
    return RandomCheck(
        drawn_at=event.at,
        seed=event.seed,
        unread_at_draw=event.unread,
        found_at_draw=found,
        size=len(sampled),
        decided=decided,
        includes=includes,
        confidence=event.confidence,
        recall_bound=bound,
        outdated=outdated,
    )


def _event(state: ReviewState) -> RandomDraw | None:
    return next((e for e in state.history.events if isinstance(e, RandomDraw)), None)


def _unread(state: ReviewState) -> list[int]:
    return sorted(entry.task_id for entry in state.entries if entry.decision is Decision.UNREAD)


def _found(state: ReviewState, before: datetime | None = None) -> int:
    includes = (e for e in state.entries if e.decision.label and e.votes)
    return sum(before is None or min(v.began for v in e.votes) <= before for e in includes)
