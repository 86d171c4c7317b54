"""The part of each finished review that training reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from screeners.features.experience import Floats
from screeners.features.terms import TermCounts, count_terms
from screeners.interface import Document, Question
from screeners.reviews import Review

MOST_INCLUDES = 400
MOST_EXCLUDES = 1000
_INCLUDES_FOR_FULL_SAY = 40


@dataclass(frozen=True, eq=False)
class Sample:
    name: str
    question: Question
    documents: Sequence[Document]
    labels: NDArray[np.bool_]
    shares: Floats
    """Each record's share of its review: it also stands for those that were not drawn."""

    @classmethod
    def of(cls, review: Review) -> "Sample":
        random = np.random.default_rng(0)
        rows, shares = [], []
        for included, most in ((True, MOST_INCLUDES), (False, MOST_EXCLUDES)):
            alike = np.flatnonzero(review.labels == included)
            rows.append(np.sort(random.permutation(alike)[:most]))
            shares.append(np.full(len(rows[-1]), len(alike) / len(rows[-1]) / len(review.labels)))
        drawn = np.concatenate(rows)
        return cls(
            review.name,
            review.question,
            [review.documents[row] for row in drawn],
            review.labels[drawn],
            np.concatenate(shares).astype(np.float32),
        )

    @cached_property
    def counts(self) -> TermCounts:
        return count_terms(self.documents)

    @property
    def say(self) -> float:
        """How much the review counts. One with few includes is a noisy witness."""
        return min(1.0, int(self.labels.sum()) / _INCLUDES_FOR_FULL_SAY) ** 0.5

    @property
    def balanced_weights(self) -> NDArray[np.float64]:
        """The includes weigh `say` together, and so do the excludes."""
        return self.say / np.where(self.labels, self.labels.sum(), (~self.labels).sum())

    def mean(self, rows: Any) -> Floats:
        return self.shares @ rows

    def variance(self, rows: Floats) -> Floats:
        return self.mean((rows - self.mean(rows)) ** 2)
