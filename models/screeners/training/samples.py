"""The part of each finished review that training reads, and how much it counts."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from screeners.reviews import Review

_INCLUDES_FOR_FULL_SAY = 40


def drawn_rows(review: Review, includes: int, excludes: int) -> NDArray[np.intp]:
    """At most so many of each kind, drawn the same way every time."""
    random = np.random.default_rng(0)
    kinds = ((review.labels, includes), (~review.labels, excludes))
    return np.sort(
        np.concatenate([random.permutation(np.flatnonzero(kind))[:most] for kind, most in kinds])
    )


def sample_of(review: Review, includes: int = 600, excludes: int = 2000) -> Review:
    """Large reviews are thinned: more excludes of one review teach little about the next."""
    rows = drawn_rows(review, includes, excludes)
    return replace(
        review,
        ids=[review.ids[row] for row in rows],
        documents=[review.documents[row] for row in rows],
        labels=review.labels[rows],
    )


def say(labels: NDArray[np.bool_]) -> float:
    """How much a review counts. One with few includes is a noisy witness."""
    return min(1.0, int(labels.sum()) / _INCLUDES_FOR_FULL_SAY) ** 0.5


def balanced_weights(labels: NDArray[np.bool_]) -> NDArray[np.float64]:
    """A review's includes weigh `say` together, and so do its excludes."""
    return say(labels) / np.where(labels, labels.sum(), (~labels).sum())
