"""The text match, PICO match and encoder similarity strategies: a table, then a classifier."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, astuple, dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from sklearn.preprocessing import normalize

from screeners.features.experience import Floats
from screeners.features.pico import pico_of
from screeners.features.terms import Keys, count_terms, look_up
from screeners.features.text_match import match_table
from screeners.interface import Document, Encoder, Question, Scores, Vectors
from screeners.prior.classifiers import classifier_of
from screeners.prior.strategy import Arrays, normalised

_ROWS_AT_ONCE = 4096


@dataclass(frozen=True)
class Columns:
    """Which features a matcher reads."""

    pico: bool
    """Match each PICO element, in place of the whole question."""
    similarity: bool

    def table(
        self,
        question: Question,
        documents: Sequence[Document],
        vectors: Vectors | None,
        encoder: Encoder | None,
    ) -> Floats:
        table = match_table(astuple(pico_of(question)) if self.pico else [question.text], documents)
        if self.similarity and encoder and vectors is not None:
            return np.column_stack(
                [table, np.dot(vectors, _vector_of(encoder.encode, question.text))]
            )
        return table


@lru_cache(maxsize=64)
def _vector_of(encode: Callable[[list[Document]], Vectors], text: str) -> Vectors:
    return encode([Document(text, "")])[0]


@dataclass(frozen=True)
class Scaling:
    """Puts every column between 0 and 1, and adds the TF-IDF of `keys` where there are any."""

    lowest: Floats
    highest: Floats
    keys: Keys
    rarity: Floats

    def __call__(self, table: Floats, documents: Sequence[Document]) -> Floats:
        span = np.maximum(self.highest - self.lowest, 1e-9)
        # Only the lower end is cut off, which complement naive Bayes needs.
        table = np.maximum((table - self.lowest) / span, 0)
        if not len(self.keys):
            return table
        counts = count_terms(documents)
        found, places = look_up(counts.keys, self.keys)
        tfidf = np.zeros((len(documents), len(self.keys)), np.float32)
        tfidf[:, places] = counts.strengths[:, np.flatnonzero(found)].toarray()
        return np.hstack([table, normalize(tfidf * self.rarity)])


@dataclass(frozen=True)
class Matcher:
    columns: Columns
    scaling: Scaling
    classifier: Arrays
    quantiles: Scores

    @property
    def needs_vectors(self) -> bool:
        return self.columns.similarity

    @cached_property
    def _classify(self) -> Callable[[Floats], Scores]:
        return classifier_of(self.classifier)

    def scores(
        self,
        question: Question,
        documents: Sequence[Document],
        vectors: Vectors | None,
        encoder: Encoder | None,
    ) -> Scores:
        table = self.columns.table(question, documents, vectors, encoder)
        scores = np.empty(len(documents))
        for start in range(0, len(documents), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            scores[rows] = self._classify(self.scaling(table[rows], documents[rows]))
        return normalised(scores, self.quantiles)

    def stored(self) -> tuple[dict[str, Any], Arrays]:
        classifier = {f"classifier.{name}": array for name, array in self.classifier.items()}
        return (
            {"kind": "matcher", "columns": asdict(self.columns)},
            asdict(self.scaling) | classifier | {"quantiles": self.quantiles},
        )

    @classmethod
    def restore(cls, settings: dict[str, Any], arrays: Arrays) -> "Matcher":
        return cls(
            Columns(**settings["columns"]),
            Scaling(arrays["lowest"], arrays["highest"], arrays["keys"], arrays["rarity"]),
            {
                name.removeprefix("classifier."): array
                for name, array in arrays.items()
                if name.startswith("classifier.")
            },
            arrays["quantiles"],
        )
