"""One fine-tune from start to end: validate, train on every decision, rescore the pool."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from torch import Tensor

from screeners.adapters.blending import PoolScores, decisions_array
from screeners.adapters.promotion import Validation, latest_start, shortfall, validate
from screeners.adapters.screener import AdapterScreener
from screeners.errors import ScreeningError
from screeners.interface import Document, Labels, Progress, Ranker, Scores, as_includes

StageProgress = Callable[[int, int, str], None]
"""Called with the work done, the work in all and the name of the stage. It may raise to cancel."""

MOST_OF_A_KIND = 1000
"""Includes, and excludes, that are trained on. It bounds time and the memory of cached states."""
PRESUMED_EXCLUDES = 100
# Rough costs of a record, which make the progress bar even. An epoch costs 1.
FREEZING_COST, SCORING_COST = 3, 4
LEAST_SLOPE = 0.1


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
    start = latest_start(labels.tolist())
    learner = ranker.rank(dict(list(decisions.items())[:start])).scores
    presumed = _presumed_excludes(learner, made, random)
    kept = _sample(labels, random)

    # The presumed excludes come first, so that the earlier decisions are a prefix.
    positions = np.concatenate([presumed, made[kept]])
    targets = np.concatenate([np.zeros(len(presumed), dtype=bool), labels[kept]])
    cut = 0 if start is None else len(presumed) + int(np.searchsorted(kept, start))
    others = np.setdiff1d(np.arange(len(documents)), positions)
    epochs = screener.settings.epochs
    costs = [FREEZING_COST * len(positions), epochs * cut, epochs * len(positions)]
    stages = _Stages(progress, sum(costs) + SCORING_COST * len(others))

    frozen = screener.freeze(
        [documents[p] for p in positions], stages.begin("Reading the decided records", costs[0])
    )
    report = stages.begin("Validating on the latest decisions", costs[1])
    validation, latest = _validate(screener, frozen, targets, cut, learner[positions], report)
    screener.fit(frozen, targets.tolist(), stages.begin("Training on all decisions", costs[2]))
    scores = np.empty(len(documents))
    scores[positions] = screener.score(frozen)
    scores[others] = screener.score_documents(
        [documents[p] for p in others], stages.begin("Rescoring", SCORING_COST * len(others))
    )
    if not np.isfinite(scores).all() or not scores.std():
        raise ScreeningError("The fine-tuned screener tells no records apart, so it was not kept.")

    in_sample = _log_odds(labels[kept])
    slope, intercept = calibrate(latest, targets[len(targets) - len(latest) :], in_sample)
    log_odds = slope * scores + intercept + _log_odds(labels) - in_sample
    return FineTuned(PoolScores(log_odds, decisions_array(decisions, len(documents))), validation)


def calibrate(scores: Scores, labels: NDArray[np.bool_], prior: float) -> tuple[float, float]:
    """Platt's slope and intercept. With few decisions they stay near 1 and the prior log-odds."""

    def cost(line: Scores) -> float:
        log_odds = line[0] * scores + line[1]
        misfit = np.sum(np.logaddexp(0, log_odds) - labels * log_odds)
        return misfit + 2 * (line[0] - 1) ** 2 + (line[1] - prior) ** 2 / 2

    # The slope stays positive, so that a probability never falls as the score rises.
    slope, intercept = minimize(cost, [1.0, prior], bounds=[(LEAST_SLOPE, None), (None, None)]).x
    return slope, intercept


def _validate(
    screener: AdapterScreener,
    frozen: list[Tensor],
    targets: NDArray[np.bool_],
    cut: int,
    learner: Scores,
    progress: Progress,
) -> tuple[Validation, Scores]:
    """Train on what lies before `cut` and score the rest, if each side has both kinds."""
    if any(side.all() or not side.any() for side in (targets[:cut], targets[cut:])):
        return Validation(), np.empty(0)
    screener.fit(frozen[:cut], targets[:cut].tolist(), progress)
    latest = screener.score(frozen[cut:])
    return validate(targets[cut:], learner[cut:], latest), latest


def _presumed_excludes(
    learner: Scores, decided: NDArray[np.intp], random: np.random.Generator
) -> NDArray[np.intp]:
    """Reviewers read the top of the queue, so their decisions never show what is plainly off
    topic. A few records from the bottom half of the unread ones stand in for that."""
    unread = np.setdiff1d(np.arange(len(learner)), decided)
    bottom = unread[np.argsort(learner[unread], kind="stable")][: len(unread) // 2]
    return random.permutation(bottom)[: min(PRESUMED_EXCLUDES, len(unread) // 10)]


def _sample(labels: NDArray[np.bool_], random: np.random.Generator) -> NDArray[np.intp]:
    kinds = (random.permutation(np.flatnonzero(labels == kind)) for kind in (True, False))
    return np.sort(np.concatenate([places[:MOST_OF_A_KIND] for places in kinds]))


def _log_odds(labels: NDArray[np.bool_]) -> float:
    return float(np.log(labels.sum() / (~labels).sum()))
