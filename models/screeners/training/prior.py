"""Learn how much each probe counts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from screeners.features.space import Features, Space
from screeners.prior.prior import Mix, Prior, Spread
from screeners.prior.probes import UNWANTED, Probes, Query, feedback_probes, first_probes
from screeners.reviews import Review
from screeners.training.samples import balanced_weights

_PENALTY = 4.0
_LEVEL_PENALTY = 0.001
EXCLUSION_WEIGHT = -0.06
"""At most. Few reviews state exclusions, too few to leave even the sign to chance."""


@dataclass(frozen=True)
class Pool:
    """A finished review as it looks to a model that has not learnt from it."""

    sample: Review
    query: Query
    space: Space
    features: Features


def learn_prior(pools: Sequence[Pool], use_vectors: bool) -> Prior:
    def usable(probes: Probes) -> Probes:
        return {n: p for n, p in probes.items() if use_vectors or not n.endswith("_vector")}

    probes = [usable(first_probes(pool.query, pool.space, pool.features)) for pool in pools]
    first = _learn_mix(pools, probes)
    probes = [
        usable(
            feedback_probes(
                first.apply(own, pool.space, pool.features), own, pool.space, pool.features
            )
        )
        for pool, own in zip(pools, probes, strict=True)
    ]
    return Prior(first, _learn_mix(pools, probes))


def _learn_mix(pools: Sequence[Pool], probes: Sequence[Probes]) -> Mix:
    names = list(probes[0])
    scores = [
        np.column_stack([pool.features @ own[name] for name in names])
        for pool, own in zip(pools, probes, strict=True)
    ]
    means = np.array([table.mean(axis=0) for table in scores])
    variances = np.array([table.var(axis=0) for table in scores])
    tables = [
        (table - mean) / np.maximum(np.sqrt(variance), 1e-6)
        for table, mean, variance in zip(scores, means, variances, strict=True)
    ]
    weights = _logistic(tables, [pool.sample for pool in pools], names)
    return Mix(
        dict(zip(names, weights.tolist(), strict=True)),
        {
            name: Spread(float(mean), float(variance))
            for name, mean, variance in zip(names, means.mean(0), variances.mean(0), strict=True)
        },
        Spread(0.0, float(np.mean([(table @ weights).var() for table in tables]))),
    )


def _logistic(
    tables: Sequence[NDArray[np.floating]], samples: Sequence[Review], names: Sequence[str]
) -> NDArray[np.float64]:
    """Logistic regression with a level of its own for each review."""
    design = np.concatenate(tables, dtype=np.float64)
    labels = np.concatenate([sample.labels for sample in samples])
    weights = np.concatenate([balanced_weights(sample.labels) for sample in samples])
    review = np.repeat(np.arange(len(samples)), [len(table) for table in tables])
    penalty = np.repeat([_PENALTY, _LEVEL_PENALTY], [len(names), len(samples)])

    def objective(line: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        logits = design @ line[: len(names)] + line[len(names) :][review]
        errors = weights * (expit(logits) - labels)
        loss = weights @ np.logaddexp(0, np.where(labels, -logits, logits))
        gradient = np.concatenate([errors @ design, np.bincount(review, errors)])
        return loss + penalty @ line**2 / 2, gradient + penalty * line

    bounds = [(None, EXCLUSION_WEIGHT if name.startswith(UNWANTED) else None) for name in names]
    bounds += [(None, None)] * len(samples)
    return minimize(objective, np.zeros(len(penalty)), jac=True, bounds=bounds).x[: len(names)]
