"""What index terms gain, and whether a record that lacks them sinks.

python -m benchmarks.ranking.indexing

Each review that has index terms is replayed with none, with all, with those of a random half,
and with those of all but a tenth.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from benchmarks.ranking.harness import core_reviews, held_out_ranker
from screeners.interface import Scores
from screeners.metrics import loss
from screeners.reviews import Review
from screeners.simulation import screening_order


def replayed(review: Review, indexed: NDArray[np.bool_]) -> tuple[float, Scores]:
    """The loss, and the share of the pool that was read before each record."""
    documents = [
        document if keeps else replace(document, keywords="")
        for document, keeps in zip(review.documents, indexed, strict=True)
    ]
    order = screening_order(held_out_ranker(replace(review, documents=documents)), review.labels)
    return loss(review.labels[order]), np.argsort(order) / len(order)


def measure(review: Review) -> list[float]:
    draws, includes = np.random.default_rng(0).random(len(review.labels)), review.labels
    shares = (0, 0.5, 0.9, 1)
    (none, before), (half, after), (_, most), (whole, _) = (
        replayed(review, draws < s) for s in shares
    )
    delays = [
        (after - before)[includes & (draws >= 0.5)],
        (after - before)[includes & (draws < 0.5)],
    ]
    delays.append((most - before)[includes & (draws >= 0.9)])
    return [none, half, whole, *(delay.mean() if delay.size else np.nan for delay in delays)]


def main() -> None:
    reviews = [review for review in core_reviews() if any(d.keywords for d in review.documents)]
    rows = {review.name: measure(review) for review in reviews}
    print("| Review | Loss, no terms | Half | All | Delay without terms | With | A tenth |")
    for name, row in [*rows.items(), ("Mean", np.nanmean(list(rows.values()), axis=0).tolist())]:
        print(f"| {name} | {' | '.join(f'{value:.4f}' for value in row)} |")


if __name__ == "__main__":
    main()
