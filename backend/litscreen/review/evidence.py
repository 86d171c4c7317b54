"""The project's stopping rule, applied to its decisions."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np

from litscreen.review.decisions import Decision
from litscreen.review.sequence import Stretch, readings
from litscreen.review.settings import ProjectSettings
from litscreen.review.state import Entry, ReviewState
from screeners.stopping import p_value, records_to_go
from screeners.stopping.estimate import (
    Estimate,
    Screening,
    estimate_remaining,
    forecast,
    records_until_rule,
    rule_allows_stop,
)
from screeners.stopping.target import rejects


@dataclass(frozen=True)
class Evidence:
    read: int
    """Decided records that the ranking drew. Imported, hand-picked and duplicate ones are not."""
    found: int
    undecided: int
    set_aside: int
    """Those of `read` that came before an updated search or a change of criteria."""
    p: float
    estimate: Estimate | None
    rule_met: bool
    """The project's own rule. Stopping on whichever is met first would miss more studies."""
    to_go: int | None
    """None while the empirical rule has no estimate to go by."""
    since: datetime | None = None
    """When the decisions that are not set aside began."""
    unsure: int = 0
    """Further includes that are not known to have been drawn, and count because they delay."""


def weigh(state: ReviewState, restart: datetime | None, first_votes: bool = False) -> Evidence:
    """The strongest evidence of any stretch, on the most cautious reading of the log."""
    may_estimate = not state.history.rests_on_opinions
    by_reading = (
        min((_weigh(stretch, state.settings, may_estimate) for stretch in stretches), key=_weakness)
        for stretches in readings(state, restart, first_votes)
    )
    return max(by_reading, key=_weakness)


def _weakness(evidence: Evidence) -> tuple[bool, float]:
    return not evidence.rule_met, round(evidence.p, 12)


def _weigh(stretch: Stretch, settings: ProjectSettings, may_estimate: bool) -> Evidence:
    labels, recall, confidence = stretch.labels, settings.recall, settings.confidence
    pool_size, before = stretch.pool_size, stretch.found_before
    p = p_value(labels, pool_size, recall, found_before=before)
    screening = _with_probabilities(stretch) if may_estimate else None
    estimate = estimate_remaining(screening) if screening else None
    met, to_go = not stretch.undecided, None
    if settings.stopping_rule == "test":
        met = rejects(p, confidence)
        expected = forecast(len(stretch.undecided), estimate) if estimate else ()
        to_go = records_to_go(
            labels, pool_size, recall, confidence, found_before=before, forecast=expected
        )
    elif screening and estimate:
        met = rule_allows_stop(estimate.expected, stretch.found, recall)
        to_go = records_until_rule(screening, estimate, recall)
    return Evidence(
        read=stretch.read_before + len(labels) - stretch.unsure,
        found=stretch.found - stretch.unsure,
        unsure=stretch.unsure,
        undecided=len(stretch.undecided),
        set_aside=stretch.read_before,
        p=p,
        estimate=estimate,
        rule_met=met,
        to_go=to_go,
        since=stretch.since,
    )


def _with_probabilities(stretch: Stretch) -> Screening | None:
    """None while some record has not been scored."""
    # numpy reads None as NaN.
    when_drawn = np.array([_before_any_vote(entry) for entry in stretch.decided], dtype=float)
    unread = np.array([_before_any_vote(entry) for entry in stretch.undecided], dtype=float)
    if np.isnan(when_drawn.sum() + unread.sum()):
        return None
    return Screening(stretch.labels, when_drawn, len(unread), unread.sum(), stretch.found_before)


def _before_any_vote(entry: Entry) -> float | None:
    """The score of a half-decided record may follow its lone vote, and would betray it.

    A record that was read before litscreen ranked has only its latest score.
    """
    is_unscored = entry.probability_when_drawn is None and not entry.drawn
    if entry.decision is Decision.UNREAD or is_unscored:
        return entry.probability
    return entry.probability_when_drawn
