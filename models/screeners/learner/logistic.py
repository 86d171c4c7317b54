"""Regularised logistic regression around a given score, in time linear in the decisions."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit

from screeners.features.experience import Floats
from screeners.features.space import Features
from screeners.interface import Scores

_ENOUGH = 1e-3
"""A step that gains less than this share of what all steps gained is the last."""
_MAX_STEPS = 30
_OUTLINE_WIDTH = 32
_OUTLINE_ROWS = 2000


@dataclass(frozen=True)
class Fit:
    weights: Floats
    own_pull: Scores
    """About how far each record's own decision moved its score."""


@dataclass(frozen=True)
class Outline:
    """A cheap stand-in for the features, which tells the solver where to look."""

    main: Floats
    """Each record's place along the few directions in which the pool varies most."""
    rest: Floats
    """Each record's squared length outside those."""

    @classmethod
    def of(cls, features: Features) -> "Outline":
        terms = features.terms
        centre = terms.T @ np.ones(len(features), np.float32)
        along_centre = terms @ (centre / max(float(np.linalg.norm(centre)), 1e-9))
        some = features.dense[:: 1 + len(features) // _OUTLINE_ROWS]
        directions = np.linalg.eigh(some.T @ some).eigenvectors[:, -_OUTLINE_WIDTH:]
        main = np.column_stack([along_centre, features.dense @ directions])
        squares = _squared(features)
        lengths = squares.terms.sum(axis=1) + squares.dense.sum(axis=1)
        return cls(main, np.maximum(lengths - (main**2).sum(axis=1), 0))

    def __getitem__(self, rows: NDArray[np.intp]) -> "Outline":
        return Outline(self.main[rows], self.rest[rows])

    def newton_step(self, descent: Scores, curvature: Scores) -> Scores:
        """Solve (1 + curvature * kernel) step = descent, with the outline's kernel."""
        diagonal = 1 + curvature * self.rest
        damped = (curvature / diagonal).astype(np.float32)
        core = np.eye(self.main.shape[1]) + (self.main.T * damped) @ self.main
        step = descent / diagonal
        along = np.linalg.solve(core, step.astype(np.float32) @ self.main)
        return step - damped * (self.main @ along.astype(np.float32))


def fit_logistic(
    features: Features,
    outline: Outline,
    included: NDArray[np.bool_],
    start: Floats,
    variance: float,
) -> Fit:
    """The likeliest weights, given that each is drawn around zero with this variance.

    The log-odds are `start + features @ weights`, and the weights are a sum of the records' own
    features: one amount a record, whatever the vocabulary. Each step reads the features twice to
    add one direction of amounts, and then finds the best mix of all directions so far.
    """
    directions, shifts = np.empty((2, _MAX_STEPS, len(features)))
    mix, amounts, chances = np.empty(0), np.zeros(len(features)), expit(start)
    first_loss = loss = _log_loss(start.astype(np.float64), included)
    for count in range(1, _MAX_STEPS + 1):
        direction = outline.newton_step(
            included - chances - amounts, variance * chances * (1 - chances)
        )
        directions[count - 1] = direction / max(float(np.abs(direction).max()), 1e-30)
        shifts[count - 1] = variance * (features @ features.weighted_sum(directions[count - 1]))
        products = directions[:count] @ shifts[:count].T
        penalty = (products + products.T) / 2 + 1e-5 * np.diag(products.diagonal() + 1e-9)
        earlier = loss
        mix, loss = _best_mix(shifts[:count], included, start, penalty, np.append(mix, 0))
        amounts, chances = mix @ directions[:count], expit(start + mix @ shifts[:count])
        if earlier - loss <= _ENOUGH * (first_loss - loss):
            break
    left = _variance_left(features, chances * (1 - chances), variance)
    return Fit(features.weighted_sum(variance * amounts), amounts * left)


def _best_mix(
    columns: Scores,
    included: NDArray[np.bool_],
    start: NDArray[np.floating],
    penalty: Scores,
    weights: Scores,
) -> tuple[Scores, float]:
    """Newton's method from `weights` on, with the log-odds `start + weights @ columns`."""

    def loss_at(trial: Scores) -> float:
        return _log_loss(start + trial @ columns, included) + float(trial @ penalty @ trial) / 2

    loss = loss_at(weights)
    for _ in range(50):
        chances = expit(start + weights @ columns)
        descent = columns @ (included - chances) - penalty @ weights
        step = np.linalg.solve((columns * (chances * (1 - chances))) @ columns.T + penalty, descent)
        # This close to the best, a full step is safe and no other is needed.
        if (gain := float(step @ descent) / 2) < 0.05:
            return weights + step, loss - gain
        while (lower := loss_at(weights + step)) > loss:
            step /= 2
        weights, loss = weights + step, lower
    return weights, loss


def _log_loss(logits: Scores, included: NDArray[np.bool_]) -> float:
    surprise = np.where(included, -logits, logits)
    return float((np.maximum(surprise, 0) + np.log1p(np.exp(-np.abs(surprise)))).sum())


def _squared(features: Features) -> Features:
    terms = features.terms
    squares = sparse.csr_array((terms.data**2, terms.indices, terms.indptr), terms.shape)
    return Features(squares, features.dense**2)


def _variance_left(features: Features, information: Scores, variance: float) -> Floats:
    """The variance of each record's score after the decisions, with features taken one by one.

    Leaving a decision out moves its record's score by about its amount times this.
    """
    squares = _squared(features)
    return squares @ (1 / (1 / variance + squares.weighted_sum(information)))
