"""Learn one small linear model from each finished review."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse

from screeners.features.experience import Experience, Floats, common_terms
from screeners.features.space import Features
from screeners.features.terms import Keys, TermCounts
from screeners.interface import Vectors
from screeners.learner.ridge import fit_ridge
from screeners.training.samples import Sample

_MOST_TERMS = 25_000
_NOISE = 5.0


def learn_experience(
    samples: Sequence[Sample], vectors: Mapping[str, Vectors] | None
) -> tuple[Experience, Floats]:
    """The experience, and each review's own direction among the vectors, one a row."""
    keys = _shared_keys([sample.counts for sample in samples])
    matrices = [_over_keys(sample.counts, keys) for sample in samples]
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
        rows = vectors[sample.name] if vectors else np.empty((len(sample.labels), 0), np.float32)
        means.append(sample.mean(rows))
        centred = rows - means[-1]
        centred /= np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-6)
        no_terms = sparse.csr_array((len(rows), 0), dtype=np.float32)
        directions.append(_fit(Features(no_terms, centred), sample))
    # A review's own model varies most on it, which no new review will see.
    variances = np.array(
        [sample.variance(rows) for sample, rows in zip(samples, traits, strict=True)]
    )
    experience = Experience(
        keys,
        np.mean(
            [s.mean((m > 0).astype(np.float32)) for s, m in zip(samples, matrices, strict=True)], 0
        ),
        term_models,
        np.mean([sample.mean(rows) for sample, rows in zip(samples, traits, strict=True)], axis=0),
        np.median(variances, axis=0).sum(keepdims=True),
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


def _fit(features: Features, sample: Sample) -> Floats:
    targets = (sample.labels - sample.labels.mean()) / sample.labels.std()
    # A last column of ones takes up the review's own level.
    dense = np.column_stack([features.dense, np.ones(len(features), np.float32)])
    noise = np.full(len(features), _NOISE, np.float32)
    return fit_ridge(Features(features.terms, dense), targets.astype(np.float32), noise).weights[
        :-1
    ]
