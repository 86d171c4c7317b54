"""What a general-purpose model other than the default must offer."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from screeners.interface import Document, Encoder, Question, Scores, Vectors

Arrays = dict[str, NDArray[Any]]

_SHARES = np.linspace(0.0005, 0.9995, 1000)


def quantiles_of(scores: Scores) -> Scores:
    return np.quantile(scores, _SHARES)


def normalised(scores: Scores, quantiles: Scores) -> Scores:
    """Give scores a bell shape, without changing their order. Naive Bayes' have long tails."""
    edges, first = np.unique(quantiles, return_index=True)
    beyond = scores - np.clip(scores, edges[0], edges[-1])
    return np.interp(scores, edges, ndtri(_SHARES[first])) + beyond / (1 + np.abs(beyond))


def text_as_array(text: str) -> NDArray[np.uint8]:
    return np.frombuffer(text.encode(), np.uint8)


class Strategy(Protocol):
    @property
    def needs_vectors(self) -> bool:
        """If so, the default word-based score stands in until the vectors are there."""

    def scores(
        self,
        question: Question,
        documents: Sequence[Document],
        vectors: Vectors | None,
        encoder: Encoder | None,
    ) -> Scores:
        """Each depends on its own document alone. Their spread is about 1 in a typical review."""

    def stored(self) -> tuple[dict[str, Any], Arrays]:
        """Settings that fit in JSON, with a `kind`, and weights."""
