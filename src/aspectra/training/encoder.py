"""A BERT-shaped encoder of our own, so that a model folder never depends on a version of transformers."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional


@dataclass(frozen=True)
class EncoderShape:
    vocabulary: int
    positions: int
    width: int
    layers: int
    heads: int
    feed_forward: int
    epsilon: float


class EncoderLayer(nn.Module):
    def __init__(self, shape: EncoderShape) -> None:
        super().__init__()
        self.heads = shape.heads
        self.query = nn.Linear(shape.width, shape.width)
        self.key = nn.Linear(shape.width, shape.width)
        self.value = nn.Linear(shape.width, shape.width)
        self.mix = nn.Linear(shape.width, shape.width)
        self.mix_norm = nn.LayerNorm(shape.width, shape.epsilon)
        self.expand = nn.Linear(shape.width, shape.feed_forward)
        self.shrink = nn.Linear(shape.feed_forward, shape.width)
        self.shrink_norm = nn.LayerNorm(shape.width, shape.epsilon)
        self.dropout = nn.Dropout(0.0)

    def forward(self, states: Tensor, padding_bias: Tensor) -> Tensor:
        """states [batch, tokens, width], padding_bias [batch, 1, 1, tokens] -> [batch, tokens, width]"""
        query, key, value = (
            project(states).unflatten(-1, (self.heads, -1)).transpose(1, 2)
            for project in (self.query, self.key, self.value)
        )
        # On sentence-length inputs this trains several times faster on a CPU than torch's fused attention.
        weights = (query @ key.mT * query.shape[-1] ** -0.5 + padding_bias).softmax(-1)
        attended = (weights @ value).transpose(1, 2).flatten(2)
        states = self.mix_norm(states + self.dropout(self.mix(attended)))
        output: Tensor = self.shrink_norm(states + self.dropout(self.shrink(functional.gelu(self.expand(states)))))
        return output


class Encoder(nn.Module):
    def __init__(self, shape: EncoderShape) -> None:
        super().__init__()
        self.shape, self.width = shape, shape.width
        self.words = nn.Embedding(shape.vocabulary, shape.width)
        self.positions = nn.Embedding(shape.positions, shape.width)
        self.norm = nn.LayerNorm(shape.width, shape.epsilon)
        self.layers = nn.ModuleList(EncoderLayer(shape) for _ in range(shape.layers))

    def forward(self, ids: Tensor, real: Tensor) -> Tensor:
        """ids [batch, tokens], real [batch, tokens] (false at padding) -> [batch, tokens, width]"""
        states: Tensor = self.norm(self.words(ids) + self.positions.weight[: ids.shape[1]])
        padding_bias = torch.where(real, 0.0, -1e9)[:, None, None]
        for layer in self.layers:
            states = layer(states, padding_bias)
        return states


class ForeignEncoder(nn.Module):
    """A transformers model of any other shape. Its folder is a traced float graph, from which training cannot go on."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model, self.width = model, model.config.hidden_size

    def forward(self, ids: Tensor, real: Tensor) -> Tensor:
        states: Tensor = self.model(input_ids=ids, attention_mask=real.long())[0]
        return states
