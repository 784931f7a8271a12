"""What the papers' networks share: their settings, and what they read off an aspect's position."""

from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor, nn

from aspectra.runtime.word_vectors import Inputs
from aspectra.training.layers import masked_mean, positions
from aspectra.training.losses import focal_loss

CLASSES = 3


@dataclass(frozen=True)
class Settings:
    """docs/papers.md says which of these come from a paper and which are ours."""

    size: int = 300
    dropout: float = 0.5
    optimizer: Literal["adam", "rmsprop"] = "adam"
    rate: float = 1e-3
    decay: float = 0.0  # L2
    batch: int = 32  # aspects
    epochs: int = 15
    patience: int = 5
    averaging: float = 1.0  # the weights kept are a moving average over about this many epochs; 0 for none
    full_averaging: bool = False  # that average forgets the random start at once, and covers tuned vectors
    tune_vectors: bool = False
    gamma: float = 0.0  # of the focal loss
    # MIAD
    neighbours: Literal["none", "gates", "temporal"] = "none"
    gate_softmax: Literal["aspects", "slots", "features", "none"] = "aspects"  # what eq. 6 normalises over
    gate_target: bool = False  # whether the target counts among the neighbours, in eq. 5-7 and 9
    drop_aspect: bool = False  # whether dropout also falls on the aspect's vector
    neighbour_weight: float = 0.0  # lambda
    # SA-LSTM
    domain: bool = False
    position: bool = False
    encoder: Literal["lstm", "cnn", "fnn"] = "lstm"
    heads: int = 16
    pooling: Literal["mean", "aspect"] = "mean"  # over the sentence, or over the aspect's words
    # RAM and IARM
    hops: int = 3
    # PRET+MULT
    document_weight: float = 0.0
    document_epochs: int = 0


class PaperNetwork(nn.Module):
    """`forward` takes `Inputs` and gives logits [aspects, 3]."""

    def __init__(self, inputs: int, settings: Settings) -> None:
        super().__init__()
        self.settings = settings
        self.dropout = nn.Dropout(settings.dropout)

    def loss(self, batch: Inputs, labels: Tensor) -> Tensor:
        return focal_loss(self(batch), labels, self.settings.gamma).mean()


def aspect_vector(batch: Inputs) -> Tensor:
    """The mean of the aspect's word vectors."""
    return masked_mean(batch.words, batch.aspect)


def aspect_edges(batch: Inputs) -> tuple[Tensor, Tensor]:
    """The index of the aspect's first and last word. An implicit target stands for the whole sentence."""
    marked = aspect_or_sentence(batch)
    first = (marked.cumsum(1) == 0).float().sum(1)
    return first, first + marked.sum(1) - 1


def aspect_or_sentence(batch: Inputs) -> Tensor:
    return torch.where(batch.aspect.sum(1, keepdim=True) > 0, batch.aspect, batch.real)


def aspect_offsets(batch: Inputs) -> Tensor:
    """[aspects, length]: negative before the aspect, 0 within it, positive after it."""
    first, last = aspect_edges(batch)
    place = positions(batch.real)
    offsets: Tensor = ((place - first[:, None]).clamp(max=0) + (place - last[:, None]).clamp(min=0)) * batch.real
    return offsets


def aspect_words(batch: Inputs) -> tuple[Tensor, Tensor]:
    """The aspect's word vectors moved to the front of each row, and their mask (one zero word if it is implicit)."""
    first, _ = aspect_edges(batch)
    place, count = positions(batch.real), batch.aspect.sum(1, keepdim=True)
    source = ((place + first[:, None]) * (place < count)).long()
    words = batch.words.gather(1, source[..., None].expand_as(batch.words)) * (place < count)[..., None]
    return words, (place < count.clamp(min=1)).float()


def is_self(batch: Inputs) -> Tensor:
    """[aspects, most]: 1 where a row finds itself among its peers."""
    rows = positions(batch.real[:, :1].T).T
    own: Tensor = (batch.peers == rows) * batch.peer_real
    return own
