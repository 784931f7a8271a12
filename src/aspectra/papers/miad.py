"""MIAD (Liang et al.) and its ablations: neighbouring aspects flow into the target through gates, in no order."""

import torch
from torch import Tensor, nn

from aspectra.papers.base import CLASSES, PaperNetwork, Settings, aspect_vector, is_self
from aspectra.runtime.word_vectors import Inputs
from aspectra.training.layers import FAR_BELOW, Bidirectional, Recurrent, beside_each, masked_max, masked_mean
from aspectra.training.losses import focal_loss

SLOTS = 13  # IARM pads every sentence to this many aspects


class Miad(PaperNetwork):
    def __init__(self, inputs: int, settings: Settings) -> None:
        super().__init__(inputs, settings)
        size = 2 * settings.size
        self.encoder = Bidirectional(nn.GRU, 2 * inputs, settings.size)
        if settings.neighbours == "gates":
            self.gate_by_aspect = nn.Linear(inputs, size, bias=False)
            self.gate_by_sentence = nn.Linear(size, size, bias=False)
        if settings.neighbours == "temporal":
            self.in_order = Recurrent(nn.GRU, size, size)
        self.output = nn.Linear(size, CLASSES)

    def sentence_vectors(self, batch: Inputs) -> Tensor:
        """C of eq. 1-4: [aspects, 2 * size]"""
        if self.settings.drop_aspect:
            words = self.dropout(beside_each(batch.words, aspect_vector(batch)))
        else:
            words = beside_each(self.dropout(batch.words), aspect_vector(batch))
        return masked_max(torch.cat(self.encoder(words, batch.real), -1), batch.real)

    def with_neighbours(self, sentences: Tensor, batch: Inputs) -> Tensor:
        """C^f: [aspects, 2 * size]"""
        if self.settings.neighbours == "none":
            return sentences
        peers = sentences[batch.peers]  # [aspects, most, 2 * size]
        if self.settings.neighbours == "temporal":
            return masked_mean(self.in_order(peers), is_self(batch))
        fused: Tensor = sentences + (self.gates(sentences, batch) * peers).sum(1)  # eq. 7
        return fused

    def neighbours(self, batch: Inputs) -> Tensor:
        """[aspects, most]: 1 at the peers that eq. 5-7 and 9 run over."""
        mask: Tensor = batch.peer_real if self.settings.gate_target else batch.peer_real - is_self(batch)
        return mask

    def gates(self, sentences: Tensor, batch: Inputs) -> Tensor:
        """Eq. 5 and 6: [aspects, most, 2 * size]"""
        gated, over = self.neighbours(batch)[..., None], self.settings.gate_softmax
        by_aspect = self.gate_by_aspect(aspect_vector(batch))[:, None].float()
        gates = torch.sigmoid(by_aspect + self.gate_by_sentence(sentences)[batch.peers])
        if over == "aspects":
            gates = (gates + FAR_BELOW * (1 - gated)).softmax(1)
        elif over == "features":
            gates = gates.softmax(2)
        elif over == "slots":  # an empty slot holds a zero vector, which takes its share and adds nothing
            empty = (SLOTS - gated.sum(1, keepdim=True)).clamp(min=0) * by_aspect.sigmoid().exp()
            gates = gates.exp() / ((gates.exp() * gated).sum(1, keepdim=True) + empty)
        return gates * gated

    def classify(self, vectors: Tensor) -> Tensor:
        logits: Tensor = self.output(self.dropout(vectors))
        return logits

    def forward(self, batch: Inputs) -> Tensor:
        return self.classify(self.with_neighbours(self.sentence_vectors(batch), batch))

    def loss(self, batch: Inputs, labels: Tensor) -> Tensor:
        gamma, sentences = self.settings.gamma, self.sentence_vectors(batch)
        target = focal_loss(self.classify(self.with_neighbours(sentences, batch)), labels, gamma)  # eq. 8
        alone = focal_loss(self.classify(sentences), labels, gamma)
        neighbours = masked_mean(alone[batch.peers][..., None], self.neighbours(batch))[:, 0]  # eq. 9
        return (target + self.settings.neighbour_weight * neighbours).mean()  # eq. 10
