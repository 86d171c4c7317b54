"""Turn scores into chances of inclusion."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from screeners.interface import Scores

_PIVOT = 0.3
_EXPECTED = np.array([-1.8, 9.0])
_CONFIDENCE = np.diag([1.0, 0.3])
_LEAST_SLOPE = 1.0


@dataclass(frozen=True)
class Calibration:
    level: float
    slope: float

    def __call__(self, scores: Scores) -> Scores:
        return expit(self.level + self.slope * (scores - _PIVOT))


def calibrate(scores: Scores, included: NDArray[np.bool_]) -> Calibration:
    """Platt scaling on left-out scores, starting from what other reviews showed."""
    design = np.column_stack([np.ones(len(scores)), scores - _PIVOT])
    line = _EXPECTED.copy()
    for _ in range(50):
        chances = expit(design @ line)
        gradient = design.T @ (chances - included) + _CONFIDENCE @ (line - _EXPECTED)
        curvature = (design.T * (chances * (1 - chances))) @ design + _CONFIDENCE
        step = np.linalg.solve(curvature, gradient)
        line -= step / max(1.0, np.abs(step).max() / 2)
        if np.abs(step).max() < 1e-4:
            break
    return Calibration(float(line[0]), max(float(line[1]), _LEAST_SLOPE))
