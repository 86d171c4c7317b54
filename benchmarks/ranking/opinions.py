"""What language models' recorded chances of inclusion gain, and what useless ones cost.

python -m benchmarks.ranking.opinions

Each figure is a ratio of cold-start losses, against the same held-out ranker without opinions.
"""

import gzip
import json
from collections.abc import Iterator

import numpy as np

from benchmarks.ranking.harness import REVIEWS, all_reviews, held_out_ranker
from screeners.interface import Opinions, Ranker, Scores
from screeners.metrics import auc, best_first, loss
from screeners.reviews import Review
from screeners.simulation import labels_as_read, screening_order

RECOVERY, RANDOM_RUNS = 100, 3


def recorded() -> Iterator[tuple[Review, str, Scores]]:
    for review in all_reviews():
        if (path := REVIEWS / "answers" / f"{review.name}.jsonl.gz").exists():
            with gzip.open(path, "rt", encoding="utf-8") as lines:
                rows = {row.pop("id"): row for row in map(json.loads, lines)}
            for model in next(iter(rows.values())):
                chances = [rows.get(name, {}).get(model) for name in review.ids]
                yield review, model, np.array(chances, float)


def informed(ranker: Ranker, chances: Scores) -> Ranker:
    return ranker.with_opinions(Opinions(chances[:, None], np.empty((len(chances), 0))))


def loss_after_recovery(ranker: Ranker, plain: Ranker, review: Review) -> float:
    """Of the rest, once `ranker` has had its first decisions, against `plain` with the same."""
    known = screening_order(ranker, review.labels)[:RECOVERY].tolist()
    with_them, without = (loss(labels_as_read(r, review.labels, known)) for r in (ranker, plain))
    return with_them / without


def measure(review: Review, chances: Scores) -> list[float]:
    plain, labels = held_out_ranker(review), review.labels
    start, without = plain.rank({}).scores, loss(labels_as_read(plain, labels))
    top = chances.copy()
    top[best_first(start)[len(top) // 5 :]] = np.nan
    shuffled = [np.random.default_rng(seed).random(len(top)) for seed in range(RANDOM_RUNS)]

    def ratio(given: Scores) -> float:
        return loss(labels_as_read(informed(plain, given), labels)) / without

    return [
        ratio(chances),
        ratio(top),
        float(np.mean(list(map(ratio, shuffled)))),
        ratio(1 - chances),
        loss_after_recovery(informed(plain, 1 - chances), plain, review),
        auc(labels, start),
        auc(labels, informed(plain, chances).rank({}).scores),
    ]


def main() -> None:
    rows = {f"{r.name}, {model}": measure(r, chances) for r, model, chances in recorded()}
    print(f"| | Recorded | Top fifth | Random | Reversed | after {RECOVERY} | AUC | with them |")
    for name, row in [*rows.items(), ("Mean", np.mean([*rows.values()], axis=0).tolist())]:
        print(f"| {name} | {' | '.join(f'{value:.3f}' for value in row)} |")


if __name__ == "__main__":
    main()
