"""The joint network as an ONNX graph, and back.

The graph is built node by node rather than traced: its fused operators cannot silently go missing when an exporter
changes, and its weights keep their names, so that training can go on from a model folder.
"""

from typing import Any, NamedTuple

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from aspectra.runtime.channels import AROUND_MEANING
from aspectra.training.encoder import Encoder, EncoderShape, ForeignEncoder
from aspectra.training.network import JointNetwork
from aspectra.training.quantisation import EMBEDDING_LEVELS, MATRIX_LEVELS, Ranges, fixed_grid, quantised
from aspectra.training.tracing import traced

GELU_FLOOR = 0.17  # GELU never goes further below zero, so its output needs few negative levels
GELU_ZERO = 16
FUSED, FUSED_OPERATORS = "com.microsoft", ("FusedMatMul", "Gelu", "MatMulIntegerToFloat")


class Activation(NamedTuple):
    """[tokens, width] values ready for a matrix product. In float they have no scale."""

    values: str
    scale: str | float | None = None  # a [tokens, 1] tensor, or one number for all
    zero: str = ""
    damping: NDArray[np.float32] | None = None


def joint_graph(network: JointNetwork, int8: bool = True, ranges: Ranges | None = None) -> bytes:
    """ids [batch, tokens] -> channels [batch, tokens, width]. There is no padding: batches are of equal length.

    An input whose range is known gets a fixed scale, which spares measuring each token and scaling the product.
    """
    if isinstance(network.encoder, ForeignEncoder):
        return traced(
            _Unpadded(network), (torch.arange(10, 24).view(2, 7),), {"ids": {0: "batch", 1: "tokens"}}, "channels"
        )
    weights = {name: value.detach().cpu().numpy() for name, value in network.state_dict().items()}
    graph, shape = _Builder(weights, int8, ranges or {}), network.encoder.shape
    states = graph.embeddings(shape)
    for layer in range(shape.layers):
        states = graph.layer(states, f"encoder.layers.{layer}", shape)
    features = graph.node("Add", states, graph.node("Gelu", graph.linear(states, "hidden")))
    output = graph.by_sentence(graph.linear(features, "output"))
    if network.lexicon is not None:
        before, after = AROUND_MEANING
        meanings = graph.looked_up("lexicon.weight", "ids")
        output = graph.node("Add", output, graph.node("Pad", meanings, graph.constant([0, 0, before, 0, 0, after])))
    return graph.finish(output)


def network_from_graph(graph: bytes, shape: EncoderShape) -> tuple[JointNetwork, Ranges]:
    stored = {tensor.name: numpy_helper.to_array(tensor) for tensor in onnx.load_from_string(graph).graph.initializer}
    network = JointNetwork(Encoder(shape), len(stored["output.bias"]))
    if "lexicon.weight" in stored:
        network.add_lexicon()
    weights = {}
    for name in network.state_dict():
        value = stored[name] if name in stored else stored[f"{name}.transposed"].T
        if f"{name}.scale" in stored:
            value = value * stored[f"{name}.scale"][:, None] / stored.get(f"{name}.damping", np.float32(1))
        weights[name] = torch.tensor(value)
    network.load_state_dict(weights)
    return network.eval(), {name.removesuffix(".range"): stored[name] for name in stored if name.endswith(".range")}


