"""The finished reviews, and for each a default screener that has not learnt from it.

Vectors and screeners are kept under build/ranking-benchmarks. After a change to training,
delete all but its `vectors` folder.
"""

import json
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from filelock import FileLock

from litscreen.config import Config
from litscreen.store import Store, open_store
from litscreen.store.vectors import cached_vectors
from screeners.evaluation import ranker_for, refuse_seen
from screeners.interface import Document, Encoder, Ranker, Vectors
from screeners.reviews import Review, grouped_folds, load_reviews
from screeners.screener import TrainedScreener
from screeners.storage import load_screener, save_screener
from screeners.training.recipe import Recipe
from screeners.training.trainer import train_screener

ROOT = Path(__file__).parents[2]
REVIEWS = ROOT.parent / "shared" / "reviews"
WORK = ROOT / "build" / "ranking-benchmarks"
FOLDS = 5


@cache
def all_reviews() -> list[Review]:
    if not REVIEWS.is_dir():
        print(f"Skipped: the finished reviews are not in {REVIEWS}.")
        sys.exit(0)
    return load_reviews(REVIEWS)


def core_reviews() -> list[Review]:
    return [review for review in all_reviews() if review.core]


def asreview_results() -> dict[str, Any]:
    return json.loads((REVIEWS / "asreview.json").read_bytes())


def encode(encoder: Encoder, documents: Sequence[Document]) -> Vectors:
    return cached_vectors(_store(), encoder, documents)


def held_out_screener(review: Review) -> TrainedScreener:
    folds = grouped_folds(all_reviews(), FOLDS)
    number = next(n for n, fold in enumerate(folds) if review.name in {r.name for r in fold})
    screener = _screener_without_fold(number)
    refuse_seen(screener, [review])
    return screener


def held_out_ranker(review: Review) -> Ranker:
    return ranker_for(held_out_screener(review), review, encode)


@cache
def _store() -> Store:
    return open_store(Config(data_dir=WORK / "vectors"))


@cache
def _screener_without_fold(number: int) -> TrainedScreener:
    folder = WORK / "screeners" / f"fold{number}"
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            fold = grouped_folds(all_reviews(), FOLDS)[number]
            others = [review for review in all_reviews() if review not in fold]
            save_screener(train_screener(others, Recipe(), encode), folder)
    return load_screener(str(folder))
