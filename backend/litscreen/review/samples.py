"""The pilot and the spot check: records drawn at random, which several people read blind."""

import math
import random
from dataclasses import dataclass
from datetime import datetime

from litscreen.records.record import Choice
from litscreen.review.decisions import Decision
from litscreen.review.log import Amendment, PilotEnd, Route, Selection, Vote
from litscreen.review.reviewers import independent_votes
from litscreen.review.state import Entry, ReviewState
from litscreen.review.trail import INCLUDES
from screeners.agreement import Agreement, fleiss_kappa
from screeners.errors import ScreeningError

LARGEST_PILOT, MOST_PILOT_READERS = 500, 50
SPOT_CHECK_BLOCK = 30
"""A spot check is drawn whenever this many more records have been read, and at the end."""


@dataclass(frozen=True)
class Comparison:
    entry: Entry
    votes: tuple[Vote, ...]
    """As first cast."""


@dataclass(frozen=True)
class Sample:
    route: Route
    drawn_at: datetime
    seed: int
    size: int
    among: int
    """The records that a spot check was drawn from."""
    readers: int
    open: int
    compared: int
    """Records that need no further vote, and have two or more independent ones."""
    kappa: float | None
    kappa_name: str
    disagreements: tuple[Comparison, ...]
    misses: int
    """Records that the first reader excluded, and that are now included."""

    @property
    def observed(self) -> float | None:
        """The share of records on which all agreed."""
        return 1 - len(self.disagreements) / self.compared if self.compared else None


def samples(state: ReviewState) -> tuple[Sample, ...]:
    """Each pilot, and then the spot check."""
    history = state.history
    drawn = [[pilot] for pilot in history.selections_for(Route.PILOT)]
    drawn += filter(None, [history.selections_for(Route.SPOT_CHECK)])
    return tuple(_sample(state, selections) for selections in drawn)


def has_open_pilot(drawn: tuple[Sample, ...]) -> bool:
    return any(sample.route is Route.PILOT and sample.open for sample in drawn)


def draw_pilot(state: ReviewState, size: int, readers: int, at: datetime, seed: int) -> Selection:
    if has_open_pilot(samples(state)):
        raise ScreeningError("A pilot is under way. Finish it or end it first.")
    if state.history.stop:
        raise ScreeningError("Screening has stopped, so it is too late for a pilot.")
    if not 2 <= readers <= MOST_PILOT_READERS:
        raise ScreeningError(f"A pilot takes 2 to {MOST_PILOT_READERS} people.")
    untouched = (e for e in state.entries if e.decision is Decision.UNREAD and not e.trail.answers)
    checked = set(state.history.blind_tasks)
    unread = sorted(entry.task_id for entry in untouched if entry.task_id not in checked)
    if not unread:
        raise ScreeningError("No record is unread, so there is none for a pilot.")
    if not 1 <= size <= (most := min(len(unread), LARGEST_PILOT)):
        raise ScreeningError(f"Choose 1 to {most:,} records for the pilot.")
    tasks = tuple(random.Random(seed).sample(unread, size))
    return Selection(at=at, route=Route.PILOT, tasks=tasks, seed=seed, readers=readers)


def spot_checks_due(state: ReviewState) -> int:
    return sum(due for due, _ in _to_draw(state))


def draw_spot_check(state: ReviewState, at: datetime, seed: int, is_last: bool) -> Selection | None:
    """`seed` counts only for the first draw. Each later one follows from that."""
    (behind, passed), (due, fresh) = _to_draw(state)
    if not (behind or (due and (is_last or len(fresh) >= SPOT_CHECK_BLOCK))):
        return None
    earlier = state.history.selections_for(Route.SPOT_CHECK)
    seed = earlier[0].seed if earlier else seed
    chance = random.Random(seed + len(earlier))
    return Selection(
        at=at,
        route=Route.SPOT_CHECK,
        tasks=(*chance.sample(passed, behind), *chance.sample(fresh, due)),
        seed=seed,
        among=tuple(fresh),
        share=state.settings.spot_check,
    )


