"""How far a second reader goes down the first reader's excludes, most doubted first.

The rule is empirical. A miss is an exclude that the second reading turns into an include.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

SMALLEST_BATCH = 20
_BATCHES_IN_A_WINDOW = 4


@dataclass(frozen=True)
class SecondReadingRule:
    """The defaults are those that `benchmarks.second_reading` chooses on all its reviews."""

    floor: float = 0.2
    """The fewest excludes to read again, as a share of the records that were read once."""
    window: float = 0.15
    """Reading goes on until a run of this share has held no more misses than are tolerated."""
    shortest_window: int = 150
    tolerance: float = 0.005
    """As a share of the includes found. With many, a few misses turn up however long one reads."""

    def window_for(self, read: int) -> int:
        return max(math.ceil(self.window * read), self.shortest_window)

    def tolerated(self, found: int) -> int:
        return math.floor(self.tolerance * found)

    def excludes_due(self, missed: Sequence[bool], read: int, found: int) -> int:
        """How many more to choose, if no further miss turns up.

        `missed` has each exclude chosen so far, in the order of doubt. That is not the order of
        reading, so shuffling the records or sharing them out changes nothing.
        """
        places = [place for place, is_miss in enumerate(missed, 1) if is_miss]
        too_many = places[: max(len(places) - self.tolerated(found), 0)]
        end = max(math.ceil(self.floor * read), max(too_many, default=0) + self.window_for(read))
        return max(end - len(missed), 0)

    def batch(self, includes: int, excludes: int, read: int) -> tuple[int, int]:
        """How many to take next of those that are due.

        The includes last as long as the excludes do, so no part of the reading is all of one kind.
        """
        size = max(self.window_for(read) // _BATCHES_IN_A_WINDOW, SMALLEST_BATCH)
        if includes + excludes <= size:
            return includes, excludes
        taken = math.ceil(size * excludes / (includes + excludes))
        return size - taken, taken
