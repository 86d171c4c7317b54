"""Ridge regression by conjugate gradients, in time linear in the number of decisions."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from screeners.features.experience import Floats
from screeners.features.space import Features

_TOLERANCE = 2e-3
_MAX_STEPS = 200


@dataclass(frozen=True)
class Fit:
    weights: Floats
    own_pull: Floats
    """About how far each record's own decision moved its score."""


def fit_ridge(features: Features, targets: Floats, noise: Floats) -> Fit:
    """The weights that minimise |weights|² + Σ (target - score)² / noise."""

    def kernel_times(amounts: Floats) -> Floats:
        return features @ features.weighted_sum(amounts) + noise * amounts

    kernel = LinearOperator((len(features),) * 2, kernel_times, dtype=np.float32)
    amounts, _ = cg(kernel, targets, rtol=_TOLERANCE, maxiter=_MAX_STEPS)
    return Fit(features.weighted_sum(amounts), amounts * _variance_left(features, noise))


def _variance_left(features: Features, noise: Floats) -> Floats:
    """Each record's variance given the other decisions, treating features as independent.

    Leaving a decision out moves its record's score by its dual amount times this.
    """
    terms = features.terms
    squares = sparse.csr_array((terms.data**2, terms.indices, terms.indptr), terms.shape)
    precision = 1 + squares.T @ (1 / noise)
    dense_squares = features.dense**2
    dense_precision = 1 + (1 / noise) @ dense_squares
    return squares @ (1 / precision) + dense_squares @ (1 / dense_precision)
