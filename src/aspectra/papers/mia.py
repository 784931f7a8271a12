"""MIA (Hazarika et al. 2018): an LSTM over a sentence's aspects in order of appearance."""

from torch import Tensor, nn

from aspectra.papers.base import CLASSES, PaperNetwork, Settings, aspect_words, is_self
from aspectra.runtime.word_vectors import Inputs
from aspectra.training.layers import Recurrent, attend, beside_each, last_state, masked_mean

ASPECT_SIZE = 100


class Mia(PaperNetwork):
    """The paper's attention has a weight for each position of a fixed length; this one works at any length."""

    def __init__(self, inputs: int, settings: Settings) -> None:
        super().__init__(inputs, settings)
        size = settings.size
        self.aspect = Recurrent(nn.LSTM, inputs, ASPECT_SIZE)
        self.sentence = Recurrent(nn.LSTM, inputs + ASPECT_SIZE, size)
        self.score = nn.Sequential(nn.Linear(size, size, bias=False), nn.Tanh(), nn.Linear(size, 1, bias=False))
        self.in_order = Recurrent(nn.LSTM, size, size)
        self.output = nn.Linear(size, CLASSES)

    def forward(self, batch: Inputs) -> Tensor:
        words, in_aspect = aspect_words(batch)
        aspect = last_state(self.aspect(words), in_aspect)
        states = self.dropout(self.sentence(beside_each(self.dropout(batch.words), aspect)))
        sentences = attend(self.score(states)[..., 0], states, batch.real)  # [aspects, size]
        logits: Tensor = self.output(self.dropout(masked_mean(self.in_order(sentences[batch.peers]), is_self(batch))))
        return logits