class _Unpadded(torch.nn.Module):
    def __init__(self, network: JointNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        output: torch.Tensor = self.network(ids, ids >= 0)
        return output


class _Builder:
    """Rows are in order of position and then of sentence, so that attention finds each head's rows evenly spaced."""

    def __init__(self, weights: dict[str, NDArray[Any]], int8: bool, ranges: Ranges) -> None:
        self.weights, self.int8, self.ranges = weights, int8, ranges
        self.nodes: list[onnx.NodeProto] = []
        self.stored: dict[str, NDArray[Any]] = {}
        self.ids = self.node("Transpose", "ids")
        self.length = self.node("Shape", "ids", start=1)

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"{operator}_{len(self.nodes)}"
        domain = FUSED if operator in FUSED_OPERATORS else ""
        self.nodes.append(helper.make_node(operator, inputs, [output], output, domain=domain, **attributes))
        return output

    def store(self, name: str, value: NDArray[Any]) -> str:
        self.stored[name] = np.ascontiguousarray(value) if value.ndim else value
        return name

    def weight(self, name: str) -> str:
        return self.store(name, self.weights[name])

    def constant(self, value: Any, kind: type = np.int64) -> str:
        return self.store(f"{kind.__name__}{value}", np.array(value, kind))

    def by_sentence(self, values: str) -> str:
        shape = self.node("Concat", self.node("Shape", self.ids), self.constant([-1]), axis=0)
        return self.node("Transpose", self.node("Reshape", values, shape), perm=[1, 0, 2])

    def by_token(self, values: str, width: int) -> str:
        return self.node("Reshape", values, self.constant([-1, width]))

    def activation(self, values: str, linear: str) -> Activation:
        """The scale is fixed, or each token's own. One from the batch would make a review depend on its neighbours."""
        if not self.int8:
            return Activation(values)
        if linear in self.ranges:
            grid = fixed_grid(linear, self.stored[self.store(f"{linear}.range", self.ranges[linear])])
            if grid.damping is not None:
                self.store(f"{linear}.weight.damping", grid.damping)
                values = self.node("Mul", values, self.store(f"{linear}.input_gain", 1 / grid.damping))
            fixed = self.constant(grid.scale, np.float32), self.constant(grid.zero, np.uint8)
            return Activation(self.node("QuantizeLinear", values, *fixed), grid.scale, fixed[1], grid.damping)
        after_gelu = linear.endswith(".shrink")
        zero, floor = (GELU_ZERO, GELU_FLOOR / GELU_ZERO) if after_gelu else (128, 1e-12)
        largest = self.node("ReduceMax", values if after_gelu else self.node("Abs", values), axes=[1])
        scale = self.node("Mul", largest, self.constant(1 / (255 - zero), np.float32))
        scale = self.node("Max", scale, self.constant(floor, np.float32))
        scales = self.node("Reshape", scale, self.constant([-1]))
        zeros = self.node("Expand", self.constant(zero, np.uint8), self.node("Shape", scales))
        return Activation(
            self.node("QuantizeLinear", values, scales, zeros, axis=0), scale, self.constant(zero, np.uint8)
        )

    def product(self, activation: Activation, linear: str) -> str:
        """With the bias."""
        name, bias = f"{linear}.weight", self.weight(f"{linear}.bias")
        values, input_scale, zero, damping = activation
        if input_scale is None:
            matrix = self.store(f"{name}.transposed", self.weights[name].T)
            return self.node("Add", self.node("MatMul", values, matrix), bias)
        integers, scales = quantised(self.weights[name] * (1 if damping is None else damping), MATRIX_LEVELS)
        matrix, scale = self.store(f"{name}.transposed", integers.T), self.store(f"{name}.scale", scales)
        if isinstance(input_scale, float):
            fixed = self.constant(input_scale, np.float32)
            return self.node("MatMulIntegerToFloat", values, matrix, fixed, scale, zero, "", bias)
        unscaled = self.node("MatMulIntegerToFloat", values, matrix, self.constant(1, np.float32), scale, zero)
        return self.node("Add", self.node("Mul", unscaled, input_scale), bias)

    def linear(self, values: str, name: str) -> str:
        return self.product(self.activation(values, name), name)

    def add_and_norm(self, values: str, residual: str, norm: str, shape: EncoderShape) -> str:
        # ONNX Runtime's fused SkipLayerNormalization takes five times as long as these two.
        gain, shift = self.weight(f"{norm}.weight"), self.weight(f"{norm}.bias")
        return self.node("LayerNormalization", self.node("Add", values, residual), gain, shift, epsilon=shape.epsilon)

    def looked_up(self, name: str, ids: str) -> str:
        if not self.int8:
            return self.node("Gather", self.weight(name), ids)
        integers, scale = quantised(self.weights[name], EMBEDDING_LEVELS)
        rows = self.node("Cast", self.node("Gather", self.store(name, integers), ids), to=TensorProto.FLOAT)
        scales = self.node("Gather", self.store(f"{name}.scale", scale), ids)
        return self.node("Mul", rows, self.node("Unsqueeze", scales, self.constant([2])))

    def embeddings(self, shape: EncoderShape) -> str:
        words = self.looked_up("encoder.words.weight", self.ids)
        positions = self.node("Slice", self.weight("encoder.positions.weight"), self.constant([0]), self.length)
        positions = self.node("Unsqueeze", positions, self.constant([1]))
        return self.by_token(self.add_and_norm(words, positions, "encoder.norm", shape), shape.width)

    def attention(self, states: str, name: str, shape: EncoderShape) -> str:
        """The products read each head where it lies. MultiHeadAttention copies it first, and takes twice as long."""
        size, source = shape.width // shape.heads, self.activation(states, f"{name}.query")
        by_head = self.node("Concat", self.length, self.constant([-1, size]), axis=0)  # [tokens, batch * heads, size]
        query, key, value = (
            self.node("Reshape", self.product(source, f"{name}.{part}"), by_head) for part in ("query", "key", "value")
        )
        scores = self.node("FusedMatMul", query, key, transBatchA=1, transBatchB=1, transB=1, alpha=size**-0.5)
        attended = self.node("FusedMatMul", self.node("Softmax", scores), value, transBatchB=1)
        width = len(self.weights[f"{name}.value.bias"])  # less than the layer's where heads were pruned
        return self.linear(self.by_token(self.node("Transpose", attended, perm=[1, 0, 2]), width), f"{name}.mix")

    def layer(self, states: str, name: str, shape: EncoderShape) -> str:
        states = self.add_and_norm(self.attention(states, name, shape), states, f"{name}.mix_norm", shape)
        expanded = self.node("Gelu", self.linear(states, f"{name}.expand"))
        return self.add_and_norm(self.linear(expanded, f"{name}.shrink"), states, f"{name}.shrink_norm", shape)

    def finish(self, output: str) -> bytes:
        self.nodes.append(helper.make_node("Identity", [output], ["channels"]))
        graph = helper.make_graph(
            self.nodes,
            "joint",
            [helper.make_tensor_value_info("ids", TensorProto.INT64, ["batch", "tokens"])],
            [helper.make_tensor_value_info("channels", TensorProto.FLOAT, ["batch", "tokens", "width"])],
            [numpy_helper.from_array(value, name) for name, value in self.stored.items()],
        )
        operator_sets = [helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)]
        model: bytes = helper.make_model(graph, opset_imports=operator_sets, ir_version=8).SerializeToString()
        return model
