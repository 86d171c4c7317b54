"""The knowledge-adapter study's comparison: train on half of a review and classify the rest."""

from functools import partial

import numpy as np
from sklearn.metrics import f1_score, precision_recall_fscore_support

from benchmarks.finetuning import harness
from benchmarks.finetuning.harness import METHODS
from benchmarks.ranking.harness import held_out_ranker
from screeners.adapters.screener import AdapterScreener
from screeners.adapters.settings import FineTuneSettings
from screeners.metrics import auc

LEARNER, EXCLUDE_ALL = "Active learner", "Exclude everything"
FIGURES = ("precision", "recall", "F1", "weighted F1", "ranking loss")


def measure(adapters: str, name: str, method: str, seed: int) -> harness.Row:
    review = harness.review_named(name)
    train, test = harness.halves(review, seed)
    taught, truth = review.labels[train].tolist(), review.labels[test]
    parameters = 0
    if method == EXCLUDE_ALL:
        scores, included = np.zeros(len(test)), np.zeros(len(test), dtype=bool)
    elif method == LEARNER:
        ranking = held_out_ranker(review).rank(dict(zip(train.tolist(), taught, strict=True)))
        # The others score 0 where a record is as likely as any. This is the matching threshold.
        scores, included = ranking.scores[test], ranking.probabilities[test] > np.mean(taught)
    else:
        screener = AdapterScreener(
            FineTuneSettings(adapters=adapters, seed=seed, **METHODS[method])
        )
        screener.fit(screener.freeze([review.documents[p] for p in train]), taught)
        scores = screener.score_documents([review.documents[p] for p in test])
        included, parameters = scores > 0, screener.trained_parameters
    of_includes = precision_recall_fscore_support(
        truth, included, average="binary", zero_division=0
    )[:3]
    figures = (*of_includes, f1_score(truth, included, average="weighted"), 1 - auc(truth, scores))
    return {**dict(zip(FIGURES, map(float, figures), strict=True)), "parameters": parameters}


def cases(methods: list[str]) -> list[harness.Row]:
    return [
        {"name": name, "method": method, "seed": 0}
        for name in harness.MEASURED_ON
        for method in methods
    ]


def main() -> None:
    arguments = harness.parse_arguments(__doc__)
    methods = [*METHODS, LEARNER, EXCLUDE_ALL]
    rows = harness.collect(
        partial(measure, harness.held_out_adapters(arguments.work)),
        cases(methods),
        arguments.work / "comparison.jsonl",
        arguments.processes,
    )
    by_method = {method: [row for row in rows if row["method"] == method] for method in methods}
    means = [
        [method, *(np.mean([row[f] for row in own]) for f in FIGURES), f"{own[0]['parameters']:,}"]
        for method, own in by_method.items()
    ]
    harness.print_table(["Mean", *FIGURES, "trained parameters"], means)
    reviews = [harness.review_named(name) for name in harness.MEASURED_ON]
    names = [f"{r.name} (1:{(~r.labels).sum() / r.labels.sum():.0f})" for r in reviews]
    for figure in FIGURES:
        table = [[method, *(row[figure] for row in own)] for method, own in by_method.items()]
        harness.print_table([figure, *names], table)


if __name__ == "__main__":
    main()
