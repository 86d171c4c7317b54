"""Run a BERT in int8 on every core that this process may use."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnxruntime
from joblib import cpu_count

from screeners.encoders.bert_graph import bert_graph
from screeners.encoders.checkpoint import Checkpoint
from screeners.encoders.delta import Delta, weight_changes
from screeners.encoders.tokens import DocumentTokenizer
from screeners.interface import Document, Vectors


class OnnxRunner:
    """One document a call and one call a core.

    That wastes nothing on padding, stays inside the processor's cache, and keeps a document's
    rounding from depending on its neighbours.
    """

    def __init__(self, checkpoint: Checkpoint, delta: Delta, tokenize: DocumentTokenizer) -> None:
        weights = checkpoint.bert_weights()
        for name, change in weight_changes(delta):
            weights[name] = weights[name] + change
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False
        # The graph is fused already, and the runtime's own fusions make it slower.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        self._session = onnxruntime.InferenceSession(
            bert_graph(weights, checkpoint.config), options, providers=["CPUExecutionProvider"]
        )
        self._tokenize = tokenize

    def __call__(self, documents: Sequence[Document]) -> Vectors:
        # joblib's count heeds CPU affinity and container quotas.
        with ThreadPoolExecutor(cpu_count()) as threads:
            return np.stack(list(threads.map(self._encode, documents)))

    def _encode(self, document: Document) -> Vectors:
        tokens = np.array([self._tokenize(document)], dtype=np.int64)
        positions = np.arange(tokens.size, dtype=np.int64)[None]
        (states,) = self._session.run(None, {"tokens": tokens, "positions": positions})
        return states[0].mean(axis=0)
