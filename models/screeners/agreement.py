"""Agreement between independent screeners."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Agreement:
    both_include: int = 0
    only_first: int = 0
    only_second: int = 0
    both_exclude: int = 0

    @classmethod
    def of(cls, pairs: Iterable[tuple[bool, bool]]) -> "Agreement":
        """From the two screeners' votes on each record. True is an include."""
        count = Counter(pairs)
        return cls(count[True, True], count[True, False], count[False, True], count[False, False])

    @property
    def records(self) -> int:
        return self.both_include + self.only_first + self.only_second + self.both_exclude

    @property
    def observed(self) -> float | None:
        """The share of records on which the two agree."""
        return (self.both_include + self.both_exclude) / self.records if self.records else None

    @property
    def kappa(self) -> float | None:
        """Cohen's kappa. None where chance alone explains full agreement, or nothing was judged."""
        first, second = self.both_include + self.only_first, self.both_include + self.only_second
        by_chance = first * second + (self.records - first) * (self.records - second)
        if by_chance == self.records**2:
            return None
        agreed = (self.both_include + self.both_exclude) * self.records
        return (agreed - by_chance) / (self.records**2 - by_chance)


def fleiss_kappa(votes: Iterable[Sequence[bool]]) -> float | None:
    """For any number of screeners, from each record's two or more votes."""
    tallies = [(sum(each), len(each)) for each in votes]
    if not tallies:
        return None
    share = sum(yes for yes, _ in tallies) / sum(cast for _, cast in tallies)
    pairs_at_odds = [2 * yes * (cast - yes) / (cast * (cast - 1)) for yes, cast in tallies]
    by_chance = 2 * share * (1 - share)
    return 1 - sum(pairs_at_odds) / len(tallies) / by_chance if by_chance else None
