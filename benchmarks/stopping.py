"""Replay every finished review and stop where each rule says.

python -m benchmarks.stopping [--replays FOLDER] [--each]

The empirical rule is tuned anew for each review, without it and those that overlap it.
"""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.stats import nbinom

from benchmarks.ranking.harness import WORK, all_reviews
from benchmarks.ranking.replays import Replay, cached_replay
from litscreen.records.record import Record
from litscreen.review.at_risk import risk_of
from screeners.interface import Scores
from screeners.reviews import Review, overlap_groups
from screeners.stopping import first_stop, records_to_go
from screeners.stopping.estimate import (
    SHIPPED,
    Screening,
    Tuning,
    estimate_remaining,
    forecast,
    records_until_rule,
    rule_allows_stop,
)
from screeners.stopping.target import fewest_missed

RECALL = 0.95
GAIN = 1.5
"""The margin is the largest that still leaves this many times as much unread as the test."""
MARGINS = np.arange(8, 1, -0.05)
TENTHS = np.arange(1, 10) / 10


@dataclass(frozen=True, eq=False)
class Run:
    review: Review
    replay: Replay

    @property
    def labels(self) -> NDArray[np.bool_]:
        return self.replay["labels"]

    @cached_property
    def looks(self) -> list[Screening]:
        """What was known at each refit, from the first that gives an estimate."""
        drawn = self.replay["probability_when_drawn"]
        looks = (
            Screening(self.labels[:read], drawn[:read], len(drawn) - read, left)
            for read, left in zip(self.replay["read"], self.replay["expected_unread"], strict=True)
        )
        return [look for look in looks if look.is_estimable]

    @cached_property
    def read(self) -> NDArray[np.intp]:
        return np.array([len(look.labels) for look in self.looks])

    @cached_property
    def found(self) -> NDArray[np.intp]:
        return np.cumsum(self.labels, dtype=np.intp)[self.read - 1]

    @cached_property
    def signals(self) -> Scores:
        return np.hstack([look.signals() for look in self.looks])

    @cached_property
    def tenths(self) -> NDArray[np.intp]:
        """The looks nearest to each tenth of the pool, so that every review weighs alike."""
        return np.unique([abs(self.read - share * len(self.labels)).argmin() for share in TENTHS])

    @cached_property
    def at_risk(self) -> NDArray[np.bool_]:
        documents = (self.review.documents[position] for position in self.replay["order"])
        return np.array([bool(risk_of(Record(0, abstract=each.abstract))) for each in documents])

    @cached_property
    def test_stop(self) -> int:
        return self.stop_of_test(RECALL)

    def stop_of_test(self, recall: float) -> int:
        return first_stop(self.labels, len(self.labels), recall) or len(self.labels)

    def stop_of_rule(self, tuning: Tuning, recall: float = RECALL) -> int:
        looks = zip(self.read, tuning.expected(*self.signals), self.found, strict=True)
        allowed = (at for at, left, found in looks if rule_allows_stop(left, found, recall, tuning))
        return next(allowed, len(self.labels))

    def stop_after_excludes(self, run_length: int) -> int:
        in_window = np.convolve(self.labels, np.ones(run_length), "valid")
        return min((np.flatnonzero(in_window == 0) + run_length).tolist(), default=len(self.labels))

    def stop_with_hindsight(self) -> int:
        return int(np.searchsorted(np.cumsum(self.labels), RECALL * self.labels.sum() - 1e-9)) + 1

    def was_read(self, stop: int, with_at_risk: bool = False) -> NDArray[np.bool_]:
        return (np.arange(len(self.labels)) < stop) | (with_at_risk & self.at_risk)

    def recall(self, read: NDArray[np.bool_]) -> float:
        return self.labels[read].sum() / self.labels.sum()


def tune(runs: Sequence[Run]) -> Tuning:
    signals = np.hstack([run.signals[:, run.tenths] for run in runs])
    left = np.concatenate([run.labels.sum() - run.found[run.tenths] for run in runs])

    def surprise(logs: Scores) -> float:
        return -nbinom.logpmf(left, *Tuning(*np.exp(logs)).negative_binomial(*signals)).mean()

    fitted = Tuning(*np.exp(minimize(surprise, np.zeros(3)).x).tolist())
    unread = np.mean([_unread_by_margin(run, fitted) for run in runs], axis=0)
    wanted = GAIN * np.mean([1 - run.test_stop / len(run.labels) for run in runs])
    return replace(fitted, margin=float(MARGINS[np.argmax(unread >= wanted)]))


