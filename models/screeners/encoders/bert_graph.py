"""Write a BERT's weights as a fused ONNX graph with int8 matrix products.

Building the graph from the checkpoint needs neither torch nor a second download, and lets a
trained delta be merged before the weights are rounded.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

Weights = Mapping[str, NDArray[Any]]

# Processors without VNNI add pairs of uint8 x int8 products in 16 bits. Seven-bit weights
# cannot overflow that sum, so every machine computes the same vectors.
WEIGHT_LIMIT = 63
FUSED = "com.microsoft"
INPUTS = {
    "tokens": "word_embeddings",
    "positions": "position_embeddings",
    "segments": "token_type_embeddings",
}


class _Graph:
    def __init__(self, weights: Weights, config: Mapping[str, Any]) -> None:
        self.weights = weights
        self.heads = config["num_attention_heads"]
        self.epsilon = config.get("layer_norm_eps", 1e-12)
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def constant(self, value: NDArray[Any]) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(value), name))
        return name

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def linear(self, value: str, name: str) -> str:
        weight = self.weights[f"{name}.weight"].T
        scale = np.maximum(np.abs(weight).max(axis=0), 1e-12) / WEIGHT_LIMIT
        return self.node(
            "DynamicQuantizeMatMul",
            value,
            self.constant(np.rint(weight / scale).astype(np.int8)),
            self.constant(scale),
            "",
            self.constant(self.weights[f"{name}.bias"]),
            domain=FUSED,
        )

    def add_and_normalise(self, value: str, other: str, name: str) -> str:
        # Two plain operators: the runtime's fused SkipLayerNormalization is not vectorised.
        return self.node(
            "LayerNormalization",
            self.node("Add", value, other),
            self.constant(self.weights[f"{name}.LayerNorm.weight"]),
            self.constant(self.weights[f"{name}.LayerNorm.bias"]),
            epsilon=self.epsilon,
        )

    def embeddings(self) -> str:
        words, places, segments = (
            self.node("Gather", self.constant(self.weights[f"embeddings.{table}.weight"]), name)
            for name, table in INPUTS.items()
        )
        return self.add_and_normalise(self.node("Add", words, segments), places, "embeddings")

    def layer(self, value: str, name: str) -> str:
        parts = [
            self.linear(value, f"{name}.attention.self.{part}")
            for part in ("query", "key", "value")
        ]
        attended = self.node("MultiHeadAttention", *parts, domain=FUSED, num_heads=self.heads)
        attended = self.linear(attended, f"{name}.attention.output.dense")
        value = self.add_and_normalise(attended, value, f"{name}.attention.output")
        wide = self.node("Gelu", self.linear(value, f"{name}.intermediate.dense"), domain=FUSED)
        narrow = self.linear(wide, f"{name}.output.dense")
        return self.add_and_normalise(narrow, value, f"{name}.output")


def bert_graph(weights: Weights, config: Mapping[str, Any]) -> bytes:
    """A model from the `INPUTS` of one text to its last hidden `states`."""
    graph = _Graph(weights, config)
    value = graph.embeddings()
    for layer in range(config["num_hidden_layers"]):
        value = graph.layer(value, f"encoder.layer.{layer}")
    graph.nodes.append(helper.make_node("Identity", [value], ["states"]))
    inputs = [
        helper.make_tensor_value_info(name, TensorProto.INT64, [1, "length"]) for name in INPUTS
    ]
    states = helper.make_tensor_value_info(
        "states", TensorProto.FLOAT, [1, "length", config["hidden_size"]]
    )
    model = helper.make_model(
        helper.make_graph(graph.nodes, "bert", inputs, [states], graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)],
        ir_version=9,
    )
    return model.SerializeToString()
