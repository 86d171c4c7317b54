"""A fine-tuned screener's stored scores, served alone or together with the active learner's."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from screeners.interface import Labels, Ranking, Scores

NOT_DECIDED = -1


@dataclass(frozen=True)
class PoolScores:
    """What one fine-tune left for each record of the pool."""

    log_odds: Scores
    """Calibrated. NaN for a record that was added or reworded since."""
    taught: NDArray[np.int8]
    """The decision at the time: 1, 0 or `NOT_DECIDED`."""
    corrections: Scores | None = None
    """To add to the active learner's scores. None if the version was trained to rank by itself."""


def decisions_array(labels: Labels, size: int) -> NDArray[np.int8]:
    decisions = np.full(size, NOT_DECIDED, dtype=np.int8)
    decisions[list(labels)] = list(labels.values())
    return decisions


def calibrated_log_odds(ranking: Ranking) -> Scores:
    chances = ranking.probabilities.clip(1e-9, 1 - 1e-9)
    return np.log(chances / (1 - chances))


def alone(learner: Ranking, version: PoolScores) -> Ranking:
    """The version's own ranking. The active learner speaks only for records that it lacks."""
    missing = np.isnan(version.log_odds)
    log_odds = np.where(missing, calibrated_log_odds(learner), version.log_odds)
    return Ranking(log_odds, np.exp(-np.logaddexp(0, -log_odds)))


def blended(learner: Ranking, version: PoolScores, weight: float, labels: Labels) -> Ranking:
    """The active learner's ranking, reordered by the version.

    The active learner goes on learning and the version does not, so its weight falls with the
    share of the decisions that it has not seen. Scores and probabilities are the learner's own,
    dealt out in the new order, which keeps their calibration.
    """
    decisions = decisions_array(labels, len(version.taught))
    decided = (decisions != NOT_DECIDED) | (version.taught != NOT_DECIDED)
    seen = np.sum(decided & (decisions == version.taught)) / max(decided.sum(), 1)
    moved = np.flatnonzero(~decided & ~np.isnan(version.log_odds))
    if not len(moved):
        return learner
    scores = learner.scores[moved]
    if version.corrections is None:
        corrections = _on_the_scale_of(scores, version.log_odds[moved]) - scores
    else:
        corrections = version.corrections[moved]
    mixed = scores + weight * seen * corrections
    source = np.arange(len(decisions))
    by_learner = moved[np.argsort(scores, kind="stable")]
    source[moved[np.argsort(mixed, kind="stable")]] = by_learner
    return Ranking(learner.scores[source], learner.probabilities[source])


def _on_the_scale_of(learner: Scores, version: Scores) -> Scores:
    return learner.mean() + (version - version.mean()) * learner.std() / (version.std() or 1.0)
