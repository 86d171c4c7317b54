"""Replay the screening of a review whose decisions are known."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from screeners.interface import Progress, Ranker, Ranking, as_includes
from screeners.metrics import best_first

BATCH_DIVISOR = 50
"""The model is refitted after every max(1, labelled // 50) records."""


@dataclass(frozen=True)
class Step:
    """One refit, and the records then read from the top of its ranking."""

    ranking: Ranking
    unread: NDArray[np.intp]
    """Positions in the pool, best first, the batch included."""
    batch: NDArray[np.intp]


def replay(ranker: Ranker, labels: ArrayLike, known: Sequence[int] = ()) -> Iterator[Step]:
    """Screen the whole pool, starting with the decisions on the `known` positions."""
    truth = as_includes(labels)
    decided: dict[int, bool] = {}
    waiting = np.ones(len(truth), dtype=bool)
    batch = np.asarray(known, dtype=np.intp)
    while True:
        decided.update(zip(batch.tolist(), truth[batch].tolist(), strict=True))
        waiting[batch] = False
        unread = np.flatnonzero(waiting)
        if not len(unread):
            return
        ranking = ranker.rank(decided)
        unread = unread[best_first(ranking.scores[unread])]
        batch = unread[: max(1, len(decided) // BATCH_DIVISOR)]
        yield Step(ranking, unread, batch)


def screening_order(
    ranker: Ranker,
    labels: ArrayLike,
    known: Sequence[int] = (),
    progress: Progress | None = None,
) -> NDArray[np.intp]:
    """Every position in the order read, the known ones first."""
    order = list(known)
    for step in replay(ranker, labels, known):
        order.extend(step.batch.tolist())
        if progress:
            progress(len(order), len(step.ranking.scores))
    return np.asarray(order, dtype=np.intp)


def labels_as_read(
    ranker: Ranker, labels: ArrayLike, known: Sequence[int] = ()
) -> NDArray[np.bool_]:
    """The labels in screening order, without the known ones.

    Quicker than `screening_order`: once the last include is found, the rest needs no refit.
    """
    truth = as_includes(labels)
    read: list[bool] = []
    for step in replay(ranker, truth, known):
        if not truth[step.unread].any():
            read.extend([False] * len(step.unread))
            break
        read.extend(truth[step.batch])
    return np.asarray(read, dtype=bool)
