"""The features of one pool, in which every score is a single vector of weights."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from screeners.features.experience import Experience, Floats
from screeners.features.terms import (
    HASH_BITS,
    Keys,
    Kind,
    TermCounts,
    count_in_chunks,
    kinds_of,
    look_up,
)
from screeners.interface import Document, Scores, Vectors

# Each block's share of the variance between records: how readily the learner turns to it.
TERM_SHARES = {Kind.WORD: 1.0, Kind.PAIR: 0.6, Kind.TITLE: 0.2, Kind.STEM: 0.3}
TRAIT_SHARE = 0.16
VECTOR_SHARE = 0.45
FORM_SHARE = 0.02
BIAS_SHARE = 0.01

STORED_WEIGHT = 10
"""Stored statistics count as this many records of the pool, so they matter in tiny pools only."""
_KEEP_RARE_TERMS_UP_TO = 1000
FORM = ("bias", "no_abstract", "abstract_length", "title_length", "general")
"""The last is a general-purpose score, for those that are not linear in the other features."""


@dataclass(frozen=True)
class Features:
    """A matrix with sparse columns and then dense ones."""

    terms: sparse.csr_array
    dense: Floats

    def __len__(self) -> int:
        return len(self.dense)

    def __getitem__(self, rows: NDArray[np.intp]) -> "Features":
        return Features(self.terms[rows], self.dense[rows])

    def __matmul__(self, weights: Floats) -> Floats:
        width = self.terms.shape[1]
        return self.terms @ weights[:width] + self.dense @ weights[width:]

    def weighted_sum(self, amounts: NDArray[np.floating]) -> Floats:
        amounts = amounts.astype(np.float32)
        return np.concatenate([self.terms.T @ amounts, amounts @ self.dense])


def blend(pool_value: Floats | float, stored: Floats | float, pool_size: int) -> Floats:
    return np.asarray(
        (pool_size * pool_value + STORED_WEIGHT * stored) / (pool_size + STORED_WEIGHT), np.float32
    )


def blended_mean(rows: Floats, stored: Floats | float) -> Floats:
    return blend(rows.mean(axis=0) if len(rows) else 0.0, stored, len(rows))


@dataclass(frozen=True)
class Space:
    """A pool's statistics: all that is needed to place one more record among its records."""

    experience: Experience
    size: int
    keys: Keys
    document_counts: Floats
    trait_means: Floats
    trait_scale: float
    vector_mean: Vectors
    """Empty in a word-based space."""

    @classmethod
    def of_pool(
        cls,
        experience: Experience,
        documents: Sequence[Document],
        chunks: list[TermCounts],
        vectors: Vectors | None,
        question_keys: Keys,
        strategy_scores: Scores | None = None,
    ) -> tuple["Space", Features]:
        """`chunks` are the documents' term counts."""
        keys, places = np.unique(
            np.concatenate([*(chunk.keys for chunk in chunks), question_keys]), return_inverse=True
        )
        counts = np.concatenate([chunk.document_counts for chunk in chunks])
        totals = np.bincount(places[: len(counts)], counts, len(keys)).astype(np.float32)
        # A term of one record links it to no other. A small pool may still grow, though.
        kept = totals >= (1 if len(documents) <= _KEEP_RARE_TERMS_UP_TO else 2)
        kept[places[len(counts) :]] = True
        kept &= kinds_of(keys) != Kind.GLUE
        traits = np.concatenate([experience.traits(chunk) for chunk in chunks])
        trait_means = blended_mean(traits, experience.trait_means)
        variance = blended_mean(((traits - trait_means) ** 2).sum(1), experience.trait_variance)
        space = cls(
            experience,
            len(documents),
            keys[kept],
            totals[kept],
            trait_means,
            float(np.sqrt(TRAIT_SHARE / max(variance.item(), 1e-12))),
            np.empty(0, np.float32)
            if vectors is None
            else blended_mean(vectors, experience.vector_mean),
        )
        return space, space._assemble(documents, chunks, traits, vectors, strategy_scores)

    def features(
        self,
        documents: Sequence[Document],
        vectors: Vectors | None,
        strategy_scores: Scores | None = None,
    ) -> Features:
        chunks = count_in_chunks(documents)
        traits = np.concatenate([self.experience.traits(chunk) for chunk in chunks])
        return self._assemble(documents, chunks, traits, vectors, strategy_scores)

    def narrowed(self, columns: NDArray[np.intp]) -> "Space":
        """The same space with only these term columns."""
        return replace(self, keys=self.keys[columns], document_counts=self.document_counts[columns])

    @cached_property
    def blocks(self) -> dict[str, slice]:
        """Where each kind of feature lies in a vector of weights."""
        ends = np.searchsorted(
            self.keys, [(kind + 1) << HASH_BITS for kind in TERM_SHARES]
        ).tolist()
        names = [*(kind.name.lower() for kind in TERM_SHARES), *FORM, "traits", "vector"]
        for width in [1] * len(FORM) + [len(self.trait_means), len(self.vector_mean)]:
            ends.append(ends[-1] + width)
        return dict(zip(names, map(slice, [0, *ends], ends), strict=False))

    def weights(self, **blocks: Floats | float) -> Floats:
        """Weights that are zero outside the named blocks."""
        weights = np.zeros(self.blocks["vector"].stop, np.float32)
        for name, values in blocks.items():
            weights[self.blocks[name]] = values
        return weights

    def only(self, block: str, weights: Floats) -> Floats:
        return self.weights(**{block: weights[self.blocks[block]]})

    def constant(self, value: float) -> Floats:
        """Weights that give every record this score."""
        return self.weights(bias=value / BIAS_SHARE**0.5)

    def rarity(self, keys: Keys) -> Floats:
        """Inverse document frequency."""
        counts = np.full(len(keys), self.size > _KEEP_RARE_TERMS_UP_TO, np.float32)
        found, columns = look_up(keys, self.keys)
        counts[found] = self.document_counts[columns]
        counts += STORED_WEIGHT * self.experience.frequencies_of(keys)
        return 1 + np.log((self.size + STORED_WEIGHT + 1) / (counts + 1))

    def _assemble(
        self,
        documents: Sequence[Document],
        chunks: list[TermCounts],
        traits: Floats,
        vectors: Vectors | None,
        strategy_scores: Scores | None,
    ) -> Features:
        dense = np.zeros((len(documents), self.blocks["vector"].stop - len(self.keys)), np.float32)
        vector_start = len(FORM) + len(self.trait_means)
        dense[:, : len(FORM)] = _form(documents, strategy_scores)
        dense[:, len(FORM) : vector_start] = (traits - self.trait_means) * self.trait_scale
        if vectors is not None and len(self.vector_mean):
            centred = np.subtract(vectors, self.vector_mean, out=dense[:, vector_start:])
            lengths = np.sqrt(np.einsum("ij,ij->i", centred, centred))
            centred *= (VECTOR_SHARE**0.5 / np.maximum(lengths, 1e-6))[:, None]
        terms = sparse.vstack([self.weigh(chunk) for chunk in chunks], format="csr")
        return Features(terms, dense)

    def weigh(self, chunk: TermCounts) -> sparse.csr_array:
        """TF-IDF, with each kind of term scaled to its share."""
        strengths = chunk.strengths
        values = strengths.data * np.repeat(self.rarity(chunk.keys), chunk.document_counts)
        ends = strengths.indptr[np.searchsorted(kinds_of(chunk.keys), range(len(Kind) + 1))]
        for share, start, end in zip(TERM_SHARES.values(), ends, ends[1:], strict=False):
            rows = strengths.indices[start:end]
            squares = np.bincount(rows, values[start:end] ** 2)
            values[start:end] *= np.sqrt(share / np.maximum(squares, 1e-9), dtype=np.float32)[rows]
        found, columns = look_up(chunk.keys, self.keys)
        weighed = sparse.csc_array((values, strengths.indices, strengths.indptr), strengths.shape)
        kept = weighed[:, np.flatnonzero(found)].tocsr()
        return sparse.csr_array(
            (kept.data, columns.astype(np.int32)[kept.indices], kept.indptr),
            shape=(kept.shape[0], len(self.keys)),
        )


def _form(documents: Sequence[Document], strategy_scores: Scores | None) -> Floats:
    """The columns of `FORM`, each with a spread of about one before its share is applied."""
    titles = np.array([len(document.title) for document in documents])
    abstracts = np.array([len(document.abstract) for document in documents])
    columns = [
        3.0 * np.array([document.is_ranked_by_title for document in documents]),
        1.5 * np.log((200 + np.minimum(abstracts, 3000)) / 1400),
        3.0 * np.log((20 + np.minimum(titles, 300)) / 120),
        np.zeros(len(documents)) if strategy_scores is None else strategy_scores,
    ]
    bias = np.full(len(documents), BIAS_SHARE**0.5)
    return np.column_stack([bias, *(FORM_SHARE**0.5 * column for column in columns)])
