"""Replay every review from a cold start with a held-out screener, and check the probabilities.

python -m benchmarks.ranking.replays [--output FOLDER] [--core]

FOLDER/NAME.npz holds, in screening order, `order`, `labels` and `probability_when_drawn`; and for
each batch `read` (the records read before it) and `expected_unread` (the sum of the probabilities
of all records not yet read). A review whose file exists is not replayed again.
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmarks.ranking.harness import WORK, all_reviews, core_reviews, held_out_ranker
from screeners.reviews import Review
from screeners.simulation import replay

Replay = dict[str, NDArray[Any]]
BANDS = (0, 0.01, 0.03, 0.1, 0.2, 0.4, 0.6, 0.8, 1)


def replay_review(review: Review) -> Replay:
    order: list[int] = []
    drawn, read, expected = [], [], []
    ranker = held_out_ranker(review)
    for step in replay(ranker, review.labels):
        read.append(len(order))
        expected.append(step.ranking.probabilities[step.unread].sum())
        drawn.append(step.ranking.probabilities[step.batch])
        order.extend(step.batch.tolist())
    return {
        "order": np.array(order),
        "labels": review.labels[order],
        "probability_when_drawn": np.concatenate(drawn),
        "probability_at_start": ranker.rank({}).probabilities[order],
        "read": np.array(read),
        "expected_unread": np.array(expected),
    }


def cached_replay(review: Review, folder: Path = WORK / "replays") -> Replay:
    path = folder / f"{review.name}.npz"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        arrays: dict[str, Any] = replay_review(review)
        np.savez(path, **arrays)
    return dict(np.load(path))


def print_calibration(replays: list[Replay], column: str) -> None:
    chances = np.concatenate([arrays[column] for arrays in replays])
    labels = np.concatenate([arrays["labels"] for arrays in replays])
    bands = np.digitize(chances, BANDS[1:-1])
    print(f"\n{column}\n| Band | Records | Predicted | Included |\n|---|---|---|---|")
    gap = 0.0
    for band in np.unique(bands):
        rows = bands == band
        gap += abs((chances[rows] - labels[rows]).sum()) / len(labels)
        print(
            f"| {BANDS[band]:.0%} to {BANDS[band + 1]:.0%} | {rows.sum():,} "
            f"| {chances[rows].mean():.1%} | {labels[rows].mean():.1%} |"
        )
    print(f"Expected calibration error: {gap:.4f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=WORK / "replays")
    parser.add_argument("--core", action="store_true", help="only the 29 core reviews")
    arguments = parser.parse_args()
    reviews = sorted(core_reviews() if arguments.core else all_reviews(), key=lambda r: len(r.ids))
    replays = [cached_replay(review, arguments.output) for review in reviews]
    print_calibration(replays, "probability_at_start")
    print_calibration(replays, "probability_when_drawn")


if __name__ == "__main__":
    main()
