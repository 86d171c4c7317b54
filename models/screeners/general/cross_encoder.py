"""The cross-encoder strategy: a fine-tuned BERT reads question and record as one sequence."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, ClassVar

import numpy as np
from tokenizers import Tokenizer

from screeners.encoders.onnx_runner import Int8Bert, on_every_core
from screeners.encoders.tokens import DocumentTokenizer
from screeners.general.strategy import Arrays, normalised, text_as_array
from screeners.interface import Document, Encoder, Question, Scores, Vectors


@dataclass(frozen=True)
class CrossEncoder:
    kind: ClassVar[str] = "cross-encoder"

    config: dict[str, Any]
    tokenizer_json: str
    max_tokens: int
    weights: Arrays
    """Those of a bare BERT with its pooler, and of a `classifier` with one output."""
    quantiles: Scores

    @property
    def needs_vectors(self) -> bool:
        # It reads no vector, but it is as slow as encoding and so waits for the same moment.
        return True

    @cached_property
    def _tokenize(self) -> DocumentTokenizer:
        return DocumentTokenizer(Tokenizer.from_str(self.tokenizer_json), self.max_tokens)

    @cached_property
    def _bert(self) -> Int8Bert:
        weights = {name: array.astype(np.float32) for name, array in self.weights.items()}
        return Int8Bert(weights, self.config)

    def logits(self, question: Question, documents: Sequence[Document]) -> Scores:
        if not documents:
            return np.empty(0)
        first = partial(_first_state, self._bert, self._tokenize, question.text)
        states, weights = np.stack(on_every_core(first, documents)), self.weights
        pooled = np.tanh(states @ weights["pooler.dense.weight"].T + weights["pooler.dense.bias"])
        return pooled @ weights["classifier.weight"][0].astype(np.float64)

    def scores(
        self,
        question: Question,
        documents: Sequence[Document],
        vectors: Vectors | None,
        encoder: Encoder | None,
    ) -> Scores:
        return normalised(self.logits(question, documents), self.quantiles)

    def stored(self) -> tuple[dict[str, Any], Arrays]:
        extra = {"tokenizer": text_as_array(self.tokenizer_json), "quantiles": self.quantiles}
        settings = {"kind": self.kind, "config": self.config, "max_tokens": self.max_tokens}
        return settings, self.weights | extra

    @classmethod
    def restore(cls, settings: dict[str, Any], arrays: Arrays) -> "CrossEncoder":
        weights = dict(arrays)
        tokenizer, quantiles = weights.pop("tokenizer"), weights.pop("quantiles")
        return cls(
            settings["config"],
            tokenizer.tobytes().decode(),
            settings["max_tokens"],
            weights,
            quantiles,
        )


def _first_state(
    bert: Int8Bert, tokenize: DocumentTokenizer, question: str, document: Document
) -> Vectors:
    return bert.states(*tokenize.pair(question, document))[0].copy()
