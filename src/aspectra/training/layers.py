"""Pooling, attention and recurrence that ignore padding. A mask is [batch, length], 1 where there is something."""

import torch
from torch import Tensor, nn

FAR_BELOW = -1e4


def masked_mean(states: Tensor, mask: Tensor) -> Tensor:
    """[batch, length, size] -> [batch, size]; zero where the mask is empty."""
    return (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True).clamp(min=1)


def masked_max(states: Tensor, mask: Tensor) -> Tensor:
    return (states + FAR_BELOW * (1 - mask[..., None])).max(1).values


def attend(scores: Tensor, states: Tensor, mask: Tensor) -> Tensor:
    """The softmax of scores [batch, length] as weights on states [batch, length, size]."""
    return ((scores + FAR_BELOW * (1 - mask)).softmax(1)[..., None] * states).sum(1)


def positions(mask: Tensor) -> Tensor:
    """0, 1, 2, ... in each row."""
    return torch.ones_like(mask).cumsum(1) - 1


def state_at(states: Tensor, index: Tensor) -> Tensor:
    """states[i, index[i]] for each row i."""
    return (states * (positions(states[..., 0].float()) == index[:, None])[..., None]).sum(1)


def last_state(states: Tensor, mask: Tensor) -> Tensor:
    return state_at(states, mask.sum(1) - 1)


def reordered(states: Tensor, order: Tensor) -> Tensor:
    """states[i, order[i, t]] at [i, t]."""
    return states.gather(1, order.long()[..., None].expand(-1, -1, states.shape[2]))


def reversed_words(states: Tensor, mask: Tensor) -> Tensor:
    """Each row back to front, with its padding still at the end."""
    place = positions(mask)
    return reordered(states, torch.where(mask > 0, mask.sum(1, keepdim=True) - 1 - place, place))


def beside_each(states: Tensor, vector: Tensor) -> Tensor:
    """[x_t ; v] for states [batch, length, a] and vector [batch, b]."""
    return torch.cat([states, vector[:, None].expand(-1, states.shape[1], -1)], -1)


class Recurrent(nn.Module):
    """One left-to-right layer: [batch, length, inputs] -> [batch, length, size]."""

    def __init__(self, cell: type[nn.GRU | nn.LSTM], inputs: int, size: int) -> None:
        super().__init__()
        self.layer = cell(inputs, size, batch_first=True)

    def forward(self, words: Tensor) -> Tensor:
        states: Tensor = self.layer(words)[0]
        return states.float()


class Bidirectional(nn.Module):
    """The forward and the backward states. Packing the batch instead would be several times slower on a CPU."""

    def __init__(self, cell: type[nn.GRU | nn.LSTM], inputs: int, size: int) -> None:
        super().__init__()
        self.onward, self.backward = Recurrent(cell, inputs, size), Recurrent(cell, inputs, size)

    def forward(self, words: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        return self.onward(words), reversed_words(self.backward(reversed_words(words, mask)), mask)
