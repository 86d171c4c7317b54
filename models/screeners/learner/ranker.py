"""Rank one pool, again and again as decisions come in."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import sparse

from screeners.errors import ScreeningError
from screeners.features.exclusions import exclusions_in, overruled, stated_exclusions
from screeners.features.experience import Floats
from screeners.features.indexing import Indexing
from screeners.features.neighbours import draw_to_neighbours
from screeners.features.opinions import opinion_columns
from screeners.features.space import FORM, FORM_SHARE, Features, Space
from screeners.interface import (
    Document,
    Explanation,
    Labels,
    Opinions,
    Question,
    Ranking,
    as_includes,
)
from screeners.learner.calibration import chances
from screeners.learner.explain import Explainer
from screeners.learner.logistic import Outline, fit_logistic
from screeners.learner.scorer import LinearScorer, StrategyScores
from screeners.metrics import best_first

# Scores are log-odds. Before any decision they lie around the level, with this spread.
PRIOR_LEVEL = -2.5
PRIOR_SPREAD = 1.05
WEIGHT_VARIANCE = 6.0
"""How far decisions may move the weights."""

_SCORER_TERMS = 30_000
_RECORDS_FOR_TERMS = 40
_FEWEST_IN_OTHER_LANGUAGES = 10
"""Includes, and as many excludes, after which such records are scored by their own words."""


@dataclass(frozen=True)
class _Round:
    learnt: Floats
    """Weights in the pool's space."""
    decided: dict[int, bool]
    ranking: Ranking


class ActiveLearner:
    """Logistic regression on what the general-purpose score leaves unexplained."""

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
        self._general = general = features @ prior
        # As a feature too, so that decisions can show how far to trust it in this review.
        features.dense[:, FORM.index("general")] = FORM_SHARE**0.5 * general
        draw_to_neighbours(features.dense[:, space.blocks["vector"].start - len(space.keys) :])
        indexing = Indexing.of(documents)
        self._usual_indexing = indexing.usual
        # Stems match a question best. For learning, words and pairs do as well without them.
        terms = [features.terms[:, : space.blocks["stem"].start], indexing.columns]
        self._features = Features(sparse.hstack(terms, format="csr"), features.dense)
        self._outline = Outline.of(self._features)
        self._prior, self._word_prior = prior, word_prior
        self._prior_scores = PRIOR_LEVEL + PRIOR_SPREAD * general
        self._strategy_scores = strategy_scores
        self._is_foreign = cache(lambda row: documents[row].is_surely_in_other_language)
        exclusions = stated_exclusions(question)
        self._exclusions_in = cache(lambda row: exclusions_in(documents[row], exclusions))
        self._latest = self._refit({})

    def rank(self, labels: Labels) -> Ranking:
        latest = self._latest = self._refit(labels)
        return latest.ranking

    def with_opinions(self, opinions: Opinions) -> "ActiveLearner":
        columns, head_start = opinion_columns(opinions, self._features.dense, self._general)
        informed, terms, outline = copy(self), self._features.terms, self._outline
        informed._features = Features(terms, np.hstack([self._features.dense, columns]))
        informed._outline = Outline(np.hstack([outline.main, columns]), outline.rest)
        informed._prior_scores = self._prior_scores + head_start
        informed._latest = informed._refit({})
        return informed

    def _refit(self, labels: Labels) -> _Round:
        rows = np.array(list(labels), dtype=None if labels else np.intp)
        if rows.dtype.kind not in "iu" or not ((rows >= 0) & (rows < len(self._documents))).all():
            last = len(self._documents) - 1
            raise ScreeningError(f"Decisions are given by position in the pool, 0 to {last}.")
        included = as_includes(list(labels.values()))[rows.argsort()]
        rows.sort()
        learnt, scores = self._space.weights(), self._prior_scores.astype(np.float64)
        if len(rows):
            start = self._prior_scores[rows]
            fit = fit_logistic(
                self._features[rows], self._outline[rows], included, start, WEIGHT_VARIANCE
            )
            learnt = self._in_space(fit.weights)
            scores += self._features @ fit.weights
            # A decided record scores as if it were still open, so doubtful decisions stand out.
            scores[rows] -= fit.own_pull
        return _Round(learnt, dict(labels), Ranking(scores, chances(scores, len(rows))))

    def _in_space(self, fitted: Floats) -> Floats:
        """A record from outside the pool counts as one with no indexing and no opinions."""
        space, end = self._space, self._space.blocks["stem"].start
        terms, indexing, dense = np.split(fitted, [end, end + len(self._usual_indexing)])
        dense = dense[: len(space.weights()) - len(space.keys)]
        weights = np.concatenate([terms, np.zeros(len(space.keys) - end, np.float32), dense])
        return weights + space.constant(float(self._usual_indexing @ indexing))

    def scorer(self) -> LinearScorer:
        space, latest = self._space, self._latest
        weights, word_weights = self._on_top_of(self._prior, latest), self._word_weights(latest)
        term_count = len(space.keys)
        if term_count <= _SCORER_TERMS:
            columns = np.arange(term_count)
        else:
            strength = np.abs(weights[:term_count]) + np.abs(word_weights[:term_count])
            use = strength * np.sqrt(space.document_counts + 1, dtype=np.float32)
            columns = np.sort(np.argpartition(use, -_SCORER_TERMS)[-_SCORER_TERMS:])
        kept = np.concatenate([columns, np.arange(term_count, len(weights))])
        return LinearScorer(
            self._question,
            space.narrowed(columns),
            weights[kept],
            word_weights[kept],
            len(latest.decided),
            self._strategy_scores,
            self._has_learnt_other_languages(latest),
            overruled([self._exclusions_in(row) for row, label in latest.decided.items() if label]),
        )

    def terms(self) -> Explanation:
        latest = self._latest
        order = best_first(latest.ranking.scores)
        best, worst = (
            [self._documents[row] for row in rows[:_RECORDS_FOR_TERMS]]
            for rows in (order, order[::-1])
        )
        return Explainer(self._question, self._space, self._word_weights(latest)).pool(best, worst)

    def _has_learnt_other_languages(self, latest: _Round) -> bool:
        taught = [label for row, label in latest.decided.items() if self._is_foreign(row)]
        return min(sum(taught), len(taught) - sum(taught)) >= _FEWEST_IN_OTHER_LANGUAGES

    def _word_weights(self, latest: _Round) -> Floats:
        # The vectors are centred, so leaving them out keeps the scores' level.
        return self._on_top_of(self._word_prior, latest) - self._space.only("vector", latest.learnt)

    def _on_top_of(self, prior: Floats, latest: _Round) -> Floats:
        """The whole model as weights that apply to any record's features."""
        trust = self._space.only("general", latest.learnt)
        spread = PRIOR_SPREAD + FORM_SHARE**0.5 * float(trust.sum())
        return self._space.constant(PRIOR_LEVEL) + spread * prior + latest.learnt - trust
