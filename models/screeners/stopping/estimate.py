"""An empirical estimate of the includes that remain unread, and a stopping rule on it.

The later half of what was read shows how many includes the model's probabilities really stand
for. That carries over to the unread records, with a correction learnt from finished reviews.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.stats import nbinom

from screeners.interface import Scores
from screeners.stopping.hypergeometric import LabelSequence
from screeners.stopping.target import fewest_missed

FEWEST_READ = 50
LEAST_SHARE_READ = 0.1
"""Before this, the estimate has not been validated."""
RANGE = (0.05, 0.95)
_FORECAST_POINTS = 200


@dataclass(frozen=True)
class Tuning:
    """The defaults are those that `benchmarks.stopping` fits on all its reviews."""

    scale: float = 0.54
    exponent: float = 0.76
    steadiness: float = 3.0
    """The shape of the estimate's own error from review to review. Higher is narrower."""
    margin: float = 3.1
    """The rule stops once recall would hold with this many times the expected includes."""

    def expected(self, recent_includes: Scores, odds: Scores) -> Scores:
        """`odds` is the summed probability of the unread over that of the recently read."""
        return self.scale * (recent_includes + 0.5) * odds**self.exponent

    def negative_binomial(self, recent_includes: Scores, odds: Scores) -> tuple[Scores, Scores]:
        """scipy's `n` and `p` of the includes left. Few recent includes make it wider."""
        shape = 1 / (1 / (recent_includes + 0.5) + 1 / self.steadiness)
        return shape, shape / (shape + self.expected(recent_includes, odds))


SHIPPED = Tuning()


@dataclass(frozen=True)
class Estimate:
    """Includes among the unread records. `low` to `high` is meant to hold nine times in ten."""

    expected: float
    low: int
    high: int


@dataclass(frozen=True)
class Screening:
    """A screening so far, with what the model predicted."""

    labels: LabelSequence
    when_drawn: Scores
    """Each record's calibrated probability just before it was read."""
    unread: int
    unread_probability: float
    """The sum of the calibrated probabilities of the unread records."""
    found_before: int = 0

    @property
    def is_estimable(self) -> bool:
        read = len(self.labels)
        enough = read >= max(FEWEST_READ, LEAST_SHARE_READ * (read + self.unread))
        return bool(enough and self.unread and (self.found_before or np.any(self.labels)))

    def signals(self) -> tuple[Scores, Scores]:
        """The two arguments of `Tuning.expected`, as arrays of one value."""
        return _signals(self.labels, self.when_drawn, [len(self.labels)], self.unread_probability)


def estimate_remaining(screening: Screening, tuning: Tuning = SHIPPED) -> Estimate | None:
    """None until enough has been read."""
    if not screening.is_estimable:
        return None
    signals = screening.signals()
    low, high = np.minimum(nbinom.ppf(RANGE, *tuning.negative_binomial(*signals)), screening.unread)
    return Estimate(min(tuning.expected(*signals).item(), screening.unread), int(low), int(high))


def rule_allows_stop(
    expected: float, found: int, recall: float = 0.95, tuning: Tuning = SHIPPED
) -> bool:
    return tuning.margin * expected < fewest_missed(found, recall)


def forecast(unread: int, estimate: Estimate) -> NDArray[np.bool_]:
    """The decisions to expect on the unread records, in the order in which they will be read."""
    return np.diff(np.round(estimate.expected * _share_found(unread)), prepend=0) > 0


def records_until_rule(screening: Screening, estimate: Estimate, recall: float = 0.95) -> int:
    """How many more records the rule will take if the forecast comes true."""
    read, unread, left = len(screening.labels), screening.unread, screening.unread_probability
    share = np.concatenate([[0], _share_found(unread)])
    labels = np.concatenate([screening.labels, forecast(unread, estimate)])
    when_drawn = np.concatenate([screening.when_drawn, left * np.diff(share)])
    more = np.unique(np.linspace(0, unread, _FORECAST_POINTS).astype(int))
    expected = SHIPPED.expected(
        *_signals(labels, when_drawn, read + more, left * (1 - share[more]))
    )
    found = screening.found_before + np.cumsum(labels)[read + more - 1]
    return next(
        int(count)
        for count, remaining, includes in zip(more, expected, found, strict=True)
        if rule_allows_stop(remaining, int(includes), recall)
    )


def _share_found(unread: int) -> Scores:
    """Of the remaining includes, after each further record. The ranking puts them early."""
    return 1 - np.linspace(1, 0, unread + 1)[1:] ** 2.5


def _signals(
    labels: LabelSequence, when_drawn: Scores, read: LabelSequence, unread: float | Scores
) -> tuple[Scores, Scores]:
    end = np.asarray(read)
    includes, predicted = (np.concatenate([[0], np.cumsum(each)]) for each in (labels, when_drawn))
    recently_predicted = np.maximum(predicted[end] - predicted[end // 2], np.finfo(float).eps)
    return includes[end] - includes[end // 2], unread / recently_predicted
