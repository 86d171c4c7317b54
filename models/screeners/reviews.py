"""Finished reviews: what screeners are trained and measured on."""

import gzip
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from screeners.errors import ScreeningError
from screeners.interface import Document, Pico, Question

INDEX = "index.json"


@dataclass(frozen=True, eq=False)
class Review:
    name: str
    question: Question
    ids: Sequence[str | int]
    documents: Sequence[Document]
    labels: NDArray[np.bool_]
    overlaps: frozenset[str] = frozenset()
    """Reviews that share records with this one, and so must be left out with it."""
    core: bool = False
    """Marked in the index as one of the reviews to measure on."""


Labelled = tuple[list[str | int], list[Document], list[bool]]


class LabelledReader(Protocol):
    def __call__(self, path: Path) -> Labelled: ...


def read_json_lines(path: Path) -> Labelled:
    """Ids, texts and labels of a gzipped JSON Lines file."""
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    return (
        [row["id"] for row in rows],
        [Document(row["title"], row["abstract"], row.get("keywords") or "") for row in rows],
        [bool(row["label"]) for row in rows],
    )


def load_reviews(
    folder: Path, names: Sequence[str] | None = None, read: LabelledReader = read_json_lines
) -> list[Review]:
    """The reviews that the folder's `index.json` lists, or the named ones among them."""
    index = _read_index(folder)
    if unknown := [name for name in names or () if name not in index]:
        raise ScreeningError(f"{folder / INDEX} does not list {', '.join(unknown)}.")
    return [_load_review(folder, name, index[name], read) for name in names or index]


def _read_index(folder: Path) -> dict[str, dict[str, Any]]:
    path = folder / INDEX
    shape = '{"NAME": {"question": "..."}}, with the records of each review in NAME.csv or the like'
    try:
        index = json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError) as error:
        raise ScreeningError(f"Cannot read {path} ({error}). It should hold {shape}.") from error
    entries = list(index.values()) if isinstance(index, dict) else []
    if not entries or not all(isinstance(entry, dict) for entry in entries):
        raise ScreeningError(f"{path} should hold {shape}.")
    return index


def _load_review(folder: Path, name: str, entry: dict[str, Any], read: LabelledReader) -> Review:
    files = [path for path in sorted(folder.iterdir()) if path.name.startswith(f"{name}.")]
    if len(files) != 1:
        raise ScreeningError(f"Expected one file named {name}.* in {folder}, found {len(files)}.")
    try:
        pico = Pico(**{name: text.strip() for name, text in entry.get("pico", {}).items()})
        question = Question(entry.get("question", ""), (entry.get("criteria") or "").strip(), pico)
    except ScreeningError as error:
        raise ScreeningError(f"{folder / INDEX}, review {name}: {error}") from error
    except (TypeError, AttributeError) as error:
        raise ScreeningError(
            f"{folder / INDEX}, review {name}: `question` and `criteria` must be texts, and `pico` "
            "may hold the texts `population`, `intervention`, `comparator` and `outcome`."
        ) from error
    ids, documents, labels = read(files[0])
    if all(labels) or not any(labels):
        raise ScreeningError(f"{files[0]} needs at least one include and one exclude.")
    overlaps = frozenset(entry.get("shares_records_with", ()))
    return Review(
        name, question, ids, documents, np.array(labels), overlaps, entry.get("core", False)
    )


def overlap_groups(reviews: Sequence[Review]) -> list[list[Review]]:
    """Reviews joined by shared records, directly or through others."""
    groups: list[list[Review]] = []
    for review in reviews:
        joined = [
            group
            for group in groups
            if any(
                review.name in other.overlaps or other.name in review.overlaps for other in group
            )
        ]
        groups = [group for group in groups if group not in joined]
        groups.append([*(other for group in joined for other in group), review])
    return groups


def grouped_folds(reviews: Sequence[Review], count: int | None = None) -> list[list[Review]]:
    """Folds that keep overlapping reviews together; without a count, one for each group.

    Core reviews are dealt out first, so that every fold gets its share of them.
    """
    groups = overlap_groups(sorted(reviews, key=lambda review: review.name))
    if len(groups) < 2:
        raise ScreeningError("Leaving a review out needs two reviews that share no records.")
    groups.sort(key=lambda group: (not any(review.core for review in group), -len(group)))
    folds: list[list[Review]] = [[] for _ in range(min(count or len(groups), len(groups)))]
    for group in groups:
        min(folds, key=len).extend(group)
    return folds


def reviews_named(reviews: Sequence[Review], names: Sequence[str]) -> list[Review]:
    by_name = {review.name: review for review in reviews}
    if unknown := [name for name in names if name not in by_name]:
        raise ScreeningError(f"{INDEX} does not list {', '.join(unknown)}.")
    return [by_name[name] for name in dict.fromkeys(names)]


def leave_out(reviews: Sequence[Review], names: Sequence[str]) -> list[Review]:
    """All but the named reviews and those that overlap them."""
    named = set(reviews_named(reviews, names))
    gone = {review for group in overlap_groups(reviews) if named & set(group) for review in group}
    return [review for review in reviews if review not in gone]
