"""TD-LSTM (Tang et al. 2016): two LSTMs that come from either end of the sentence and read the aspect last."""

import torch
from torch import Tensor, nn

from aspectra.papers.base import CLASSES, PaperNetwork, Settings, aspect_edges
from aspectra.runtime.word_vectors import Inputs
from aspectra.training.layers import Bidirectional, state_at


class TdLstm(PaperNetwork):
    def __init__(self, inputs: int, settings: Settings) -> None:
        super().__init__(inputs, settings)
        self.encoder = Bidirectional(nn.LSTM, inputs, settings.size)
        self.output = nn.Linear(2 * settings.size, CLASSES)

    def forward(self, batch: Inputs) -> Tensor:
        from_left, from_right = self.encoder(self.dropout(batch.words), batch.real)
        first, last = aspect_edges(batch)
        logits: Tensor = self.output(
            self.dropout(torch.cat([state_at(from_left, last), state_at(from_right, first)], -1))
        )
        return logits
