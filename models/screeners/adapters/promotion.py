"""Whether a fine-tuned screener earns its place: trained on the earlier decisions, it must improve
the active learner's ranking of the latest ones."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from screeners.interface import Scores
from screeners.metrics import auc, share_outscored

FEWEST_TO_TRAIN = 10
"""Includes, and as many excludes."""
FEWEST_TO_PROMOTE = 10
"""Includes among the latest decisions, and as many excludes."""
FEWEST_TO_VALIDATE = 3
LATEST_SHARE = 0.3
MARGIN = 0.01
"""The least fall in ranking loss that is worth a change of model."""
STANDARD_ERRORS = 1.645
"""One-sided 5%."""
BLEND_WEIGHT = 0.5
"""The share of a correction that is served. The whole of it ranked worse."""


@dataclass(frozen=True)
class Validation:
    """Ranking losses on the latest decisions. They are None if no split held both kinds."""

    includes: int = 0
    excludes: int = 0
    learner_loss: float | None = None
    alone_loss: float | None = None
    """Only of a version that was trained to rank by itself."""
    blended_loss: float | None = None
    weight: float = 0.0
    """The share of the ranking that it earned: 0 or `BLEND_WEIGHT`, or 1 for one that won alone."""

    def describe(self) -> str:
        if self.learner_loss is None:
            return "Not validated: the earlier or the latest decisions are nearly all of one kind."
        if self.weight:
            verdict = "Better alone" if self.weight == 1 else "Better when blended"
        elif min(self.includes, self.excludes) < FEWEST_TO_PROMOTE:
            verdict = f"Too few to judge by ({FEWEST_TO_PROMOTE} of each kind are needed)"
        else:
            verdict = "Not clearly better"
        alone = "" if self.alone_loss is None else f"{self.alone_loss:.3f} alone and "
        return (
            f"On the latest {self.includes} includes and {self.excludes} excludes, the ranking "
            f"loss was {alone}{self.blended_loss:.3f} blended, against "
            f"the active learner's {self.learner_loss:.3f}. {verdict}."
        )


def shortfall(labels: Sequence[bool]) -> str | None:
    """What is still missing before a fine-tune makes sense, or None."""
    counts = {"include": sum(labels), "exclude": len(labels) - sum(labels)}
    missing = [
        f"{more} more {kind}{'s' if more > 1 else ''}"
        for kind, count in counts.items()
        if (more := FEWEST_TO_TRAIN - count) > 0
    ]
    return f"Fine-tuning needs {' and '.join(missing)}." if missing else None


def latest_start(labels: Sequence[bool]) -> int | None:
    """Where the latest decisions begin, or None if no split has both kinds on both sides.

    Includes thin out as screening goes on, so the latest reach back as far as it takes to hold
    enough of them, but never take more than half of either kind to do so.
    """
    kinds = [np.flatnonzero(np.asarray(labels) == kind) for kind in (True, False)]
    if min(map(len, kinds)) < 2 * FEWEST_TO_VALIDATE:
        return None
    wanted = min(places[-min(FEWEST_TO_PROMOTE, len(places) // 2)] for places in kinds)
    earliest = max(places[FEWEST_TO_VALIDATE - 1] + 1 for places in kinds)
    last = min(places[-FEWEST_TO_VALIDATE] for places in kinds)
    start = max(min(round(len(labels) * (1 - LATEST_SHARE)), wanted), earliest)
    return int(start) if start <= last else None


def validate(labels: NDArray[np.bool_], learner: Scores, corrections: Scores) -> Validation:
    """Neither screener was trained on these decisions."""
    blended = learner + BLEND_WEIGHT * corrections
    includes, excludes = int(labels.sum()), int((~labels).sum())
    blended_loss = 1 - auc(labels, blended)
    # Two weak rankings can beat each other soundly, so the blend must also beat chance.
    has_won = (
        min(includes, excludes) >= FEWEST_TO_PROMOTE
        and blended_loss < 0.5
        and _clearly_better(labels, blended, learner)
    )
    return Validation(
        includes,
        excludes,
        learner_loss=1 - auc(labels, learner),
        blended_loss=blended_loss,
        weight=BLEND_WEIGHT if has_won else 0.0,
    )


def _clearly_better(labels: NDArray[np.bool_], challenger: Scores, holder: Scores) -> bool:
    """DeLong's paired test of two areas under the curve, and the margin."""
    of_includes, of_excludes = (
        share_outscored(challenger[kind], challenger[~kind])
        - share_outscored(holder[kind], holder[~kind])
        for kind in (labels, ~labels)
    )
    variance = sum(gains.var(ddof=1) / len(gains) for gains in (of_includes, of_excludes))
    return bool(of_includes.mean() >= max(MARGIN, STANDARD_ERRORS * np.sqrt(variance)))
