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
        states = self.encoder(ids, real)
        output: Tensor = self.output(states + functional.gelu(self.hidden(states)))
        return output.float()
