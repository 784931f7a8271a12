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
from aspectra.training.tracing import traced

# Products of 8-bit weights overflow on AVX2 processors without VNNI, so matrices get 7 bits. Embeddings are only
# looked up, and can have all 8.
MATRIX_LEVELS, EMBEDDING_LEVELS = 63, 127
GELU_FLOOR = 0.17  # GELU never goes further below zero, so its output needs few negative levels
GELU_ZERO = 16
FUSED = "com.microsoft"


class Activation(NamedTuple):
    """[tokens, width] values ready for a matrix product; `scale` is [tokens, 1], or None in float."""

    values: str
    scale: str | None = None
    zero: str = ""


def quantised(weights: NDArray[Any], levels: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Integers and one scale for each row. The scale has few enough digits that quantising twice changes nothing."""
    mantissa, exponent = np.frexp(np.maximum(np.abs(weights).max(1), 1e-12) / levels)
    scale = np.ldexp(np.round(mantissa * 4096) / 4096, exponent).astype(np.float32)
    return np.round(weights / scale[:, None]).astype(np.int8), scale


@torch.no_grad()
def dither(network: JointNetwork) -> None:
    """Make the next quantisation round up or down at random, in proportion.

    Weights that came from an int8 folder lie exactly on its grid, and a short training moves most by less than half a
    step. Rounding to the nearest would undo it.
    """
    for module in network.modules():
        if isinstance(module, torch.nn.Linear):
            weight = module.weight
            largest = weight.abs().amax(1, keepdim=True)
            shaken = weight + (torch.rand_like(weight) - 0.5) * largest / MATRIX_LEVELS
            weight.copy_(torch.where(weight.abs() == largest, weight, shaken.clamp(-largest, largest)))


def joint_graph(network: JointNetwork, int8: bool = True) -> bytes:
    """ids [batch, tokens] -> channels [batch, tokens, width]. There is no padding: batches are of equal length."""
    if isinstance(network.encoder, ForeignEncoder):
        return traced(
            _Unpadded(network), (torch.arange(10, 24).view(2, 7),), {"ids": {0: "batch", 1: "tokens"}}, "channels"
        )
    graph = _Builder({name: value.detach().cpu().numpy() for name, value in network.state_dict().items()}, int8)
    shape = network.encoder.shape
    states = graph.embeddings(shape)
    for layer in range(shape.layers):
        states = graph.layer(states, f"encoder.layers.{layer}", shape)
    hidden = graph.node("BiasGelu", graph.product(graph.activation(states), "hidden"), graph.weight("hidden.bias"))
    output = graph.by_sentence(graph.linear(graph.activation(graph.node("Add", states, hidden)), "output"))
    if network.lexicon is not None:
        before, after = AROUND_MEANING
        meanings = graph.node("Pad", graph.looked_up("lexicon.weight"), graph.constant([0, 0, before, 0, 0, after]))
        output = graph.node("Add", output, meanings)
    return graph.finish(output)


def network_from_graph(graph: bytes, shape: EncoderShape) -> JointNetwork:
    stored = {tensor.name: numpy_helper.to_array(tensor) for tensor in onnx.load_from_string(graph).graph.initializer}
    network = JointNetwork(Encoder(shape), len(stored["output.bias"]))
    if "lexicon.weight" in stored:
        network.add_lexicon()
    weights = {}
    for name in network.state_dict():
        value = stored[name] if name in stored else stored[f"{name}.transposed"].T
        scale = stored.get(f"{name}.scale")
        weights[name] = torch.tensor(value if scale is None else value * scale[:, None])
    network.load_state_dict(weights)
    return network.eval()


class _Unpadded(torch.nn.Module):
    def __init__(self, network: JointNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        output: torch.Tensor = self.network(ids, ids >= 0)
        return output


class _Builder:
    def __init__(self, weights: dict[str, NDArray[Any]], int8: bool) -> None:
        self.weights = weights
        self.int8 = int8
        self.nodes: list[onnx.NodeProto] = []
        self.stored: dict[str, NDArray[Any]] = {}
        self.sentence_shape = self.node("Concat", self.node("Shape", "ids"), self.constant([-1]), axis=0)

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"{operator}_{len(self.nodes)}"
        domain = "" if onnx.defs.has(operator) else FUSED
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
        return self.node("Reshape", values, self.sentence_shape)

    def by_token(self, values: str, width: int) -> str:
        return self.node("Reshape", values, self.constant([-1, width]))

    def activation(self, values: str, after_gelu: bool = False) -> Activation:
        """Each token gets its own scale. One scale for the batch would make a review depend on its neighbours."""
        if not self.int8:
            return Activation(values)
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
        """The linear layer without its bias, for a fused operator to add."""
        name = f"{linear}.weight"
        if activation.scale is None:
            return self.node("MatMul", activation.values, self.store(f"{name}.transposed", self.weights[name].T))
        integers, scale = quantised(self.weights[name], MATRIX_LEVELS)
        unscaled = self.node(
            "MatMulIntegerToFloat",
            activation.values,
            self.store(f"{name}.transposed", integers.T),
            self.constant(1, np.float32),
            self.store(f"{name}.scale", scale),
            activation.zero,
        )
        return self.node("Mul", unscaled, activation.scale)

    def add_and_norm(self, values: str, residual: str, norm: str, shape: EncoderShape) -> str:
        # ONNX Runtime's fused SkipLayerNormalization takes five times as long as these two.
        gain, shift = self.weight(f"{norm}.weight"), self.weight(f"{norm}.bias")
        return self.node("LayerNormalization", self.node("Add", values, residual), gain, shift, epsilon=shape.epsilon)

    def linear(self, activation: Activation, name: str) -> str:
        return self.node("Add", self.product(activation, name), self.weight(f"{name}.bias"))

    def looked_up(self, name: str) -> str:
        if not self.int8:
            return self.node("Gather", self.weight(name), "ids")
        integers, scale = quantised(self.weights[name], EMBEDDING_LEVELS)
        rows = self.node("Cast", self.node("Gather", self.store(name, integers), "ids"), to=TensorProto.FLOAT)
        scales = self.node("Gather", self.store(f"{name}.scale", scale), "ids")
        return self.node("Mul", rows, self.node("Unsqueeze", scales, self.constant([2])))

    def embeddings(self, shape: EncoderShape) -> str:
        words = self.looked_up("encoder.words.weight")
        length = self.node("Shape", "ids", start=1)
        positions = self.node("Slice", self.weight("encoder.positions.weight"), self.constant([0]), length)
        return self.by_token(self.add_and_norm(words, positions, "encoder.norm", shape), shape.width)

    def layer(self, states: str, name: str, shape: EncoderShape) -> str:
        parts = [f"{name}.{part}" for part in ("query", "key", "value")]
        source = self.activation(states)
        attended = self.node(
            "MultiHeadAttention",
            *(self.by_sentence(self.product(source, part)) for part in parts),
            self.node("Concat", *(self.weight(f"{part}.bias") for part in parts), axis=0),
            num_heads=shape.heads,
        )
        mixed = self.linear(self.activation(self.by_token(attended, shape.width)), f"{name}.mix")
        states = self.add_and_norm(mixed, states, f"{name}.mix_norm", shape)
        expanded = self.product(self.activation(states), f"{name}.expand")
        expanded = self.node("BiasGelu", expanded, self.weight(f"{name}.expand.bias"))
        shrunk = self.linear(self.activation(expanded, after_gelu=True), f"{name}.shrink")
        return self.add_and_norm(shrunk, states, f"{name}.shrink_norm", shape)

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
