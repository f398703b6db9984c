"""Builds ONNX graphs with 8-bit weights from the weights of BERT and SigLIP, as Transformers names them."""

from pathlib import Path
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper, save
from safetensors import safe_open

RUNTIME = "com.microsoft"
SIGLIP_HEADS, SIGLIP_LAYERS, SIGLIP_EPSILON = 12, 12, 1e-6


class Graph:
    """Takes one input at a time, so it needs neither padding nor a mask. Its methods return the name of a value."""

    def __init__(self, weights: Path, prefix: str, heads: int, epsilon: float) -> None:
        self._weights: Any = safe_open(weights, "numpy")
        self._prefix, self._heads, self._epsilon = prefix, heads, epsilon
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def tensor(self, name: str) -> Any:
        return self._weights.get_tensor(self._prefix + name).astype(np.float32)

    def constant(self, array: Any) -> str:
        self._constants.append(numpy_helper.from_array(np.asarray(array), name := f"constant{len(self._constants)}"))
        return name

    def apply(self, operator: str, *inputs: str, **attributes: Any) -> str:
        self._nodes.append(helper.make_node(operator, inputs, [name := f"value{len(self._nodes)}"], **attributes))
        return name

    def look_up(self, name: str, numbers: str) -> str:
        table = self.tensor(f"{name}.weight")
        steps = _steps(table)
        rows = self.apply("Gather", self.constant(np.rint(table / steps).astype(np.int8)), numbers)
        own_steps = self.apply("Gather", self.constant(steps), numbers)
        return self.apply("Mul", self.apply("Cast", rows, to=TensorProto.FLOAT), own_steps)

    def linear(self, name: str, value: str) -> str:
        return self.product(value, self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias"))

    def product(self, value: str, weight: Any, bias: Any) -> str:
        # Unsigned, since signed weights overflow on x86 processors without VNNI.
        steps = _steps(weight)
        parts = ((np.rint(weight / steps) + 128).astype(np.uint8).T, steps[:, 0], np.full(len(steps), 128, np.uint8))
        return self.apply("DynamicQuantizeMatMul", value, *map(self.constant, (*parts, bias)), domain=RUNTIME)

    def norm(self, name: str, value: str) -> str:
        scale, shift = (self.constant(self.tensor(f"{name}.{part}")) for part in ("weight", "bias"))
        return self.apply("LayerNormalization", value, scale, shift, epsilon=self._epsilon)

    def attend(self, query: str, key: str, value: str) -> str:
        return self.apply("MultiHeadAttention", query, key, value, num_heads=self._heads, domain=RUNTIME)

    def save(self, file: Path, inputs: list[ValueInfoProto], output: str) -> None:
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
        graph = helper.make_graph(self._nodes, file.stem, inputs, outputs, self._constants)
        sets = [helper.make_opsetid("", 17), helper.make_opsetid(RUNTIME, 1)]
        model = helper.make_model(graph, opset_imports=sets, ir_version=8)
        # Weights in a file of their own are mapped, so the rows of words that nobody asks for stay on the disk.
        save(model, file, save_as_external_data=True, location=f"{file.stem}.weights")


def _steps(matrix: Any) -> Any:
    """For each row, what one step of its 8 bits stands for."""
    return np.maximum(np.abs(matrix).max(axis=1, keepdims=True), 1e-9) / np.float32(127)


def _token_inputs() -> list[ValueInfoProto]:
    return [helper.make_tensor_value_info(name, TensorProto.INT64, [1, "length"]) for name in ("tokens", "positions")]


def write_bert(weights: Path, config: dict[str, Any], file: Path) -> None:
    """It gives a vector for each token."""
    graph = Graph(weights, "", config["num_attention_heads"], config["layer_norm_eps"])
    value = graph.apply(
        "Add",
        graph.look_up("embeddings.word_embeddings", "tokens"),
        graph.look_up("embeddings.position_embeddings", "positions"),
    )
    value = graph.apply("Add", value, graph.constant(graph.tensor("embeddings.token_type_embeddings.weight")[0]))
    value = graph.norm("embeddings.LayerNorm", value)
    for number in range(config["num_hidden_layers"]):
        layer = f"encoder.layer.{number}"
        attended = graph.attend(
            *(graph.linear(f"{layer}.attention.self.{it}", value) for it in ("query", "key", "value"))
        )
        value = graph.apply("Add", value, graph.linear(f"{layer}.attention.output.dense", attended))
        value = graph.norm(f"{layer}.attention.output.LayerNorm", value)
        wide = graph.apply("Gelu", graph.linear(f"{layer}.intermediate.dense", value), domain=RUNTIME)
        value = graph.apply("Add", value, graph.linear(f"{layer}.output.dense", wide))
        value = graph.norm(f"{layer}.output.LayerNorm", value)
    graph.save(file, _token_inputs(), value)


def write_siglip_text(weights: Path, file: Path) -> None:
    graph = Graph(weights, "text_model.", SIGLIP_HEADS, SIGLIP_EPSILON)
    tokens = graph.look_up("embeddings.token_embedding", "tokens")
    value = graph.apply("Add", tokens, graph.look_up("embeddings.position_embedding", "positions"))
    value = graph.norm("final_layer_norm", _siglip_layers(graph, value))
    last = graph.apply("Gather", value, graph.constant([-1]), axis=1)
    graph.save(file, _token_inputs(), graph.linear("head", last))


def write_siglip_pictures(weights: Path, file: Path) -> None:
    """It takes a picture's patches, each flattened by colour, row and column."""
    graph = Graph(weights, "vision_model.", SIGLIP_HEADS, SIGLIP_EPSILON)
    kernels = graph.tensor("embeddings.patch_embedding.weight")
    value = graph.apply("MatMul", "patches", graph.constant(kernels.reshape(len(kernels), -1).T))
    offsets = graph.tensor("embeddings.patch_embedding.bias") + graph.tensor("embeddings.position_embedding.weight")
    value = graph.norm("post_layernorm", _siglip_layers(graph, graph.apply("Add", value, graph.constant(offsets))))
    # One learnt query attends to all patches.
    matrices, biases = (np.split(graph.tensor(f"head.attention.in_proj_{part}"), 3) for part in ("weight", "bias"))
    query = graph.constant(graph.tensor("head.probe") @ matrices[0].T + biases[0])
    attended = graph.attend(query, *(graph.product(value, matrices[part], biases[part]) for part in (1, 2)))
    value = _with_perceptron(graph, "head", "layernorm", graph.linear("head.attention.out_proj", attended))
    graph.save(
        file, [helper.make_tensor_value_info("patches", TensorProto.FLOAT, [1, len(offsets), kernels[0].size])], value
    )


def _siglip_layers(graph: Graph, value: str) -> str:
    for number in range(SIGLIP_LAYERS):
        layer = f"encoder.layers.{number}"
        normed = graph.norm(f"{layer}.layer_norm1", value)
        attended = graph.attend(*(graph.linear(f"{layer}.self_attn.{letter}_proj", normed) for letter in "qkv"))
        value = graph.apply("Add", value, graph.linear(f"{layer}.self_attn.out_proj", attended))
        value = _with_perceptron(graph, layer, "layer_norm2", value)
    return value


def _with_perceptron(graph: Graph, layer: str, norm: str, value: str) -> str:
    wide = graph.linear(f"{layer}.mlp.fc1", graph.norm(f"{layer}.{norm}", value))
    return graph.apply("Add", value, graph.linear(f"{layer}.mlp.fc2", graph.apply("FastGelu", wide, domain=RUNTIME)))
