"""What every screener takes and gives. Importing this loads no model library."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from screeners import language
from screeners.errors import ScreeningError
from screeners.question import Pico as Pico
from screeners.question import Question

Vectors = NDArray[np.float32]
Scores = NDArray[np.float64]
Labels = Mapping[int, bool]
"""Decisions by position in the pool. True is an include."""
Progress = Callable[[int, int], None]
"""Called with the work done and the work in all. It may raise to cancel."""

DEFAULT, WORDS = "default", "words"
"""The names of the shipped screeners."""

_NO_ABSTRACT = re.compile(
    r"(?:</?[\w:]++>|\W)*+(?:abstract: )?(?:(?:"
    r"(?:this \w+ (?:has|does not have) |there is )?(?:no|an|without) abstract"
    r"(?: is| was)?(?: available| provided| found)?"
    r"|(?:abstract )?(?:is )?(?:not |un)(?:available|provided)|abstract missing"
    r"|n/?a|none|null|nan|暂?无(?:摘要)?"
    r")(?: for this \w+)?(?:</?[\w:]++>|\W)*+)?",
    re.IGNORECASE,
)
_SHORTEST_TELLING_ABSTRACT = 50


def is_abstract(text: str) -> bool:
    """False too for a database's placeholder, such as "[No abstract available]"."""
    return not _NO_ABSTRACT.fullmatch(text)


@dataclass(frozen=True, slots=True)
class Document:
    """The text of one record, and how a database indexed it. Any part may be empty."""

    title: str
    abstract: str
    # Left out of the repr, which names a pool by its texts.
    keywords: str = field(default="", repr=False)
    """Index terms, with semicolons between them."""
    publication_type: str = field(default="", repr=False)
    journal: str = field(default="", repr=False)

    @property
    def has_abstract(self) -> bool:
        return is_abstract(self.abstract)

    @property
    def is_ranked_by_title(self) -> bool:
        """It has no abstract, or only a note or a few keywords in its place."""
        return len(self.abstract) < _SHORTEST_TELLING_ABSTRACT or not self.has_abstract

    @property
    def is_in_other_language(self) -> bool:
        """Its abstract does not read as English. A bare title tells only by its script."""
        if self.is_ranked_by_title:
            return language.is_in_other_script(self.title)
        return language.lacks_english(self.abstract)

    @property
    def is_surely_in_other_language(self) -> bool:
        text = self.title if self.is_ranked_by_title else self.abstract
        return language.is_surely_not_english(text)


def as_includes(labels: ArrayLike) -> NDArray[np.bool_]:
    """Refuses all but True, False, 1 and 0, since Python would take "exclude" for True."""
    values = np.asarray(labels)
    if values.dtype != bool:
        given = np.asarray(labels, dtype=object)
        if (wrong := given[(given != 0) & (given != 1)]).size:
            raise ScreeningError(f"A decision is True or False, or 1 or 0, and not {wrong[0]!r}.")
    return values.astype(bool)


@dataclass(frozen=True)
class Ranking:
    """One value for each document of the pool. Higher is likelier to be included."""

    scores: Scores
    probabilities: Scores
    """Calibrated chance of inclusion. It never falls as the score rises."""


@dataclass(frozen=True)
class Opinions:
    """What other models made of a pool: one row a record, with NaN where they have not read it."""

    chances: Scores
    """Of inclusion, in one column for each model."""
    answers: Scores
    """One column for each criterion: 1 if it is met, -1 if not, and 0 if that is unclear."""


@dataclass(frozen=True)
class Span:
    """Code points `start` to `end` (exclusive) of an abstract."""

    start: int
    end: int
    label: str

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end


@dataclass(frozen=True)
class Explanation:
    terms_for: tuple[str, ...]
    terms_against: tuple[str, ...]
    spans: tuple[Span, ...] = ()
    """Labelled "For" or "Against"; they do not overlap."""
    terms_missing: tuple[str, ...] = ()
    """The question's words that the record would have gained most from."""
    exclusions: tuple[str, ...] = ()
    """Those of the criteria that the record mentions, in the criteria's words."""
    is_readable: bool = True
    """If not, the model knows too little of the record's language for its score to mean much."""


class Encoder(Protocol):
    """Loads its model on the first `encode`. Safe to call from several threads."""

    @property
    def name(self) -> str:
        """The pretrained model's, for people."""

    @property
    def fingerprint(self) -> str:
        """Changes whenever the vectors would, so it can key a cache."""

    def encode(self, documents: Sequence[Document], progress: Progress | None = None) -> Vectors:
        """One row a document. A row does not depend on the other documents."""


Encode = Callable[[Encoder, Sequence[Document]], Vectors]
"""Lets the caller put a cache in front of an encoder."""


def encode_afresh(encoder: Encoder, documents: Sequence[Document]) -> Vectors:
    return encoder.encode(documents)


class Scorer(Protocol):
    """A fitted model without its pool: small, storable, and quick on a single record."""

    def probabilities(self, documents: Sequence[Document], vectors: Vectors | None) -> Scores:
        """Without vectors, the words alone decide."""

    def explain(self, document: Document) -> Explanation: ...

    def to_bytes(self) -> bytes: ...


class Ranker(Protocol):
    """One question and one pool, with whatever makes the next refit cheap."""

    def rank(self, labels: Labels) -> Ranking:
        """Refit. The result depends on `labels` alone, not on earlier calls."""

    def with_opinions(self, opinions: Opinions) -> "Ranker":
        """A ranker that also learns from these. It is quick to make, and this one is unchanged."""

    def scorer(self) -> Scorer:
        """The model of the latest `rank`."""

    def terms(self) -> Explanation:
        """The words that drive the latest `rank` over the whole pool."""


class Screener(Protocol):
    """A trained general-purpose model, with the active learner on top of it."""

    @property
    def name(self) -> str: ...

    @property
    def trained_on(self) -> tuple[str, ...]:
        """The names of the finished reviews."""

    @property
    def encoder(self) -> Encoder | None:
        """None if this screener uses words alone."""

    def prepare(
        self,
        question: Question,
        documents: Sequence[Document],
        vectors: Vectors | Encode | None = encode_afresh,
    ) -> Ranker:
        """`vectors` are the encoder's, or a way to get them. None ranks by words alone.

        The pool may be empty or tiny; stored statistics then stand in for the review's.
        """

    def load_scorer(self, stored: bytes) -> Scorer:
        """The reverse of `Scorer.to_bytes`."""
