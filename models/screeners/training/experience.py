"""Learn one small linear model from each finished review."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from screeners.features.experience import Experience, Floats, common_terms
from screeners.features.space import Features
from screeners.features.terms import Keys, TermCounts
from screeners.interface import Vectors
from screeners.reviews import Review
from screeners.training.samples import drawn_rows

_MOST_TERMS = 25_000
_NOISE = 5.0
_INCLUDES, _EXCLUDES = 400, 1000


def learn_experience(
    samples: Sequence[Review], counts: Sequence[TermCounts], vectors: Mapping[Review, Vectors]
) -> tuple[Experience, Floats]:
    """The experience, and each review's own direction among the vectors, one a row."""
    keys = _shared_keys(counts)
    matrices = [_over_keys(part, keys) for part in counts]
    term_models = np.column_stack(
        [
            _fit(Features(matrix, np.empty((len(sample.labels), 0), np.float32)), sample)
            for matrix, sample in zip(matrices, samples, strict=True)
        ]
    )
    # As stored, so that a saved screener ranks exactly as the one just trained.
    term_models = term_models.astype(np.float16).astype(np.float32)
    traits = [matrix @ term_models for matrix in matrices]
    means, directions = [], []
    for sample in samples:
        rows = vectors.get(sample, np.empty((len(sample.labels), 0), np.float32))
        means.append(rows.mean(axis=0))
        centred = rows - means[-1]
        centred /= np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-6)
        no_terms = sparse.csr_array((len(rows), 0), dtype=np.float32)
        directions.append(_fit(Features(no_terms, centred), sample))
    holding = [np.bincount(m.indices, minlength=len(keys)) / m.shape[0] for m in matrices]
    experience = Experience(
        keys,
        np.mean(holding, axis=0, dtype=np.float32),
        term_models,
        np.mean([rows.mean(axis=0) for rows in traits], axis=0),
        # The median, since a review's own model varies most on it and on no new review.
        np.median([rows.var(axis=0) for rows in traits], axis=0).sum(keepdims=True),
        np.mean(directions, axis=0),
        np.mean(means, axis=0),
    )
    return experience, np.array(directions)


def _shared_keys(counts: Sequence[TermCounts]) -> Keys:
    """The terms found in the most reviews. A term of one topic teaches nothing about another."""
    keys, reviews = np.unique(np.concatenate([part.keys for part in counts]), return_counts=True)
    shared = np.flatnonzero(reviews >= min(2, len(counts)))
    widest = shared[np.argsort(-reviews[shared], kind="stable")[:_MOST_TERMS]]
    return keys[np.sort(widest)]


def _over_keys(counts: TermCounts, keys: Keys) -> sparse.csr_array:
    matrix, places = common_terms(counts, keys)
    rows = matrix.tocsr()
    return sparse.csr_array(
        (rows.data, places[rows.indices], rows.indptr), shape=(rows.shape[0], len(keys))
    )


def _fit(features: Features, sample: Review) -> Floats:
    """Ridge regression."""
    rows = drawn_rows(sample, _INCLUDES, _EXCLUDES)
    features, labels = features[rows], sample.labels[rows]
    targets = ((labels - labels.mean()) / labels.std()).astype(np.float32)

    def kernel_times(amounts: Floats) -> Floats:
        # The sum takes up the review's own level.
        return features @ features.weighted_sum(amounts) + amounts.sum() + _NOISE * amounts

    kernel = LinearOperator((len(rows),) * 2, kernel_times, dtype=np.float32)
    return features.weighted_sum(cg(kernel, targets, rtol=2e-3, maxiter=200)[0])
