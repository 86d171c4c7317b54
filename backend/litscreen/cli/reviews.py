"""What the commands that rank, train and evaluate have in common."""

import functools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from litscreen.cli.options import progress_bar, with_options
from screeners.errors import ScreeningError
from screeners.training.recipe import LEARNERS, Recipe

if TYPE_CHECKING:
    from litscreen.labelstudio.checklists import Checklist
    from litscreen.records.record import Record
    from screeners.interface import Document, Encoder, Question, Ranker, Screener, Vectors
    from screeners.reviews import Labelled, Review
    from screeners.screener import TrainedScreener

folder_argument = click.argument(
    "folder", type=click.Path(exists=True, file_okay=False, path_type=Path)
)


def recipe_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the settings of a strategy; the command gets those given as one `settings`."""
    options: dict[str, dict[str, Any]] = {
        "learner": {"type": click.Choice(LEARNERS), "help": "The classifier of a match strategy."},
        "tfidf": {"is_flag": True, "help": "Add the record's TF-IDF to the match features."},
        "pico": {"is_flag": True, "help": "encoder-similarity: build on pico-match."},
        "encoder": {"help": "A Hugging Face name or a folder, in place of MiniLM."},
        "tuning_steps": {
            "type": click.IntRange(min=0),
            "help": "default: tune the encoder across the reviews for so many steps.",
        },
        "backbone": {"help": f"cross-encoder: in place of {Recipe.backbone}."},
        "epochs": {"type": click.IntRange(min=1), "help": "cross-encoder: 1 unless given."},
        "learning_rate": {
            "type": click.FloatRange(min=0, min_open=True),
            "help": f"cross-encoder: {Recipe.learning_rate} unless given.",
        },
    }

    @functools.wraps(command)
    def with_settings(**given: Any) -> None:
        settings = {name: given.pop(name) for name in options}
        command(settings={name: value for name, value in settings.items() if value}, **given)

    flags = [click.option(f"--{name.replace('_', '-')}", **how) for name, how in options.items()]
    return with_options(with_settings, flags)


def encode_with_cache(encoder: "Encoder", documents: Sequence["Document"]) -> "Vectors":
    from litscreen.store import open_store
    from litscreen.store.vectors import cached_vectors

    with progress_bar("Encoding") as progress:
        return cached_vectors(open_store(), encoder, documents, progress)


def prepared(screener: "Screener", question: "Question", records: Sequence["Record"]) -> "Ranker":
    return screener.prepare(question, [record.document for record in records], encode_with_cache)


def informed(
    ranker: "Ranker", chances: Sequence[float] | None, read: Sequence["Checklist | None"] = ()
) -> "Ranker":
    """With another tool's chances and a language model's checklists, where there are any."""
    from litscreen.review.reader import opinions_of

    if not (chances or read):
        return ranker
    criteria = max((len(each.criteria) for each in read if each), default=0)
    readings = [each.reading if each else None for each in read or [None] * len(chances or ())]
    return ranker.with_opinions(opinions_of(readings, criteria, chances))


def checked_chances(records: Sequence["Record"], column: str | None) -> list[float] | None:
    from litscreen.records.chances import chances_in, check_chances

    if not column:
        return None
    check_chances(records, column)
    return chances_in(records, column)


def true_labels(file: Path, records: Sequence["Record"]) -> list[bool]:
    choices = [record.imported and record.imported.choice for record in records]
    undecided = [
        record.id
        for record, choice in zip(records, choices, strict=True)
        if choice not in ("include", "exclude")
    ]
    if undecided:
        raise ScreeningError(
            f"Every record of {file} needs an include or an exclude (1 or 0). "
            f"{len(undecided):,} have neither; the first has the id {undecided[0]}."
        )
    return [choice == "include" for choice in choices]


def read_labelled(path: Path) -> "Labelled":
    """A finished review in any export format, with its decisions in a `label` column."""
    from litscreen.records.reading import read_files

    records = read_files([path], "label").records
    ids = [record.id for record in records]
    return ids, [record.document for record in records], true_labels(path, records)


def train_with_progress(reviews: Sequence["Review"], recipe: Recipe) -> "TrainedScreener":
    from screeners.training.trainer import train_screener

    with progress_bar("Fine-tuning", unit="step") as progress:
        return train_screener(reviews, recipe, encode_with_cache, progress)
