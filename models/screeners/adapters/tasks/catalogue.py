"""Each kind of knowledge behind one interface, with its data read before any training starts."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from screeners.adapters.knowledge import KnowledgeAdapter
from screeners.adapters.tasks import answering, screening, tagging
from screeners.adapters.tasks.recipe import Recipe
from screeners.errors import ScreeningError
from screeners.interface import Progress
from screeners.reviews import LabelledReader, Review, leave_out, load_reviews, read_json_lines

Figures = dict[str, float]


@dataclass(frozen=True)
class Task:
    train: Callable[[Recipe, Progress | None], KnowledgeAdapter]
    score_on: Callable[[KnowledgeAdapter, Any], Figures]
    tests: dict[str, Any]

    def score(self, adapter: KnowledgeAdapter) -> Iterator[tuple[str, Figures]]:
        return ((name, self.score_on(adapter, test)) for name, test in self.tests.items())


def read_task(
    knowledge: str,
    data: Sequence[Path],
    tests: Sequence[Path] = (),
    sparse: Sequence[Path] = (),
    without: Sequence[str] = (),
    read: LabelledReader = read_json_lines,
) -> Task:
    """`sparse` are PICO training files, and `without` names reviews to score on, not train on."""
    if knowledge == "pico":
        is_sparse = {path.resolve(): path in sparse for path in (*data, *sparse)}
        corpora = [tagging.read_corpus(path, is_sparse[path]) for path in sorted(is_sparse)]
        held_out = {path.name: tagging.read_corpus(path) for path in tests}
        return Task(partial(tagging.train_tagging, corpora), tagging.score_tagging, held_out)
    if knowledge == "screening":
        reviews = [review for folder in data for review in load_reviews(folder, read=read)]
        scored = [review for folder in tests for review in load_reviews(folder, read=read)]
        return _screening_task(reviews, scored, without)
    reader = answering.read_bioasq if knowledge == "bioasq" else answering.read_pubmedqa
    examples = [example for path in data for example in reader(path)]
    train = partial(answering.train_answering, knowledge, examples)
    return Task(train, answering.score_answering, {path.name: reader(path) for path in tests})


def _screening_task(reviews: list[Review], scored: list[Review], without: Sequence[str]) -> Task:
    also_scored = {review.name for review in scored} & {review.name for review in reviews}
    kept = leave_out(reviews, [*without, *also_scored])
    scored = scored + [review for review in reviews if review.name in without]
    if not kept:
        raise ScreeningError("No review is left to train on.")
    tests = {"held-out reviews": scored} if scored else {}
    return Task(partial(screening.train_screening, kept), screening.score_screening, tests)
