"""The targeted second reading on the eight reviews that have their screeners' own votes.

python -m benchmarks.second_reading

Each review is ranked by a screener that was trained without it, and read by the rule that did best
on the others: the highest recall within one reading a record. Overlapping reviews are left out too.
"""

import gzip
import json
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import product

import numpy as np
from numpy.typing import NDArray

from benchmarks.ranking.harness import REVIEWS, all_reviews, held_out_ranker
from litscreen.records.record import Record
from litscreen.review.at_risk import risk_of
from screeners.interface import Labels, Ranker, Ranking
from screeners.reviews import Review, overlap_groups
from screeners.stopping.second_reading import SecondReadingRule
from screeners.two_readers import Team, replay_second_reading

RULES = [
    SecondReadingRule(window=window, tolerance=tolerance)
    for window, tolerance in product((0.1, 0.15, 0.2), (0.0, 0.005, 0.01))
]
MOST_READINGS = 1.0
PARTS, PART_SIZE = 5, 1000


class Remembering:
    """The first reading is the same under every rule, so it is ranked once."""

    def __init__(self, ranker: Ranker) -> None:
        self._rank = cache(lambda labels: ranker.rank(dict(labels)))

    def rank(self, labels: Labels) -> Ranking:
        return self._rank(frozenset(labels.items()))


@dataclass(frozen=True, eq=False)
class Case:
    review: Review
    votes: NDArray[np.bool_]
    """A row for each of the two screeners."""

    def part(self, rows: NDArray[np.intp]) -> "Case":
        whole = self.review
        ids, documents = ([each[row] for row in rows] for each in (whole.ids, whole.documents))
        part = replace(whole, ids=ids, documents=documents, labels=whole.labels[rows])
        return Case(part, self.votes[:, rows])

    def random_part(self, seed: int) -> "Case":
        rows = np.random.default_rng(seed).permutation(len(self.review.ids))
        return self.part(np.sort(rows[:PART_SIZE]))

    @cached_property
    def found_by_two(self) -> NDArray[np.bool_]:
        return self.review.labels & self.votes.any(axis=0)

    @cached_property
    def ranker(self) -> Remembering:
        return Remembering(held_out_ranker(self.review))

    def replay(self, rule: SecondReadingRule, empirical_stop: bool = False) -> tuple[float, float]:
        """The recall, and the readings a record."""
        team = Team(*(column.tolist().__getitem__ for column in (*self.votes, self.review.labels)))
        texts = enumerate(self.review.documents)
        at_risk = [row for row, text in texts if risk_of(Record(0, text.title, text.abstract))]
        outcome = replay_second_reading(self.ranker, team, at_risk, rule, empirical_stop)
        return outcome.included[self.found_by_two].mean(), outcome.readings.mean()


def load_case(review: Review) -> Case | None:
    """The records that have two votes."""
    if not (path := REVIEWS / "votes" / f"{review.name}.jsonl.gz").exists():
        return None
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        cast = {row["id"]: (row["first"], row["second"]) for row in map(json.loads, lines)}
    votes = np.array([cast.get(name, (0, 0)) for name in review.ids], bool).T
    return Case(review, votes).part(np.flatnonzero([name in cast for name in review.ids]))


def best_rule(results: list[dict[SecondReadingRule, tuple[float, float]]]) -> SecondReadingRule:
    def merit(rule: SecondReadingRule) -> tuple[bool, float, float]:
        recall, readings = np.mean([each[rule] for each in results], axis=0)
        return readings <= MOST_READINGS, recall, -readings

    return max(RULES, key=merit)


def main() -> None:
    cases = {case.review.name: case for case in map(load_case, all_reviews()) if case}
    results = {name: {rule: case.replay(rule) for rule in RULES} for name, case in cases.items()}
    groups = [{review.name for review in group} for group in overlap_groups(all_reviews())]
    rows, worst_part = {}, 1.0
    for name, case in cases.items():
        related = next(group for group in groups if name in group)
        rule = best_rule([each for other, each in results.items() if other not in related])
        parts = np.array([case.random_part(seed).replay(rule) for seed in range(PARTS)])
        alone, worst_part = case.votes[0, case.found_by_two].mean(), min(worst_part, *parts[:, 0])
        rows[name] = [alone, *results[name][rule], *case.replay(rule, True), *parts.mean(axis=0)]
    table = np.array([*rows.values()])
    print("| Review | One alone | Test | Readings | Empirical rule | Readings | Parts | Readings |")
    for name, row in [*rows.items(), ("Mean", table.mean(axis=0)), ("Lowest", table.min(axis=0))]:
        print(f"| {name} | {' | '.join(f'{value:.3f}' for value in row)} |")
    print(
        f"The lowest of all parts: {worst_part:.3f}. Best on all: {best_rule([*results.values()])}"
    )


if __name__ == "__main__":
    main()
