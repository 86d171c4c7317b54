"""An empirical estimate of the includes that remain unread."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import nbinom

from screeners.interface import Scores
from screeners.stopping.hypergeometric import LabelSequence
from screeners.stopping.target import fewest_missed


@dataclass(frozen=True)
class Estimate:
    """Includes among the unread records."""

    expected: float
    low: int
    high: int

    def allows_stop(self, found: int, recall: float) -> bool:
        return self.high < fewest_missed(found, recall)


def estimate_remaining(
    labels_in_order: LabelSequence, when_drawn: Scores, unread: Scores, confidence: float = 0.95
) -> Estimate | None:
    if len(labels_in_order) < 50 or not len(unread):
        return None
    half = len(labels_in_order) // 2
    shape = 1 + np.sum(labels_in_order[half:])
    rate = (1 + when_drawn[half:].sum()) / unread.sum()
    low, high = nbinom.ppf([1 - confidence, confidence], shape, rate / (1 + rate))
    return Estimate(float(shape / rate), int(low), int(high))


def forecast(unread: Scores, estimate: Estimate) -> LabelSequence:
    """The decisions to expect if the unread records are read likeliest first."""
    found = np.cumsum(np.sort(unread)[::-1]) * estimate.expected / unread.sum()
    return np.diff(np.round(found), prepend=0) > 0