def _unread_by_margin(run: Run, tuning: Tuning) -> Scores:
    missed = np.array([fewest_missed(int(found), RECALL) for found in run.found])
    bearable = np.maximum.accumulate(missed / tuning.expected(*run.signals))
    stops = np.append(run.read, len(run.labels))[np.searchsorted(bearable, MARGINS, "right")]
    return 1 - stops / len(run.labels)


def print_rule(
    name: str, stops: dict[Run, int], target: float = RECALL, with_at_risk: bool = False
) -> None:
    reads = {run: run.was_read(stop, with_at_risk) for run, stop in stops.items()}
    recalls = np.array([run.recall(read) for run, read in reads.items()])
    unread = np.array([1 - read.mean() for read in reads.values()])
    core = unread[[run.review.core for run in reads]].mean()
    print(
        f"| {name} | {target:.0%} | {(recalls >= target - 1e-9).sum()} of {len(reads)} "
        f"| {recalls.mean():.1%} | {recalls.min():.1%} | {unread.mean():.1%} | {core:.1%} "
        f"| {sum((~read).sum() for read in reads.values()):,} |"
    )


def print_rules(runs: Sequence[Run], tunings: dict[Run, Tuning]) -> None:
    print("| Rule | Target | Held | Mean recall | Lowest | Mean unread | Core | Records unread |")
    print_rule("50 excludes in a row", {run: run.stop_after_excludes(50) for run in runs})
    print_rule("With hindsight", {run: run.stop_with_hindsight() for run in runs})
    for target in (RECALL, 0.8, 0.9, 0.99):
        rules = {
            "Statistical test": {run: run.stop_of_test(target) for run in runs},
            "Empirical rule": {run: run.stop_of_rule(tunings[run], target) for run in runs},
        }
        for name, stops in rules.items():
            print_rule(name, stops, target)
            if target == RECALL:
                print_rule(f"{name}, then the records at risk", stops, with_at_risk=True)


def print_estimates(runs: Sequence[Run], tunings: dict[Run, Tuning]) -> None:
    below, above = [], []
    errors: dict[str, list[float]] = {"test": [], "test, no forecast": [], "rule": []}
    for run in runs:
        pool, rule_stop = len(run.labels), run.stop_of_rule(SHIPPED)
        for look in (run.looks[index] for index in run.tenths):
            estimate = estimate_remaining(look, tunings[run])
            assert estimate is not None
            read = len(look.labels)
            below.append(run.labels[read:].sum() < estimate.low)
            above.append(run.labels[read:].sum() > estimate.high)
            if read < run.test_stop:
                expected = forecast(look.unread, estimate)
                for name, future in (("test", expected), ("test, no forecast", ())):
                    to_go = records_to_go(look.labels, pool, forecast=future)
                    errors[name].append((read + to_go - run.test_stop) / pool)
            if read < rule_stop:
                errors["rule"].append(
                    (read + records_until_rule(look, estimate) - rule_stop) / pool
                )
    print(
        f"\nOf {len(below)} estimates, the truth lay below the range in {np.mean(below):.1%} "
        f"and above it in {np.mean(above):.1%}."
    )
    for name, shares in errors.items():
        print(
            f"Records to go ({name}), error as a share of the pool: median {np.median(shares):+.1%}"
            f", median size {np.median(np.abs(shares)):.1%}."
        )


def print_at_risk(runs: Sequence[Run]) -> None:
    at_risk = np.concatenate([run.at_risk[run.labels] for run in runs])
    found = np.concatenate([run.was_read(run.test_stop)[run.labels] for run in runs])
    print(
        f"Where the test stops, the ranking had found {found[at_risk].mean():.1%} of the "
        f"{at_risk.sum():,} includes at risk, and {found[~at_risk].mean():.1%} of the others."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replays", type=Path, default=WORK / "replays")
    parser.add_argument("--each", action="store_true", help="also print every review")
    arguments = parser.parse_args()
    runs = [Run(review, cached_replay(review, arguments.replays)) for review in all_reviews()]
    tunings = {}
    for group in overlap_groups(all_reviews()):
        tuning = tune([run for run in runs if run.review not in group])
        tunings.update({run: tuning for run in runs if run.review in group})
    print_rules(runs, tunings)
    print_estimates(runs, tunings)
    print_at_risk(runs)
    print(f"Fitted on all reviews: {tune(runs)}\nShipped: {SHIPPED}\n")
    for run in runs:
        reads = [run.was_read(stop) for stop in (run.test_stop, run.stop_of_rule(tunings[run]))]
        if arguments.each or min(map(run.recall, reads)) < RECALL - 1e-9:
            test, rule = (f"recall {run.recall(r):.1%}, {1 - r.mean():.0%} unread" for r in reads)
            print(f"{run.review.name}: test {test}; empirical rule {rule}")


if __name__ == "__main__":
    main()
