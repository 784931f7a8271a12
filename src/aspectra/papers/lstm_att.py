"""LSTM+ATT and PRET+MULT (He et al. 2018): one network, which the second also trains on rated documents."""

import torch
from torch import Tensor, nn

from aspectra.papers.base import CLASSES, PaperNetwork, Settings, aspect_vector
from aspectra.runtime.word_vectors import Inputs
from aspectra.training.layers import Recurrent, attend, last_state, masked_mean


class LstmAtt(PaperNetwork):
    def __init__(self, inputs: int, settings: Settings) -> None:
        super().__init__(inputs, settings)
        self.encoder = Recurrent(nn.LSTM, inputs, settings.size)
        self.match = nn.Parameter(nn.init.xavier_uniform_(torch.empty(inputs, settings.size)))
        self.match_bias = nn.Parameter(torch.zeros(1))
        self.output = nn.Linear(settings.size, CLASSES)
        if settings.document_weight:
            self.document_output = nn.Linear(settings.size, CLASSES)

    def forward(self, batch: Inputs) -> Tensor:
        states = self.encoder(self.dropout(batch.words))  # [aspects, length, size]
        scores = torch.tanh((states * (aspect_vector(batch) @ self.match)[:, None]).sum(-1) + self.match_bias)
        logits: Tensor = self.output(self.dropout(attend(scores, states, batch.real)))
        return logits

    def document_logits(self, words: Tensor, real: Tensor, pretraining: bool) -> Tensor:
        """PRET reads a document's last state, and MULT the mean of its states."""
        pool = last_state if pretraining else masked_mean
        logits: Tensor = self.document_output(self.dropout(pool(self.encoder(self.dropout(words)), real)))
        return logits