def _to_draw(state: ReviewState) -> tuple[tuple[int, list[int]], tuple[int, list[int]]]:
    """How many, and from which: of the records that a smaller share passed by, and of those that
    no draw has had a chance at. Each record then has the same chance."""
    history, share = state.history, state.settings.spot_check
    earlier, stop = history.selections_for(Route.SPOT_CHECK), history.stop
    covered = {task for selection in earlier for task in selection.among}
    drawn = {task for selection in earlier for task in selection.tasks}
    candidates = {
        entry.task_id
        for entry in (state.entries if share else ())
        if can_be_reread(entry) and entry.route is not Route.PILOT
        # A record that was open when the team stopped does not undo the stop.
        if not (stop and entry.votes[0].began > stop.at)
    }
    passed, fresh = sorted(candidates & covered - drawn), sorted(candidates - covered)
    before, after = (math.ceil(round(share * (len(covered) + new), 6)) for new in (0, len(fresh)))
    behind = max(before - len(drawn), 0) if earlier and share > earlier[-1].share else 0
    return (min(behind, len(passed)), passed), (after - before, fresh)


def can_be_reread(entry: Entry) -> bool:
    """Someone has judged it here. One that was put to the team again has had its second look."""
    trail = entry.trail
    if not trail.standing or trail.is_copy or trail.is_questioned or trail.reopened:
        return False
    is_final = trail.settlement and len(trail.standing) == 1
    return trail.standing[0].choice in {*INCLUDES, Choice.EXCLUDE} and not is_final


def _sample(state: ReviewState, selections: list[Selection]) -> Sample:
    first, tasks = selections[0], {task for each in selections for task in each.tasks}
    entries = [entry for entry in state.entries if entry.task_id in tasks]
    most = MOST_PILOT_READERS if first.route is Route.PILOT else 2
    end, selected = _ended_at(state, first), state.history.selected
    waiting = {e.task_id for e in entries if e.decision.needs_a_vote and e.task_id in selected}
    waiting = set() if end else waiting
    read = [
        Comparison(entry, votes)
        for entry in entries
        if entry.task_id not in waiting
        for cast in [[v for v in independent_votes(entry.trail, most) if not end or v.at <= end]]
        if len(votes := tuple(vote for vote in cast if vote.choice is not Choice.DUPLICATE)) > 1
    ]
    labels = [[vote.choice in INCLUDES for vote in each.votes] for each in read]
    kappa, kappa_name = _kappa(first.route, [each.votes for each in read])
    return Sample(
        route=first.route,
        drawn_at=first.at,
        seed=first.seed,
        size=len(entries),
        among=sum(len(each.among) for each in selections),
        readers=len({vote.reviewer for each in read for vote in each.votes}),
        open=len(waiting),
        compared=len(read),
        kappa=kappa,
        kappa_name=kappa_name,
        disagreements=tuple(e for e, votes in zip(read, labels, strict=True) if len({*votes}) > 1),
        misses=sum(
            bool(entry.decision.label) and entry.trail.when_compared[0].choice is Choice.EXCLUDE
            for entry in (each.entry for each in read)
        ),
    )


def _ended_at(state: ReviewState, first: Selection) -> datetime | None:
    """When it was broken off. Later votes on its records were cast for another reason."""
    later = [event for event in state.history.events if event.at > first.at]
    if first.route is Route.PILOT:
        return next((event.at for event in later if isinstance(event, PilotEnd)), None)
    end = None
    for event in later:
        if isinstance(event, Amendment) and (settings := event.protocol.settings):
            end = None if settings.spot_check else end or event.at
    return end


def _kappa(route: Route, cast: list[tuple[Vote, ...]]) -> tuple[float | None, str]:
    """Cohen's compares two people or, in a spot check, the first reader with the second."""
    if route is Route.PILOT:
        if len({vote.reviewer for votes in cast for vote in votes}) > 2:
            labels = ([vote.choice in INCLUDES for vote in votes] for votes in cast)
            return fleiss_kappa(labels), "Fleiss' kappa"
        cast = [tuple(sorted(votes, key=lambda vote: vote.reviewer)) for votes in cast]
    pairs = ((votes[0].choice in INCLUDES, votes[1].choice in INCLUDES) for votes in cast)
    return Agreement.of(pairs).kappa, "Cohen's kappa"
