"""The stopping test of Callaghan and Müller-Hansen (2020), doi:10.1186/s13643-020-01521-4.

The null hypothesis is that recall is below the target. Each window of the latest decisions is
treated as a random sample of what was unread when it began, and p is the least over windows.

`found_before` counts includes from before the sequence began. They count towards recall, but no
window reaches back to them.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

from screeners.errors import ScreeningError
from screeners.interface import as_includes
from screeners.stopping.target import check_target, fewest_missed, rejects

LabelSequence = Sequence[int] | NDArray[np.bool_] | NDArray[np.integer]
"""Decisions in screening order. True or 1 is an include."""


def p_value(
    labels_in_order: LabelSequence, pool_size: int, recall: float = 0.95, *, found_before: int = 0
) -> float:
    """Evidence against "recall is below the target". It is not the chance of a missed study."""
    windows = _Windows(labels_in_order, pool_size, recall, found_before)
    return windows.least_p(len(labels_in_order), len(labels_in_order))


def first_stop(
    labels_in_order: LabelSequence, pool_size: int, recall: float = 0.95, confidence: float = 0.95
) -> int | None:
    """How many records had been read when the test first allowed a stop, if it did."""
    check_target(recall, confidence)
    windows = _Windows(labels_in_order, pool_size, recall)
    return windows.first_rejection(1, len(labels_in_order), confidence)


def records_to_go(
    labels_in_order: LabelSequence,
    pool_size: int,
    recall: float = 0.95,
    confidence: float = 0.95,
    *,
    found_before: int = 0,
    forecast: LabelSequence = (),
) -> int:
    """How many more records must be read before the test allows a stop.

    `forecast` holds the decisions expected next. All after them are taken to be excludes.
    """
    check_target(recall, confidence)
    read = len(labels_in_order)
    labels = np.concatenate([as_includes(labels_in_order), as_includes(forecast)])
    windows = _Windows(labels, pool_size, recall, found_before)
    return (windows.first_rejection(read, pool_size, confidence) or read) - read


class _Windows:
    """Of the windows that hold the same includes the longest has the least p, so only those
    that begin at the start or just after an include are looked at."""

    def __init__(
        self, labels: LabelSequence, pool_size: int, recall: float, found_before: int = 0
    ) -> None:
        if len(labels) > pool_size:
            raise ScreeningError(f"{len(labels)} decisions do not fit a pool of {pool_size}.")
        self.pool_size = pool_size
        self.recall = recall
        self.found_before = found_before
        self.starts = np.concatenate([[0], np.flatnonzero(as_includes(labels)) + 1])
        self.log_factorials = gammaln(np.arange(1, pool_size + 2))

    def first_rejection(self, first: int, last: int, confidence: float) -> int | None:
        """Halves the range, and skips every part in which p cannot be low enough."""
        if first > last or not rejects(self.least_p(first, last, exact=False), confidence):
            return None
        if first == last:
            return first
        middle = (first + last) // 2
        early = self.first_rejection(first, middle, confidence)
        return self.first_rejection(middle + 1, last, confidence) if early is None else early

    def least_p(self, first: int, last: int, exact: bool = True) -> float:
        """A lower bound on p after `first` to `last` records; p itself if no include lies between.

        Unless `exact`, a value above one half may be given as any other above one half.
        """
        found, found_by_last = np.searchsorted(self.starts, [first, last], side="right") - 1
        missed = fewest_missed(self.found_before + int(found_by_last), self.recall)
        unread = self.pool_size - last
        if missed > unread:
            return 0.0
        population = self.pool_size - self.starts[: found + 1]
        includes = missed + np.arange(found, -1, -1)
        possible = includes <= population
        population, includes = population[possible], includes[possible]
        # Where fewer than `missed` unread includes are expected, the upper tail is the small one.
        # Elsewhere p is at least one half, as the median lies within one of the mean.
        low = includes * unread < missed * population
        # A tail's terms vanish within ten standard deviations, each at most the root of `missed`.
        steps = range(20 + int(10 * missed**0.5))
        p = 1.0
        if low.any():
            above = [missed + step for step in steps]
            p = self._chance(above, unread, population[low], includes[low]).min()
        if exact and p > 0.5 and not low.all():
            below = [missed - 1 - step for step in steps[:missed]]
            p = min(p, 1 - self._chance(below, unread, population[~low], includes[~low]).max())
        return float(p)

    def _chance(
        self,
        counts: list[int],
        unread: int,
        population: NDArray[np.intp],
        includes: NDArray[np.intp],
    ) -> NDArray[np.float64]:
        """For each window, the chance that the number of unread includes is one of `counts`.

        scipy's hypergeom.cdf gives the same, but is too slow for a search over a large review.
        """
        read = population - unread
        log_all_ways = self._log_choose(population, includes)
        chance = np.zeros(len(population))
        for count in counts:
            if count <= unread:
                found = includes - count
                fits = (found >= 0) & (found <= read)
                log_ways = self._log_choose(unread, count) + self._log_choose(read, found * fits)
                chance += np.exp(np.where(fits, log_ways - log_all_ways, -np.inf))
        return chance

    def _log_choose(
        self, size: int | NDArray[np.intp], chosen: int | NDArray[np.intp]
    ) -> NDArray[np.float64]:
        table = self.log_factorials
        return table[size] - table[chosen] - table[size - chosen]
