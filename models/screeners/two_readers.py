"""Replay a targeted second reading, asking for each vote only when a project would."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from screeners.interface import Progress, Ranker, Ranking
from screeners.metrics import best_first
from screeners.simulation import BATCH_DIVISOR
from screeners.stopping import records_to_go
from screeners.stopping.estimate import Screening, estimate_remaining, rule_allows_stop
from screeners.stopping.second_reading import SecondReadingRule

Voter = Callable[[int], bool]
"""Whether to include the record at a position."""


@dataclass(frozen=True)
class Team:
    first: Voter
    second: Voter
    settle: Voter


@dataclass(frozen=True)
class Outcome:
    readings: NDArray[np.int8]
    """Of each record: 0, 1 or 2."""
    included: NDArray[np.bool_]
    misses: int


def replay_second_reading(
    ranker: Ranker,
    team: Team,
    at_risk: Collection[int] = (),
    rule: SecondReadingRule | None = None,
    empirical_stop: bool = False,
    progress: Progress | None = None,
) -> Outcome:
    """Until the project may stop. The records `at_risk` are read even if the ranking stops."""
    replay = _Replay(ranker, team, rule or SecondReadingRule(), empirical_stop)
    while replay.read_on():
        if progress:
            progress(len(replay.decisions), len(replay.readings))
    replay.read_first([row for row in at_risk if not replay.readings[row]])
    # What the second reader finds can undo the evidence of the first.
    while replay.read_again() or replay.read_on():
        pass
    return Outcome(replay.readings, replay.included(), sum(replay.missed))


class _Replay:
    def __init__(
        self, ranker: Ranker, team: Team, rule: SecondReadingRule, empirical_stop: bool
    ) -> None:
        self._ranker, self._team, self._rule = ranker, team, rule
        self._empirical_stop = empirical_stop
        self._ranking: Ranking = ranker.rank({})
        self._drawn: dict[int, float] = {}
        self._chance = np.random.default_rng(0)
        self.decisions: dict[int, bool] = {}
        self.readings = np.zeros(len(self._ranking.scores), np.int8)
        self.missed: list[bool] = []

    def included(self) -> NDArray[np.bool_]:
        included = np.zeros(len(self.readings), bool)
        included[list(self.decisions)] = list(self.decisions.values())
        return included

    def read_on(self) -> bool:
        """The first reader's next batch. False if the stopping rule is met."""
        unread = self._best_first(self.readings == 0)
        size = min(max(1, len(self.decisions) // BATCH_DIVISOR), self._to_go(unread))
        batch = unread[:size]
        self._drawn.update(zip(batch, self._ranking.probabilities[batch].tolist(), strict=True))
        self.read_first(batch)
        return bool(batch)

    def read_first(self, rows: list[int]) -> None:
        self._decide({row: self._team.first(row) for row in rows})

    def read_again(self) -> bool:
        """The second reader's next batch. False if nothing is due."""
        once, included, read = self.readings == 1, self.included(), len(self.decisions)
        includes = self._chance.permutation(np.flatnonzero(once & included)).tolist()
        due = self._rule.excludes_due(self.missed, read, int(included.sum()))
        excludes = self._best_first(once & ~included)[:due]
        some_includes, some_excludes = self._rule.batch(len(includes), len(excludes), read)
        doubted, team = excludes[:some_excludes], self._team
        decided = {
            row: vote if (vote := team.second(row)) == self.decisions[row] else team.settle(row)
            for row in includes[:some_includes] + doubted
        }
        self.missed += [decided[row] for row in doubted]
        self._decide(decided)
        return bool(decided)

    def _decide(self, decided: dict[int, bool]) -> None:
        self.readings[list(decided)] += 1
        if not decided.items() <= self.decisions.items():
            self.decisions |= decided
            self._ranking = self._ranker.rank(self.decisions)

    def _best_first(self, among: NDArray[np.bool_]) -> list[int]:
        rows = np.flatnonzero(among)
        return rows[best_first(self._ranking.scores[rows])].tolist()

    def _to_go(self, unread: list[int]) -> int:
        """At least so many more need a first reading."""
        labels = [self.decisions[row] for row in self._drawn]
        if not (self._empirical_stop and unread):
            return records_to_go(labels, len(labels) + len(unread)) if unread else 0
        when_drawn, left = np.array([*self._drawn.values()]), self._ranking.probabilities[unread]
        estimate = estimate_remaining(Screening(labels, when_drawn, len(unread), left.sum()))
        return 0 if estimate and rule_allows_stop(estimate.expected, sum(labels)) else len(unread)
