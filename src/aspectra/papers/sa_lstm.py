"""SA-LSTM and its ablations: general, domain and position embeddings, a bi-LSTM, and multi-head self-attention."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from aspectra.papers.base import CLASSES, PaperNetwork, Settings, aspect_offsets, aspect_or_sentence
from aspectra.runtime.word_vectors import Inputs
from aspectra.training.layers import FAR_BELOW, Bidirectional, masked_mean

WINDOW = 3


class SelfAttention(nn.Module):
    """Eq. 10-11. Where the heads do not divide the size (32 into 400), each head's width is rounded up."""

    def __init__(self, size: int, heads: int) -> None:
        super().__init__()
        self.heads, self.width = heads, -(-size // heads)
        self.query, self.key, self.value = (nn.Linear(size, heads * self.width, bias=False) for _ in range(3))
        self.mix = nn.Linear(heads * self.width, size, bias=False)

    def forward(self, states: Tensor, real: Tensor) -> Tensor:
        """[aspects, length, size] -> the same"""
        query, key, value = (
            project(states).reshape(states.shape[0], -1, self.heads, self.width).transpose(1, 2)
            for project in (self.query, self.key, self.value)
        )
        scores = query @ key.transpose(2, 3) / self.width**0.5 + FAR_BELOW * (1 - real[:, None, None])
        mixed: Tensor = self.mix((scores.softmax(-1) @ value).transpose(1, 2).flatten(2))
        return mixed


class SaLstm(PaperNetwork):
    """The domain vectors, if any, are already the last part of `batch.words`."""

    def __init__(self, inputs: int, settings: Settings) -> None:
        super().__init__(inputs, settings)
        inputs, size = inputs + settings.position, settings.size
        encoders: dict[str, Callable[[], nn.Module]] = {
            "lstm": lambda: Bidirectional(nn.LSTM, inputs, size),
            "cnn": lambda: nn.Conv1d(inputs, 2 * size, WINDOW, padding=WINDOW // 2),
            "fnn": lambda: nn.Linear(inputs, size),
        }
        self.encoder = encoders[settings.encoder]()
        self.attention = SelfAttention(size, settings.heads)
        self.output = nn.Linear(size, CLASSES)

    def encode(self, words: Tensor, real: Tensor) -> Tensor:
        """[aspects, length, size]"""
        if self.settings.encoder == "lstm":
            onward, backward = self.encoder(words, real)
            return torch.add(onward, backward)  # eq. 9
        if self.settings.encoder == "cnn":
            linear, gate = self.encoder((words * real[..., None]).transpose(1, 2)).transpose(1, 2).chunk(2, -1)
            return torch.mul(linear, gate.sigmoid())  # eq. 18-20
        return torch.relu(self.encoder(words))  # eq. 21

    def forward(self, batch: Inputs) -> Tensor:
        words = self.dropout(batch.words)
        if self.settings.position:
            words = torch.cat([words, aspect_offsets(batch).abs()[..., None]], -1)
        attended = self.attention(self.encode(words, batch.real), batch.real)
        pooled = masked_mean(attended, aspect_or_sentence(batch) if self.settings.pooling == "aspect" else batch.real)
        logits: Tensor = self.output(self.dropout(pooled))  # eq. 12
        return logits
