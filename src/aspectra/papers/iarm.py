"""IARM (Majumder et al. 2018): the target queries a memory of all the sentence's aspects, several times."""

import torch
from torch import Tensor, nn

from aspectra.papers.base import CLASSES, PaperNetwork, Settings, aspect_vector
from aspectra.runtime.word_vectors import Inputs
from aspectra.training.layers import Recurrent, attend, beside_each


class Iarm(PaperNetwork):
    def __init__(self, inputs: int, settings: Settings) -> None:
        super().__init__(inputs, settings)
        size = settings.size
        self.sentence = Recurrent(nn.GRU, 2 * inputs, size)
        self.score = nn.Linear(size, 1)
        self.in_order, self.remember = (Recurrent(nn.GRU, size, size) for _ in range(2))
        self.sharpness = nn.Linear(1, 1)
        self.output_dropout = nn.Dropout(0.1)
        self.output = nn.Linear(size, CLASSES)

    def encode(self, states: Tensor, real: Tensor) -> Tensor:
        return attend(self.score(states)[..., 0], states, real)

    def forward(self, batch: Inputs) -> Tensor:
        words = beside_each(batch.words, aspect_vector(batch))
        query = self.encode(self.sentence(words), batch.real)  # [aspects, size]; the query has no dropout
        noisy = (
            self.encode(self.output_dropout(self.sentence(self.dropout(words))), batch.real) if self.training else query
        )
        memory = self.output_dropout(self.in_order(torch.relu(noisy)[batch.peers]))  # [aspects, most, size]
        for _ in range(self.settings.hops):
            scores = self.sharpness((memory * query[:, None]).sum(-1, keepdim=True))[..., 0]
            memory = self.output_dropout(self.remember(memory))
            query = torch.relu(query + attend(scores, memory, batch.peer_real))
        logits: Tensor = self.output(query)
        return logits
