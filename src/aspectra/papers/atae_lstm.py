"""ATAE-LSTM (Wang et al. 2016): the aspect joins every word, and again the attention."""

import torch
from torch import Tensor, nn

from aspectra.papers.base import CLASSES, PaperNetwork, Settings, aspect_vector
from aspectra.runtime.word_vectors import Inputs
from aspectra.training.layers import Recurrent, attend, beside_each, last_state


class AtaeLstm(PaperNetwork):
    def __init__(self, inputs: int, settings: Settings) -> None:
        super().__init__(inputs, settings)
        size = settings.size
        self.encoder = Recurrent(nn.LSTM, 2 * inputs, size)
        self.of_state, self.of_attended, self.of_last = (nn.Linear(size, size, bias=False) for _ in range(3))
        self.of_aspect = nn.Linear(inputs, inputs, bias=False)
        self.score = nn.Linear(size + inputs, 1, bias=False)
        self.output = nn.Linear(size, CLASSES)

    def forward(self, batch: Inputs) -> Tensor:
        aspect = aspect_vector(batch)
        states = self.encoder(self.dropout(beside_each(batch.words, aspect)))  # [aspects, length, size]
        scores = self.score(torch.tanh(beside_each(self.of_state(states), self.of_aspect(aspect))))[..., 0]
        attended, last = attend(scores, states, batch.real), last_state(states, batch.real)
        logits: Tensor = self.output(self.dropout(torch.tanh(self.of_attended(attended) + self.of_last(last))))
        return logits
