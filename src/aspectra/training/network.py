"""The joint network: one encoder pass gives every token its channels (see `runtime.channels`)."""

from torch import Tensor, nn
from torch.nn import functional

from aspectra.runtime import channels
from aspectra.training.encoder import Encoder, ForeignEncoder


class JointNetwork(nn.Module):
    def __init__(self, encoder: Encoder | ForeignEncoder, width: int = channels.WIDTH) -> None:
        super().__init__()
        self.encoder = encoder
        size = encoder.width
        self.hidden = nn.Linear(size, size)
        self.output = nn.Linear(size, width)

    def forward(self, ids: Tensor, real: Tensor) -> Tensor:
        """ids [batch, tokens], real [batch, tokens] (false at padding) -> [batch, tokens, width]"""
        return self.read(self.encoder(ids, real))

    def read(self, states: Tensor) -> Tensor:
        """The encoder's states -> [batch, tokens, width]"""
        output: Tensor = self.output(self.features(states))
        return output.float()

    def features(self, states: Tensor) -> Tensor:
        """The encoder's states -> what the last layer reads, of the same shape"""
        return states + functional.gelu(self.hidden(states))
