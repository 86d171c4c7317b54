"""Run a BERT in int8 on every core that this process may use.

One text a call and one call a core: that wastes nothing on padding, stays inside the
processor's cache, and keeps a text's rounding from depending on its neighbours.
"""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
import onnxruntime
from joblib import cpu_count

from screeners.encoders.bert_graph import INPUTS, Weights, bert_graph
from screeners.encoders.checkpoint import Checkpoint
from screeners.encoders.delta import Delta, weight_changes
from screeners.encoders.tokens import DocumentTokenizer
from screeners.interface import Document, Vectors

Text = TypeVar("Text")


def on_every_core(work: Callable[[Text], Vectors], texts: Sequence[Text]) -> list[Vectors]:
    # joblib's count heeds CPU affinity and container quotas.
    with ThreadPoolExecutor(cpu_count()) as threads:
        return list(threads.map(work, texts))


class Int8Bert:
    def __init__(self, weights: Weights, config: Mapping[str, Any]) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False
        # The graph is fused already, and the runtime's own fusions make it slower.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        self._session = onnxruntime.InferenceSession(
            bert_graph(weights, config), options, providers=["CPUExecutionProvider"]
        )

    def states(self, tokens: list[int], segments: list[int] | None = None) -> Vectors:
        """One row a token."""
        rows = np.array([tokens, range(len(tokens)), segments or [0] * len(tokens)], np.int64)
        return self._session.run(None, dict(zip(INPUTS, rows[:, None], strict=True)))[0][0]


class OnnxRunner:
    def __init__(self, checkpoint: Checkpoint, delta: Delta, tokenize: DocumentTokenizer) -> None:
        weights = checkpoint.bert_weights()
        for name, change in weight_changes(delta):
            weights[name] = weights[name] + change
        self._bert = Int8Bert(weights, checkpoint.config)
        self._tokenize = tokenize

    def __call__(self, documents: Sequence[Document]) -> Vectors:
        return np.stack(on_every_core(self._encode, self._tokenize(documents)))

    def _encode(self, tokens: list[int]) -> Vectors:
        return self._bert.states(tokens).mean(axis=0)
