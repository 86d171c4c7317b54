"""The default screener against ASReview on the core reviews, each ranked by a held-out model.

python -m benchmarks.ranking.quality [--cold-only]
"""

import argparse

import numpy as np

from benchmarks.ranking.harness import asreview_results, core_reviews, held_out_ranker
from screeners.evaluation import measure
from screeners.metrics import loss
from screeners.reviews import Review
from screeners.simulation import labels_as_read


def measure_review(review: Review, seeded: bool) -> dict[str, float]:
    peer, ranker = asreview_results()[review.name], held_out_ranker(review)
    row = measure(ranker, review).measures
    row |= {"ASReview loss": peer["cold"]["loss"], "ASReview WSS@95": peer["cold"]["wss95"]}
    if seeded:
        starts = [[review.ids.index(name) for name in known] for known in peer["known"]]
        losses = [loss(labels_as_read(ranker, review.labels, known)) for known in starts]
        row |= {"Seeded loss": float(np.mean(losses)), "ASReview seeded": peer["seeded"]["loss"]}
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cold-only", action="store_true", help="skip the three seeded starts")
    seeded = not parser.parse_args().cold_only
    rows = {review.name: measure_review(review, seeded) for review in core_reviews()}
    columns = list(next(iter(rows.values())))
    wins = sum(row["Loss"] < row["ASReview loss"] for row in rows.values())
    table = {name: [row[column] for column in columns] for name, row in rows.items()}
    drug = [name for name in rows if name.startswith("Cohen")]
    groups = {"Drug class reviews": drug, "Others": rows.keys() - drug, "Mean": rows.keys()}
    means = {title: np.mean([table[n] for n in names], axis=0) for title, names in groups.items()}
    print(f"| Review | {' | '.join(columns)} |\n|{'---|' * (len(columns) + 1)}")
    for name, values in [*table.items(), *means.items()]:
        print(f"| {name} | {' | '.join(f'{value:.4f}' for value in values)} |")
    print(f"\nThe cold loss is below ASReview's on {wins} of {len(rows)} reviews.")


if __name__ == "__main__":
    main()
