"""The joint network: one encoder pass gives every token its channels (see `runtime.channels`)."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from aspectra.results import VECTOR_SIZE
from aspectra.runtime import channels
from aspectra.training.encoder import Encoder, ForeignEncoder


class JointNetwork(nn.Module):
    def __init__(self, encoder: Encoder | ForeignEncoder, width: int = channels.WIDTH) -> None:
        super().__init__()
        self.encoder = encoder
        size = encoder.width
        self.hidden = nn.Linear(size, size)
        self.output = nn.Linear(size, width)
        self.lexicon: nn.Embedding | None = None

    @property
    def device(self) -> torch.device:
        return self.output.weight.device

    @property
    def has_clauses(self) -> bool:
        return self.output.out_features == channels.CLAUSE_WIDTH

    def add_clauses(self) -> None:
        """Widen the output to the clause channels."""
        narrow, self.output = self.output, nn.Linear(self.encoder.width, channels.CLAUSE_WIDTH)
        kept = slice(channels.MEANING.start)
        self.output.weight.data[kept], self.output.bias.data[kept] = narrow.weight[kept], narrow.bias[kept]

    def add_lexicon(self) -> None:
        """Give each token a meaning of its own. That costs no time, but a third as much space as the embeddings."""
        self.lexicon = nn.Embedding(len(self.get_parameter("encoder.words.weight")), VECTOR_SIZE)

    def forward(self, ids: Tensor, real: Tensor) -> Tensor:
        """ids [batch, tokens], real [batch, tokens] (false at padding) -> [batch, tokens, width]"""
        output = self.read(self.encoder(ids, real))
        if self.lexicon is None:
            return output
        return output + functional.pad(self.lexicon(ids), channels.AROUND_MEANING)

    def read(self, states: Tensor) -> Tensor:
        """The encoder's states -> [batch, tokens, width]"""
        output: Tensor = self.output(self.features(states))
        return output.float()

    def features(self, states: Tensor) -> Tensor:
        """The encoder's states -> what the last layer reads, of the same shape"""
        return states + functional.gelu(self.hidden(states))
