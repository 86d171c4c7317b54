"""The cross-encoder strategy: a fine-tuned BERT reads question and record as one sequence."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from tokenizers import Tokenizer

from screeners.encoders.onnx_runner import Int8Bert, on_every_core
from screeners.encoders.tokens import DocumentTokenizer, Segmented
from screeners.encoders.torch_runner import best_device, for_inference, in_batches, padded_pairs
from screeners.interface import Document, Encoder, Question, Scores, Vectors
from screeners.prior.strategy import Arrays, normalised, text_as_array

FirstStates = Callable[[list[Segmented]], Vectors]

_ROWS_AT_ONCE = 4096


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
    def _first_states(self) -> FirstStates:
        weights = {name: array.astype(np.float32) for name, array in self.weights.items()}
        if (device := best_device()) == "cpu":
            return _in_int8(weights, self.config)
        return _in_torch(weights, self.config, device)

    def logits(self, question: Question, documents: Sequence[Document]) -> Scores:
        logits, weights = np.empty(len(documents)), self.weights
        for start in range(0, len(documents), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            states = self._first_states(self._tokenize.pairs(question.text, documents[rows]))
            pooled = states @ weights["pooler.dense.weight"].T + weights["pooler.dense.bias"]
            logits[rows] = np.tanh(pooled) @ weights["classifier.weight"][0]
        return logits

    def scores(
        self,
        question: Question,
        documents: Sequence[Document],
        vectors: Vectors | None,
        encoder: Encoder | None,
    ) -> Scores:
        return normalised(self.logits(question, documents), self.quantiles)

    def stored(self) -> tuple[dict[str, Any], Arrays]:
        extra: Arrays = {
            "tokenizer": text_as_array(self.tokenizer_json),
            "quantiles": self.quantiles,
        }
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


def _in_int8(weights: Arrays, config: dict[str, Any]) -> FirstStates:
    bert = Int8Bert(weights, config)
    return lambda pairs: np.stack(on_every_core(lambda pair: bert.states(*pair)[0].copy(), pairs))


def _in_torch(weights: Arrays, config: dict[str, Any], device: str) -> FirstStates:
    import torch
    from transformers import BertConfig, BertModel

    bert = BertModel(BertConfig(**config))
    bert.load_state_dict({name: torch.from_numpy(weights[name]) for name in bert.state_dict()})
    bert = for_inference(bert, device)

    def first_states(pairs: list[Segmented]) -> Vectors:
        def run(rows: list[int]) -> Any:
            return bert(*padded_pairs([pairs[row] for row in rows], device))[0][:, 0].clone()

        return in_batches(run, [tokens for tokens, _ in pairs], device)

    return first_states
