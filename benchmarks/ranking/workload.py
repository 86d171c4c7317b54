"""How many records are read to find 95% of the includes, in the replays of the core reviews.

python -m benchmarks.ranking.workload
"""

import math

import numpy as np

from benchmarks.ranking.harness import asreview_results, core_reviews
from benchmarks.ranking.replays import cached_replay
from screeners.metrics import wss95
from screeners.reviews import Review


def shares_read(review: Review) -> dict[str, float]:
    records, includes = len(review.labels), int(review.labels.sum())
    # In a random order, the includes cut the records into gaps of equal mean length.
    by_chance = math.ceil(95 * includes / 100) * (records + 1) / (includes + 1)
    peer = asreview_results()[review.name]
    return {
        "litscreen": 0.95 - wss95(cached_replay(review)["labels"]),
        "ASReview": 0.95 - peer["cold"]["wss95"],
        "ASReview, seeded": 0.95 - peer["seeded"]["wss95"],
        "No order": by_chance / records,
    }


def main() -> None:
    reviews = core_reviews()
    rows = [shares_read(review) for review in reviews]
    is_drug = np.array([review.name.startswith("Cohen") for review in reviews])
    ours = np.array([row["litscreen"] for row in rows])
    print("| Read, of 1,000 | Mean | Fewest | Most | Drug class | Others | litscreen reads fewer |")
    for order in rows[0]:
        read = np.array([row[order] for row in rows])
        shares = read.mean(), read.min(), read.max(), read[is_drug].mean(), read[~is_drug].mean()
        cells = " | ".join(f"{1000 * share:.0f}" for share in shares)
        print(f"| {order} | {cells} | {(ours < read).sum()} of {len(rows)} |")


if __name__ == "__main__":
    main()
