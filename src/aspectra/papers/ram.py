"""RAM (Chen et al. 2017): several hops of attention over a memory that is weighted by distance from the aspect."""

import torch
from torch import Tensor, nn

from aspectra.papers.base import CLASSES, PaperNetwork, Settings, aspect_offsets
from aspectra.runtime.word_vectors import Inputs
from aspectra.training.layers import Bidirectional, Recurrent, attend


class Ram(PaperNetwork):
    def __init__(self, inputs: int, settings: Settings) -> None:
        super().__init__(inputs, settings)
        size = settings.size
        self.lower, self.upper = Bidirectional(nn.LSTM, inputs, size), Bidirectional(nn.LSTM, 2 * size, size)
        self.scores = nn.Linear(2 * size + 1, settings.hops)
        self.episodes = Recurrent(nn.GRU, 2 * size + 1, size)
        self.output = nn.Linear(size, CLASSES)

    def forward(self, batch: Inputs) -> Tensor:
        states = torch.cat(self.lower(self.dropout(batch.words), batch.real), -1)
        states = torch.cat(self.upper(states, batch.real), -1)
        offsets = (aspect_offsets(batch) / batch.real.sum(1, keepdim=True))[..., None]
        memory = torch.cat([(1 - offsets.abs()) * states, offsets], -1)  # [aspects, length, 2 * size + 1]
        # The paper's score is linear, so its episode and aspect terms cancel in the softmax, and are left out.
        scores = self.scores(memory)
        read = torch.stack([attend(scores[..., hop], memory, batch.real) for hop in range(self.settings.hops)], 1)
        logits: Tensor = self.output(self.dropout(self.episodes(read)[:, -1]))
        return logits
