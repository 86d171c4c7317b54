"""Every strategy on the core reviews, each review ranked by a model that has not learnt from it.

python -m benchmarks.ranking.strategies [learners] [strategies] [cross-encoder]

This measures what `litscreen evaluate --core --folds 5` does, but shares the work that the
strategies have in common. The cross-encoder has two folds and a small sample.
"""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from benchmarks.ranking.harness import (
    FOLDS,
    all_reviews,
    core_reviews,
    encode,
    held_out_screener,
)
from screeners.evaluation import mean_measures, measure, ranker_for
from screeners.features.experience import Floats
from screeners.interface import Document, Encoder, Question, Vectors
from screeners.metrics import auc
from screeners.prior.matching import Columns
from screeners.prior.strategy import Strategy
from screeners.reviews import Review, grouped_folds
from screeners.screener import TrainedScreener
from screeners.training.cross_encoder import train_cross_encoder
from screeners.training.matching import columns_of, train_matcher
from screeners.training.recipe import LEARNERS, Recipe
from screeners.training.samples import drawn_rows, sample_of

CROSS_ENCODER_FOLDS = 2
CROSS_ENCODER_SAMPLE = 70
"""Includes of each review, and as many excludes: what a CPU trains on in five minutes."""
MEASURED_SAMPLE = (100, 150)
"""Includes and excludes of each review that the cross-encoder is measured on."""
_tables: dict[object, Floats] = {}


@dataclass(frozen=True)
class RememberedColumns(Columns):
    def table(
        self,
        question: Question,
        documents: Sequence[Document],
        vectors: Vectors | None,
        encoder: Encoder | None,
    ) -> Floats:
        key = (self, question, tuple(documents))
        if key not in _tables:
            _tables[key] = super().table(question, documents, vectors, encoder)
        return _tables[key]


def fold_of(review: Review, count: int) -> tuple[Review, ...]:
    return next(tuple(fold) for fold in grouped_folds(all_reviews(), count) if review in fold)


@cache
def vectors_of(review: Review) -> Vectors:
    encoder = held_out_screener(core_reviews()[0]).encoder
    assert encoder
    return encode(encoder, review.documents)


@cache
def samples() -> dict[Review, Review]:
    return {review: sample_of(review) for review in all_reviews()}


@cache
def strategy_without(fold: tuple[Review, ...], recipe: Recipe) -> Strategy:
    taught = [sample for review, sample in samples().items() if review not in fold]
    if recipe.strategy == "cross-encoder":
        return train_cross_encoder(
            recipe, [sample_of(review, *[CROSS_ENCODER_SAMPLE] * 2) for review in taught]
        )
    base, columns = held_out_screener(fold[0]), RememberedColumns(**vars(columns_of(recipe)))
    vectors = {sample: vectors_of(sample) for sample in taught if columns.similarity}
    return train_matcher(recipe, columns, taught, base.experience, base.encoder, vectors)


def screener_by(recipe: Recipe, folds: int = FOLDS) -> Callable[[Review], TrainedScreener]:
    def held_out(review: Review) -> TrainedScreener:
        screener = replace(
            held_out_screener(review), strategy=strategy_without(fold_of(review, folds), recipe)
        )
        return screener if recipe.reads("encoder") else screener.without_encoder(recipe.strategy)

    return held_out


def print_row(title: str, held_out: Callable[[Review], TrainedScreener]) -> None:
    results = [measure(ranker_for(held_out(r), r, encode), r) for r in core_reviews()]
    print(
        f"| {title} | {' | '.join(f'{v:.3f}' for v in mean_measures(results).values())} |",
        flush=True,
    )


def mean_auc(recipe: Recipe) -> float:
    aucs = []
    for review in core_reviews():
        strategy = strategy_without(fold_of(review, FOLDS), recipe)
        inputs = (
            review.question,
            review.documents,
            vectors_of(review),
            held_out_screener(review).encoder,
        )
        aucs.append(auc(review.labels, strategy.scores(*inputs)))
    return float(np.mean(aucs))


def learners() -> None:
    print(f"| Mean AUC | {' | '.join(LEARNERS)} |")
    for title, recipe in {
        "text-match": Recipe("text-match"),
        "text-match --tfidf": Recipe("text-match", tfidf=True),
        "pico-match": Recipe("pico-match"),
        "encoder-similarity": Recipe("encoder-similarity"),
    }.items():
        aucs = [mean_auc(replace(recipe, learner=learner)) for learner in LEARNERS]
        print(f"| {title} | {' | '.join(f'{value:.3f}' for value in aucs)} |", flush=True)


def strategies() -> None:
    print("| Strategy | AUC | AccBot50% | AccTop50 | Included | Loss | WSS@95 |")
    for name in ("text-match", "pico-match", "encoder-similarity"):
        print_row(name, screener_by(Recipe(name)))
    print_row("encoder-similarity --pico", screener_by(Recipe("encoder-similarity", pico=True)))
    print_row("words", lambda review: held_out_screener(review).without_encoder("words"))
    print_row("default", held_out_screener)


def print_sampled_auc(title: str, held_out: Callable[[Review], TrainedScreener]) -> None:
    """The default still ranks the whole review, since it draws on its pool."""
    aucs = []
    for review in core_reviews():
        screener, rows = held_out(review), drawn_rows(review, *MEASURED_SAMPLE)
        if screener.strategy:
            documents = [review.documents[row] for row in rows]
            scores = screener.strategy.scores(review.question, documents, None, None)
        else:
            scores = ranker_for(screener, review, encode).rank({}).scores[rows]
        aucs.append(auc(review.labels[rows], scores))
    print(f"{title}: mean AUC {np.mean(aucs):.3f} on a sample of each review", flush=True)


def cross_encoder() -> None:
    print_sampled_auc("cross-encoder", screener_by(Recipe("cross-encoder"), CROSS_ENCODER_FOLDS))
    print_sampled_auc("default", held_out_screener)


def main() -> None:
    parts = {"learners": learners, "strategies": strategies, "cross-encoder": cross_encoder}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    for name in parser.parse_args().parts:
        parts[name]()


if __name__ == "__main__":
    main()
