"""IAN (Ma et al. 2017): the sentence and the aspect each attend to the other's mean."""

import torch
from torch import Tensor, nn

from aspectra.papers.base import CLASSES, PaperNetwork, Settings, aspect_words
from aspectra.runtime.word_vectors import Inputs
from aspectra.training.layers import Recurrent, attend, masked_mean


class MutualAttention(nn.Module):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.match = nn.Linear(size, size, bias=False)
        self.bias = nn.Parameter(torch.zeros(1))

    def forward(self, states: Tensor, mask: Tensor, other: Tensor) -> Tensor:
        """states [aspects, length, size], other [aspects, size] -> [aspects, size]"""
        return attend(torch.tanh((states * self.match(other)[:, None]).sum(-1) + self.bias), states, mask)


class Ian(PaperNetwork):
    def __init__(self, inputs: int, settings: Settings) -> None:
        super().__init__(inputs, settings)
        self.context, self.target = (Recurrent(nn.LSTM, inputs, settings.size) for _ in range(2))
        self.on_context, self.on_target = (MutualAttention(settings.size) for _ in range(2))
        self.output = nn.Linear(2 * settings.size, CLASSES)

    def forward(self, batch: Inputs) -> Tensor:
        words, in_aspect = aspect_words(batch)
        context, target = self.context(self.dropout(batch.words)), self.target(self.dropout(words))
        both = [
            self.on_target(target, in_aspect, masked_mean(context, batch.real)),
            self.on_context(context, batch.real, masked_mean(target, in_aspect)),
        ]
        return torch.tanh(self.output(self.dropout(torch.cat(both, -1))))
