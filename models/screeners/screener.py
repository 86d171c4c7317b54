"""A trained general-purpose model, with the active learner on top of it."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

from screeners.encoders import TextEncoder
from screeners.errors import ScreeningError
from screeners.features.experience import Experience
from screeners.features.space import FORM_SHARE, Space
from screeners.features.terms import count_in_chunks
from screeners.interface import Document, Encode, Question, Scores, Vectors, encode_afresh
from screeners.learner.ranker import ActiveLearner
from screeners.learner.scorer import LinearScorer, StaleScorerError
from screeners.prior.prior import Prior, Spread, standardised
from screeners.prior.probes import Query
from screeners.prior.strategy import Strategy

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TrainedScreener:
    name: str
    trained_on: tuple[str, ...]
    encoder: TextEncoder | None
    experience: Experience
    word_prior: Prior
    vector_prior: Prior | None
    strategy: Strategy | None = None
    """Where there is one, it gives the score before any decision, in place of the priors."""

    def prepare(
        self,
        question: Question,
        documents: Sequence[Document],
        vectors: Vectors | Encode | None = encode_afresh,
    ) -> ActiveLearner:
        if self.encoder is None:
            vectors = None
        elif callable(vectors):
            vectors = vectors(self.encoder, documents)
        elif vectors is not None and vectors.shape != (
            len(documents),
            self.encoder.spec.dimensions,
        ):
            raise ScreeningError(
                f"Vectors of shape {vectors.shape} do not fit {len(documents)} records and the "
                f"encoder {self.encoder.spec.name}. Encode the records with that encoder."
            )
        query = Query.of(question, None if vectors is None else self.encoder)
        strategy_scores = self._strategy_scores(question, documents, vectors)
        space, features = Space.of_pool(
            self.experience,
            documents,
            count_in_chunks(documents),
            vectors,
            query.keys,
            strategy_scores,
        )
        prior = word_prior = self.word_prior.weights(query, space, features)
        if self.strategy and strategy_scores is not None:
            column = space.weights(general=FORM_SHARE**-0.5)
            prior = standardised(column, Spread(), space, features)
            word_prior = word_prior if self.strategy.needs_vectors else prior
        elif self.vector_prior and vectors is not None:
            prior = self.vector_prior.weights(query, space, features)
        return ActiveLearner(
            question, documents, space, features, prior, word_prior, self._strategy_scores
        )

    def load_scorer(self, stored: bytes) -> LinearScorer:
        try:
            return LinearScorer.from_bytes(stored, self.experience, self._strategy_scores)
        except StaleScorerError as stale:
            log.warning("The screener has changed. Until the next refit, only the question counts.")
            return self.prepare(stale.question, [], None).scorer()

    def without_encoder(self, name: str) -> "TrainedScreener":
        return replace(self, name=name, encoder=None, vector_prior=None)

    def _strategy_scores(
        self, question: Question, documents: Sequence[Document], vectors: Vectors | None
    ) -> Scores | None:
        if self.strategy is None or (self.strategy.needs_vectors and vectors is None):
            return None
        return self.strategy.scores(question, documents, vectors, self.encoder)
