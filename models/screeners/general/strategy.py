"""What a general-purpose model other than the default must offer."""

from collections.abc import Sequence
from typing import Any, Protocol

from numpy.typing import NDArray

from screeners.interface import Document, Encoder, Question, Scores, Vectors

Arrays = dict[str, NDArray[Any]]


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
