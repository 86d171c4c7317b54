"""Rank one pool, again and again as decisions come in."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from screeners.features.experience import Floats
from screeners.features.space import Features, Space
from screeners.interface import Document, Explanation, Labels, Question, Ranking
from screeners.learner.calibration import Calibration, calibrate
from screeners.learner.explain import Explainer
from screeners.learner.ridge import fit_ridge
from screeners.learner.scorer import LinearScorer, StrategyScores
from screeners.metrics import best_first

# An include is 1 and an exclude 0. Before any decision the pool lies around the level.
PRIOR_LEVEL = 0.2
PRIOR_SPREAD = 0.1
INCLUDE_NOISE = 0.7
EXCLUDE_NOISE = 1.5

_SCORER_TERMS = 30_000
_RECORDS_FOR_TERMS = 40


@dataclass(frozen=True)
class _Round:
    learnt: Floats
    calibration: Calibration
    ranking: Ranking


class ActiveLearner:
    """Ridge regression on what the general-purpose score leaves unexplained."""

    def __init__(
        self,
        question: Question,
        documents: Sequence[Document],
        space: Space,
        features: Features,
        prior: Floats,
        word_prior: Floats,
        strategy_scores: StrategyScores,
    ) -> None:
        """Both priors are standardised. `word_prior` gives no weight to the vectors."""
        self._question = question
        self._documents = documents
        self._space = space
        self._features = features
        self._prior = space.constant(PRIOR_LEVEL) + PRIOR_SPREAD * prior
        self._word_prior = space.constant(PRIOR_LEVEL) + PRIOR_SPREAD * word_prior
        self._prior_scores = features @ self._prior
        self._strategy_scores = strategy_scores
        self._latest = self._refit({})

    def rank(self, labels: Labels) -> Ranking:
        latest = self._latest = self._refit(labels)
        return latest.ranking

    def _refit(self, labels: Labels) -> _Round:
        rows = np.fromiter(labels, np.intp, len(labels))
        included = np.fromiter(labels.values(), bool, len(labels))[rows.argsort()]
        rows.sort()
        learnt, scores = self._space.weights(), self._prior_scores.astype(np.float64)
        if len(rows):
            noise = np.where(included, INCLUDE_NOISE, EXCLUDE_NOISE).astype(np.float32)
            fit = fit_ridge(self._features[rows], included - self._prior_scores[rows], noise)
            learnt = fit.weights
            scores += self._features @ learnt
            # A decided record scores as it would had it not been decided, so that the
            # calibration is honest and doubtful decisions stand out.
            scores[rows] -= fit.own_pull
        calibration = calibrate(scores[rows], included)
        return _Round(learnt, calibration, Ranking(scores, calibration(scores)))

    def scorer(self) -> LinearScorer:
        space, latest = self._space, self._latest
        weights, word_weights = self._prior + latest.learnt, self._word_weights(latest)
        term_count = len(space.keys)
        columns = np.arange(term_count)
        if term_count > _SCORER_TERMS:
            strength = np.abs(weights[:term_count]) + np.abs(word_weights[:term_count])
            use = strength * np.sqrt(space.document_counts + 1)
            columns = np.sort(np.argpartition(use, -_SCORER_TERMS)[-_SCORER_TERMS:])
        kept = np.concatenate([columns, np.arange(term_count, len(weights))])
        return LinearScorer(
            self._question,
            space.narrowed(columns),
            weights[kept],
            word_weights[kept],
            latest.calibration,
            self._strategy_scores,
        )

    def terms(self) -> Explanation:
        latest = self._latest
        order = best_first(latest.ranking.scores)
        best, worst = (
            [self._documents[row] for row in rows[:_RECORDS_FOR_TERMS]]
            for rows in (order, order[::-1])
        )
        return Explainer(self._space, self._word_weights(latest)).pool(best, worst)

    def _word_weights(self, latest: _Round) -> Floats:
        # The vectors are centred, so leaving them out keeps the scores' level.
        return self._word_prior + latest.learnt - self._space.only("vector", latest.learnt)
