"""The LSTM baseline: the mean of the hidden states, with no knowledge of the aspect."""

from torch import Tensor, nn

from aspectra.papers.base import CLASSES, PaperNetwork, Settings
from aspectra.runtime.word_vectors import Inputs
from aspectra.training.layers import Recurrent, masked_mean


class Lstm(PaperNetwork):
    def __init__(self, inputs: int, settings: Settings) -> None:
        super().__init__(inputs, settings)
        self.encoder = Recurrent(nn.LSTM, inputs, settings.size)
        self.output = nn.Linear(settings.size, CLASSES)

    def forward(self, batch: Inputs) -> Tensor:
        logits: Tensor = self.output(self.dropout(masked_mean(self.encoder(self.dropout(batch.words)), batch.real)))
        return logits
