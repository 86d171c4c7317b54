"""One fine-tune from start to end: validate, train on every decision, rescore the pool.

The screener learns a correction of the active learner's score. A decided record's score is its
leave-one-out score, so what the learner already gets right teaches the screener nothing.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit
from torch import Tensor

from screeners.adapters.blending import PoolScores, calibrated_log_odds, decisions_array
from screeners.adapters.promotion import BLEND_WEIGHT, Validation, latest_start, shortfall, validate
from screeners.adapters.screener import AdapterScreener
from screeners.errors import ScreeningError
from screeners.interface import Document, Labels, Progress, Ranker, Scores, as_includes

StageProgress = Callable[[int, int, str], None]
"""Called with the work done, the work in all and the name of the stage. It may raise to cancel."""

MOST_OF_A_KIND = 1000
"""Includes, and excludes, that are trained on. It bounds time and the memory of cached states."""
# Rough costs of a record, which make the progress bar even. An epoch costs 1.
FREEZING_COST, SCORING_COST = 3, 4
LEAST_SPREAD = 1e-6


@dataclass(frozen=True)
class FineTuned:
    scores: PoolScores
    validation: Validation


class _Stages:
    def __init__(self, progress: StageProgress | None, total: int) -> None:
        self._progress, self._total, self._done = progress, total, 0

    def begin(self, name: str, cost: int) -> Progress:
        before, self._done = self._done, self._done + cost

        def report(done: int, total: int) -> None:
            if self._progress:
                self._progress(before + cost * done // total, self._total, name)

        report(0, 1)
        return report


def fine_tune(
    screener: AdapterScreener,
    ranker: Ranker,
    documents: Sequence[Document],
    decisions: Labels,
    progress: StageProgress | None = None,
) -> FineTuned:
    """`decisions` are in the order made. `ranker` is the active learner of the same pool."""
    made, labels = np.array(list(decisions)), as_includes(list(decisions.values()))
    if missing := shortfall(labels.tolist()):
        raise ScreeningError(missing)
    random = np.random.default_rng(screener.settings.seed)
    kept = _sample(labels, random)
    positions, targets = made[kept], labels[kept]
    start = latest_start(labels.tolist()) or 0
    cut = int(np.searchsorted(kept, start))
    others = np.setdiff1d(np.arange(len(documents)), positions)
    epochs = screener.settings.epochs
    costs = [FREEZING_COST * len(positions), epochs * cut, epochs * len(positions)]
    stages = _Stages(progress, sum(costs) + SCORING_COST * len(others))
    # Sampling makes one kind commoner than the active learner's scores expect.
    sampling = logit(targets.mean()) - logit(labels.mean())

    frozen = screener.freeze(
        [documents[p] for p in positions], stages.begin("Reading the decided records", costs[0])
    )
    report = stages.begin("Validating on the latest decisions", costs[1])
    earlier = ranker.rank(dict(list(decisions.items())[:start]))
    validation = _validate(
        screener, frozen, targets, cut, earlier.scores[positions] + sampling, report
    )
    report = stages.begin("Training on all decisions", costs[2])
    learner = ranker.rank(decisions)
    screener.fit(frozen, targets.tolist(), report, offsets=learner.scores[positions] + sampling)
    corrections = np.empty(len(documents))
    corrections[positions] = screener.score(frozen)
    corrections[others] = screener.score_documents(
        [documents[p] for p in others], stages.begin("Rescoring", SCORING_COST * len(others))
    )
    if not np.isfinite(corrections).all() or corrections.std() < LEAST_SPREAD:
        raise ScreeningError("The fine-tuned screener tells no records apart, so it was not kept.")

    log_odds = calibrated_log_odds(learner) + BLEND_WEIGHT * corrections
    taught = decisions_array(decisions, len(documents))
    return FineTuned(PoolScores(log_odds, taught, corrections), validation)


def _validate(
    screener: AdapterScreener,
    frozen: list[Tensor],
    targets: NDArray[np.bool_],
    cut: int,
    learner: Scores,
    progress: Progress,
) -> Validation:
    """Train on what lies before `cut` and score the rest, if each side has both kinds."""
    if any(side.all() or not side.any() for side in (targets[:cut], targets[cut:])):
        return Validation()
    screener.fit(frozen[:cut], targets[:cut].tolist(), progress, offsets=learner[:cut])
    return validate(targets[cut:], learner[cut:], screener.score(frozen[cut:]))


def _sample(labels: NDArray[np.bool_], random: np.random.Generator) -> NDArray[np.intp]:
    kinds = (random.permutation(np.flatnonzero(labels == kind)) for kind in (True, False))
    return np.sort(np.concatenate([places[:MOST_OF_A_KIND] for places in kinds]))
