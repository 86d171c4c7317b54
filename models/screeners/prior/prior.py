"""The default general-purpose model: a weighted sum of probes, refined once by feedback."""

from dataclasses import dataclass

import numpy as np

from screeners.features.experience import Floats
from screeners.features.space import Features, Space, blended_mean
from screeners.prior.probes import FROM_POOL, Probes, Query, feedback_probes, first_probes

_HALF_TRUSTED_POOL = 30


@dataclass(frozen=True)
class Spread:
    """How a score is spread in a typical review."""

    mean: float = 0.0
    variance: float = 1.0


@dataclass(frozen=True)
class Mix:
    weights: dict[str, float]
    spreads: dict[str, Spread]
    spread: Spread
    """Of the weighted sum."""

    def apply(self, probes: Probes, space: Space, features: Features) -> Floats:
        """Feature weights for the mixed score, standardised within the pool."""
        total = space.weights()
        for name, weight in self.weights.items():
            if name.startswith(FROM_POOL):
                trust = len(features) / (len(features) + _HALF_TRUSTED_POOL)
                total += trust * weight * standardised(probes[name], None, space, features)
            else:
                total += weight * standardised(probes[name], self.spreads[name], space, features)
        return standardised(total, self.spread, space, features)


@dataclass(frozen=True)
class Prior:
    first: Mix
    feedback: Mix

    def weights(self, query: Query, space: Space, features: Features) -> Floats:
        probes = first_probes(query, space, features)
        first = self.first.apply(probes, space, features)
        return self.feedback.apply(feedback_probes(first, probes, space, features), space, features)


def standardised(
    weights: Floats, stored: Spread | None, space: Space, features: Features
) -> Floats:
    """Shift and scale a score to mean 0 and variance 1. In a tiny pool `stored` decides."""
    scores = features @ weights
    if stored is None:
        stored = Spread(scores.mean(), scores.var()) if len(scores) else Spread()
    mean = float(blended_mean(scores, stored.mean))
    deviation = float(blended_mean((scores - mean) ** 2, stored.variance)) ** 0.5
    if deviation < 1e-6:
        return space.weights()
    return (weights - space.constant(mean)) / np.float32(deviation)
