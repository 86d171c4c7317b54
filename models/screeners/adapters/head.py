"""The best linear correction of given log-odds, from a record's vectors."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from screeners.interface import Scores, Vectors

VARIANCE = 4.0
"""Of the correction, before any decision is seen."""
SPREAD_FLOOR = 0.1
"""A share of the mean spread, so that a nearly constant unit's rounding is not magnified."""


def fit_head(
    blocks: Sequence[Vectors], shares: Sequence[float], labels: NDArray[np.bool_], offsets: Scores
) -> tuple[list[Scores], float]:
    """Weights for each block of vectors, and a bias. `shares` divide the variance among blocks.

    Units are standardised, since the few widest would otherwise decide alone.
    """
    scales = [_scale(block) * share**0.5 for block, share in zip(blocks, shares, strict=True)]
    vectors, scale = np.hstack(blocks, dtype=np.float64), np.concatenate(scales)
    centre = vectors.mean(axis=0)
    features = np.column_stack([(vectors - centre) * scale, np.ones(len(vectors))])

    def cost(weights: Scores) -> tuple[float, Scores]:
        log_odds = offsets + features @ weights
        misfit = np.sum(np.logaddexp(0, log_odds) - labels * log_odds)
        slope = features.T @ (expit(log_odds) - labels) + weights / VARIANCE
        return float(misfit + weights @ weights / (2 * VARIANCE)), slope

    fitted = minimize(cost, np.zeros(features.shape[1]), jac=True, method="L-BFGS-B").x
    weights = fitted[:-1] * scale
    return np.split(weights, len(blocks)), float(fitted[-1] - weights @ centre)


def _scale(block: Vectors) -> Scores:
    """What gives each unit about the same spread, and the block a variance of 1 in all."""
    spread = block.std(axis=0, dtype=np.float64)
    if not spread.any():
        return np.zeros_like(spread)
    scale = 1 / (spread + SPREAD_FLOOR * spread.mean())
    return scale / np.linalg.norm(spread * scale)
