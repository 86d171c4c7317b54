"""The targeted second reading: what it has found, what is still due, and what goes next."""

import random
from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from litscreen.review.decisions import Decision, learning_label
from litscreen.review.log import Route, Selection
from litscreen.review.samples import can_be_reread
from litscreen.review.state import Entry, ReviewState
from litscreen.review.trail import INCLUDES
from screeners.stopping.second_reading import SecondReadingRule

FEWEST_WAITING = 10
"""For each person, so that nobody's queue runs dry between two rounds."""
_GROWTH = 1.1
"""First readings that go on a little after the second has begun do not raise its floor."""


@dataclass(frozen=True)
class SecondReading:
    rule: SecondReadingRule
    has_begun: bool
    first_read: int
    """The records to which the rule's shares apply."""
    found: int
    open: tuple[Entry, ...]
    """Chosen, and waiting for their second reader."""
    includes_due: tuple[Entry, ...]
    excludes_due: tuple[Entry, ...]
    """These two are not chosen yet. The excludes stand most doubted first."""
    includes_read: int
    excludes_read: int
    misses: int
    """Excludes that are now included."""
    dropped: int
    """Includes that are now excluded."""
    unsettled: int

    @property
    def to_go(self) -> int:
        """If no further miss turns up."""
        return len(self.open) + len(self.includes_due) + len(self.excludes_due)

    @property
    def read_twice(self) -> int:
        return self.includes_read + self.excludes_read

    def forecast(self, first_readings_to_go: int) -> int:
        """The fewest second readings that are left, once the first reading has ended."""
        if self.has_begun:
            return self.to_go
        read = self.first_read + first_readings_to_go
        return self.found + min(self.rule.excludes_due([], read, self.found), read - self.found)


def second_reading(state: ReviewState) -> SecondReading | None:
    """None unless the protocol has one, or once had."""
    history, is_on = state.history, state.settings.second_reading
    selections = history.selections_for(Route.SECOND_READING)
    if not (is_on or selections):
        return None
    rule = SecondReadingRule(state.settings.second_reading_floor)
    read = {entry.task_id: entry for entry in state.entries if can_be_reread(entry)}
    doubted = dict.fromkeys(task for selection in selections for task in selection.doubted)
    chosen = [read[task] for each in selections for task in each.tasks if task in read]
    twice = [entry for entry in chosen if entry.trail.reread_for is Route.SECOND_READING]
    were_included = [entry.trail.when_compared[0].choice in INCLUDES for entry in twice]
    outcomes = Counter(zip(were_included, (entry.decision.label for entry in twice), strict=True))
    found = sum(bool(learning_label(entry.trail, None)) for entry in read.values())
    first_read = _first_read(list(read.values()), selections)
    missed = [task in read and bool(learning_label(read[task].trail, None)) for task in doubted]
    once = [e for e in read.values() if is_on and len(e.votes) == 1 and not e.decision.is_open]
    excludes = [entry for entry in once if entry.decision is Decision.EXCLUDE]
    return SecondReading(
        rule=rule,
        has_begun=bool(selections) or history.has_stopped,
        first_read=first_read,
        found=found,
        open=tuple(e for e in chosen if is_on and e.decision is Decision.AWAITING_SECOND),
        includes_due=tuple(entry for entry in once if entry.decision.label),
        excludes_due=_most_doubted(
            excludes, rule.excludes_due(missed, first_read, found), selections
        ),
        includes_read=sum(were_included),
        excludes_read=len(twice) - sum(were_included),
        misses=outcomes[False, True],
        dropped=outcomes[True, False],
        unsettled=sum(entry.decision is Decision.CONFLICT for entry in twice),
    )


def next_selection(reading: SecondReading, at: datetime, seed: int) -> Selection | None:
    """Little is chosen ahead, so that each miss bears on what is read next."""
    chance = random.Random(seed)
    includes = chance.sample(reading.includes_due, len(reading.includes_due))
    excludes = list(reading.excludes_due)
    chosen: list[Entry] = []
    doubted: list[Entry] = []
    while (includes or excludes) and _runs_low([*reading.open, *chosen], includes + excludes):
        some, others = reading.rule.batch(len(includes), len(excludes), reading.first_read)
        doubted += excludes[:others]
        chosen += includes[:some] + excludes[:others]
        includes, excludes = includes[some:], excludes[others:]
    if not chosen:
        return None
    return Selection(
        at=at,
        route=Route.SECOND_READING,
        tasks=tuple(entry.task_id for entry in chance.sample(chosen, len(chosen))),
        seed=seed,
        doubted=tuple(entry.task_id for entry in doubted),
        least_doubt=doubted[-1].probability if doubted else None,
    )


def _runs_low(waiting: list[Entry], due: list[Entry]) -> bool:
    """Nobody is served their own records, so each first reader needs enough of the others'."""
    own, to_come = (Counter(entry.votes[0].reviewer for entry in each) for each in (waiting, due))
    could_get_more = (own[name] for name in own if to_come[name] < len(due))
    return len(waiting) - max(could_get_more, default=0) < FEWEST_WAITING


def _first_read(read: list[Entry], selections: list[Selection]) -> int:
    if not selections:
        return len(read)
    by_then = sum(_was_read_by(entry, selections[-1]) for entry in read)
    return len(read) if len(read) > _GROWTH * by_then else by_then


def _most_doubted(
    excludes: list[Entry], due: int, selections: list[Selection]
) -> tuple[Entry, ...]:
    """Beside the rule's, those that came later and looked as doubtful as any that was chosen."""
    ordered = sorted(excludes, key=lambda entry: -(entry.probability or 0))
    bars = [each.least_doubt for each in selections if each.least_doubt is not None]
    late = (entry for entry in ordered[due:] if bars and not _was_read_by(entry, selections[0]))
    return (*ordered[:due], *(e for e in late if (e.probability_when_drawn or 0) >= min(bars)))


def _was_read_by(entry: Entry, selection: Selection) -> bool:
    return min(vote.began for vote in entry.votes) <= selection.at
