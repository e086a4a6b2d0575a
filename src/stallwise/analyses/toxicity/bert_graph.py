"""A BertForSequenceClassification's safetensors weights as an ONNX Runtime session."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

from stallwise.runtime.onnx_session import onnx_session

# Seven bits, since with eight the sums overflow on processors without VNNI.
WEIGHT_LEVELS = 63


def bert_session(config: dict[str, Any], weights_file: Path) -> Any:
    """From `ids`, which is texts by tokens with no padding, to the labels' logits and the first token's final state."""
    stored = load_file(weights_file)
    nodes: list[NodeProto] = []
    weights: dict[str, np.ndarray] = {}

    def node(kind: str, *inputs: str, **attributes: Any) -> str:
        nodes.append(helper.make_node(kind, inputs, [output := f"value_{len(nodes)}"], **attributes))
        return output

    def weight(values: np.ndarray, kind: type = np.float32) -> str:
        weights[name := f"weight_{len(weights)}"] = np.ascontiguousarray(values, kind)
        return name

    def constant(value: Any) -> str:
        return node("Constant", value=numpy_helper.from_array(np.asarray(value)))

    @cache
    def quantised(states: str) -> tuple[str, str]:
        """Each token has a scale of its own, so that a text's result does not depend on its batch."""
        scales = node("Max", node("ReduceMax", node("Abs", states), axes=[-1]), constant(np.float32(1e-12)))
        return node("QuantizeLinear", node("Div", states, scales), step, zero_point), scales

    def dense(name: str, states: str) -> str:
        """The encoder's products are on 8-bit integers, which is nearly three times as fast."""
        matrix = stored.pop(f"{name}.weight").T.astype(np.float32)
        if ".encoder." in name:
            (levels, scales), column_scales = quantised(states), np.abs(matrix).max(axis=0) / WEIGHT_LEVELS + 1e-12
            rounded = weight(np.round(matrix / column_scales), np.int8)
            inputs = levels, rounded, step, weight(column_scales), zero_point
            product = node("Mul", node("MatMulIntegerToFloat", *inputs, domain="com.microsoft"), scales)
        else:
            product = node("MatMul", states, weight(matrix))
        return node("Add", product, weight(stored.pop(f"{name}.bias")))

    def normalised(name: str, states: str, added: str) -> str:
        parts = (weight(stored.pop(f"{name}.LayerNorm.{part}")) for part in ("weight", "bias"))
        return node("LayerNormalization", node("Add", states, added), *parts, epsilon=config["layer_norm_eps"])

    word, position, token_type = (
        stored.pop(f"bert.embeddings.{name}_embeddings.weight") for name in ("word", "position", "token_type")
    )
    step, zero_point = constant(np.float32(1 / 127)), constant(np.uint8(128))
    positions = node("Slice", weight(position + token_type[0]), constant([0]), node("Shape", "ids", start=1))
    states = normalised("bert.embeddings", node("Gather", weight(word), "ids"), positions)
    for layer in (f"bert.encoder.layer.{at}" for at in range(config["num_hidden_layers"])):
        parts = [dense(f"{layer}.attention.self.{name}", states) for name in ("query", "key", "value")]
        attended = node("MultiHeadAttention", *parts, domain="com.microsoft", num_heads=config["num_attention_heads"])
        states = normalised(f"{layer}.attention.output", states, dense(f"{layer}.attention.output.dense", attended))
        intermediate = node("Gelu", dense(f"{layer}.intermediate.dense", states), domain="com.microsoft")
        states = normalised(f"{layer}.output", states, dense(f"{layer}.output.dense", intermediate))
    first = node("Gather", states, constant(0), axis=1)
    logits = dense("classifier", node("Tanh", dense("bert.pooler.dense", first)))

    # The weights are handed over beside the graph, which a protobuf's limit of 2 GB then does not bind.
    declared = [
        TensorProto(
            name=name,
            data_type=helper.np_dtype_to_tensor_dtype(values.dtype),
            dims=values.shape,
            data_location=TensorProto.EXTERNAL,
        )
        for name, values in weights.items()
    ]
    for tensor in declared:
        tensor.external_data.add(key="location", value="memory")
    graph = helper.make_graph(
        nodes,
        "bert",
        [helper.make_tensor_value_info("ids", TensorProto.INT64, ["texts", "tokens"])],
        [helper.make_tensor_value_info(output, TensorProto.FLOAT, ["texts", None]) for output in (logits, first)],
        declared,
    )
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    return onnx_session(helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString(), weights)
