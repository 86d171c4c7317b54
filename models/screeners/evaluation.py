"""Measure a screener on finished reviews that it has not learnt from."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from screeners import metrics
from screeners.errors import ScreeningError
from screeners.interface import Encode, Ranker, Screener, encode_afresh
from screeners.reviews import Review, grouped_folds
from screeners.screener import TrainedScreener
from screeners.simulation import labels_as_read


@dataclass(frozen=True)
class Result:
    review: str
    measures: dict[str, float]
    labels_in_order: NDArray[np.bool_]


def ranker_for(screener: Screener, review: Review, encode: Encode = encode_afresh) -> Ranker:
    return screener.prepare(review.question, review.documents, encode)


def measure(ranker: Ranker, review: Review, learn: bool = True) -> Result:
    """The first three measures are of the ranking before any decision.

    Loss and WSS@95 are of a replay from a cold start or, without `learn`, of that same ranking.
    """
    scores, labels = ranker.rank({}).scores, review.labels
    in_order = labels_as_read(ranker, labels) if learn else labels[metrics.best_first(scores)]
    measures = {
        "AUC": metrics.auc(labels, scores),
        "AccBot50%": metrics.accuracy_bottom_half(labels, scores),
        "AccTop50": metrics.accuracy_top(labels, scores),
        "Included": float(labels.mean()),
        "Loss": metrics.loss(in_order),
        "WSS@95": metrics.wss95(in_order),
    }
    return Result(review.name, measures, in_order)


def left_out(
    reviews: Sequence[Review],
    measured: Sequence[Review],
    train: Callable[[list[Review]], TrainedScreener],
    folds: int | None = None,
) -> Iterator[tuple[TrainedScreener, Review]]:
    """Each measured review, with a screener trained without it and those that overlap it."""
    for fold in grouped_folds(reviews, folds):
        if wanted := [review for review in fold if review in measured]:
            screener = train([review for review in reviews if review not in fold])
            for review in wanted:
                yield screener, review


def refuse_seen(screener: TrainedScreener, reviews: Sequence[Review]) -> None:
    seen = [r.name for r in reviews if ({r.name} | r.overlaps) & set(screener.trained_on)]
    if seen:
        raise ScreeningError(
            f"This screener learnt from {', '.join(seen[:3])}"
            f"{f' and {len(seen) - 3} more' if len(seen) > 3 else ''}, or from their overlaps, "
            "so it would look better than it is. Measure it on others, or measure its strategy."
        )


def mean_measures(results: Sequence[Result]) -> dict[str, float]:
    return {
        name: float(np.nanmean([result.measures[name] for result in results]))
        for name in results[0].measures
    }
