"""The project's stopping rule, applied to its decisions."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np

from litscreen.review.decisions import Decision
from litscreen.review.sequence import Stretch, stretches
from litscreen.review.settings import ProjectSettings
from litscreen.review.state import Entry, ReviewState
from screeners.interface import Scores
from screeners.stopping import p_value, records_to_go
from screeners.stopping.estimate import Estimate, estimate_remaining, forecast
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
    test_met: bool
    estimate: Estimate | None
    estimate_met: bool
    test_to_go: int


def weigh(state: ReviewState, restart: datetime | None, first_votes: bool = False) -> Evidence:
    """The strongest evidence that any stretch of the decisions gives."""
    weighed = (_weigh(s, state.settings) for s in stretches(state, restart, first_votes))
    return min(weighed, key=lambda evidence: (not meets(evidence, state.settings), evidence.p))


def meets(evidence: Evidence, settings: ProjectSettings) -> bool:
    """A team that chose the empirical rule may still stop on the stricter test."""
    return evidence.test_met or (settings.stopping_rule == "estimate" and evidence.estimate_met)


def _weigh(stretch: Stretch, settings: ProjectSettings) -> Evidence:
    labels, recall, confidence = stretch.labels, settings.recall, settings.confidence
    p = p_value(labels, stretch.pool_size, recall, found_before=stretch.found_before)
    when_drawn = _probabilities([entry.probability_when_drawn for entry in stretch.decided])
    unread = _probabilities([_before_any_vote(entry) for entry in stretch.undecided])
    estimate = None
    if when_drawn is not None and unread is not None:
        estimate = estimate_remaining(labels, when_drawn, unread, confidence)
    expected = forecast(unread, estimate) if estimate and unread is not None else ()
    return Evidence(
        read=stretch.read_before + len(labels),
        found=stretch.found,
        undecided=len(stretch.undecided),
        set_aside=stretch.read_before,
        p=p,
        test_met=rejects(p, confidence),
        estimate=estimate,
        estimate_met=bool(estimate and estimate.allows_stop(stretch.found, recall)),
        test_to_go=records_to_go(
            labels,
            stretch.pool_size,
            recall,
            confidence,
            found_before=stretch.found_before,
            forecast=expected,
        ),
    )


def _before_any_vote(entry: Entry) -> float | None:
    """The score of a half-decided record has been fitted to its lone vote, and would betray it."""
    return entry.probability if entry.decision is Decision.UNREAD else entry.probability_when_drawn


def _probabilities(values: list[float | None]) -> Scores | None:
    return None if None in values else np.array(values, dtype=np.float64)
