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
        output: Tensor = self.output(self.features(ids, real))
        return output.float()

    def features(self, ids: Tensor, real: Tensor) -> Tensor:
        """What the last layer reads: [batch, tokens, the encoder's width]"""
        states: Tensor = self.encoder(ids, real)
        return states + functional.gelu(self.hidden(states))
