"""An empirical estimate of the includes that remain unread, and a stopping rule on it.

The includes in the later half of what was read are scaled to the unread records: by their number,
by the model's probabilities for them, and by how includes thinned out in finished reviews.
"""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import betainc

from screeners.interface import Scores
from screeners.stopping.hypergeometric import LabelSequence
from screeners.stopping.target import fewest_missed

FEWEST_READ = 50
LEAST_SHARE_READ = 0.1
"""Before this, the estimate has not been validated."""
MODEL_SAY = 0.25
"""The probabilities' weight against the plain count of records. More fitted the default model
slightly better, but missed more studies under a model that was calibrated differently."""
RANGE = (0.05, 0.95)
_FORECAST_POINTS = 200


@dataclass(frozen=True)
class Tuning:
    """The defaults are those that `benchmarks.stopping` fits on all its reviews."""

    scale: float = 0.26
    exponent: float = 0.94
    steadiness: float = 2.0
    """The shape of the estimate's own error from review to review. Higher is narrower."""
    margin: float = 3.3
    """The rule stops once recall would hold with this many times the expected includes."""

    def expected(self, recent_includes: Scores, odds: Scores) -> Scores:
        """`odds` weighs the unread records against the recently read ones."""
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
        return _signals(self, np.array([len(self.labels)]), self.unread_probability)


def estimate_remaining(screening: Screening, tuning: Tuning = SHIPPED) -> Estimate | None:
    """None until enough has been read."""
    if not screening.is_estimable:
        return None
    signals = screening.signals()
    size, chance = (value.item() for value in tuning.negative_binomial(*signals))
    # Its quantiles, without scipy.stats, which would add half a second to every command.
    low, high = (
        bisect_left(range(screening.unread), share, key=lambda k: betainc(size, k + 1, chance))
        for share in RANGE
    )
    return Estimate(min(tuning.expected(*signals).item(), screening.unread), low, high)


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
    whole = Screening(labels, np.concatenate([screening.when_drawn, left * np.diff(share)]), 0, 0)
    more = np.unique(np.linspace(0, unread, _FORECAST_POINTS).astype(int))
    expected = SHIPPED.expected(*_signals(whole, read + more, left * (1 - share[more])))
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
    screening: Screening, read: NDArray[np.intp], unread_probability: float | Scores
) -> tuple[Scores, Scores]:
    """The recent includes and the odds, after each of these numbers of records."""
    labels, start = screening.labels, read // 2
    includes, predicted = (np.cumsum(np.append(0, each)) for each in (labels, screening.when_drawn))
    by_count = (len(labels) + screening.unread - read) / (read - start)
    by_model = unread_probability / np.maximum(predicted[read] - predicted[start], 1e-12)
    return includes[read] - includes[start], by_count ** (1 - MODEL_SAY) * by_model**MODEL_SAY
