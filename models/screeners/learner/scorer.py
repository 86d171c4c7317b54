"""A fitted model without its pool."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property

import numpy as np
from safetensors.numpy import load, save

from screeners.features.experience import Experience, Floats
from screeners.features.space import Space
from screeners.interface import Document, Explanation, Pico, Question, Scores, Vectors
from screeners.learner.calibration import chances
from screeners.learner.explain import Explainer

StrategyScores = Callable[[Question, Sequence[Document], Vectors | None], Scores | None]


class StaleScorerError(Exception):
    """The scorer was fitted on top of other trained weights, so its own mean nothing here."""

    def __init__(self, question: Question) -> None:
        super().__init__(question)
        self.question = question


@dataclass(frozen=True)
class LinearScorer:
    question: Question
    space: Space
    weights: Floats
    word_weights: Floats
    """For records that come without vectors."""
    decisions: int
    strategy_scores: StrategyScores
    reads_other_languages: bool
    overruled_exclusions: frozenset[str]

    def probabilities(self, documents: Sequence[Document], vectors: Vectors | None) -> Scores:
        if not len(self.space.vector_mean):
            vectors = None
        strategy = self.strategy_scores(self.question, documents, vectors)
        features = self.space.features(documents, vectors, strategy)
        scores = features @ (self.word_weights if vectors is None else self.weights)
        return chances(scores.astype(np.float64), self.decisions)

    def explain(self, document: Document) -> Explanation:
        is_blank = not (document.title.strip() or document.has_abstract)
        if is_blank or (document.is_surely_in_other_language and not self.reads_other_languages):
            return Explanation((), (), is_readable=False)
        return self._explainer.record(document)

    @cached_property
    def _explainer(self) -> Explainer:
        return Explainer(self.question, self.space, self.word_weights, self.overruled_exclusions)

    def to_bytes(self) -> bytes:
        space = self.space
        settings = {
            "question": asdict(self.question),
            "experience": space.experience.checksum,
            "decisions": self.decisions,
            "size": space.size,
            "trait_scale": space.trait_scale,
            "reads_other_languages": self.reads_other_languages,
            "overruled_exclusions": sorted(self.overruled_exclusions),
        }
        return save(
            {
                "settings": np.frombuffer(json.dumps(settings).encode(), np.uint8),
                "keys": space.keys,
                "document_counts": space.document_counts,
                "trait_means": space.trait_means,
                "vector_mean": space.vector_mean,
                "weights": self.weights,
                "word_weights": self.word_weights,
            }
        )

    @classmethod
    def from_bytes(
        cls, stored: bytes, experience: Experience, strategy_scores: StrategyScores
    ) -> "LinearScorer":
        arrays = load(stored)
        settings = json.loads(arrays["settings"].tobytes())
        asked = settings["question"]
        question = Question(asked["text"], asked["criteria"], Pico(**asked["pico"]))
        if settings.get("experience") != experience.checksum:
            raise StaleScorerError(question)
        space = Space(
            experience,
            settings["size"],
            arrays["keys"],
            arrays["document_counts"],
            arrays["trait_means"],
            settings["trait_scale"],
            arrays["vector_mean"],
        )
        return cls(
            question,
            space,
            arrays["weights"],
            arrays["word_weights"],
            settings["decisions"],
            strategy_scores,
            settings.get("reads_other_languages", False),
            frozenset(settings.get("overruled_exclusions", ())),
        )
