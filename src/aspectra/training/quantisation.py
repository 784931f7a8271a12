"""From float weights and activations to int8 grids."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from tokenizers import Tokenizer

from aspectra.runtime.channels import MARKERS
from aspectra.runtime.joint import marked_windows
from aspectra.training.network import JointNetwork

# Products of 8-bit weights overflow on AVX2 processors without VNNI, so matrices get 7 bits. Embeddings are only
# looked up, and can have all 8.
MATRIX_LEVELS, EMBEDDING_LEVELS = 63, 127
# The linear layers whose input can do with one scale for all tokens. Key and value share the query's.
FIXED_INPUTS = ("query", "mix", "expand")
USUAL_CHANNELS = 98  # per cent; a few of the expanding layer's inputs are ten times as large as the rest

Ranges = Mapping[str, NDArray[np.float32]]  # a linear layer's name -> its least and greatest inputs [2, width]


class FixedGrid(NamedTuple):
    scale: float
    zero: int
    damping: NDArray[np.float32] | None  # divides each channel first, and so multiplies its weights


def quantised(weights: NDArray[Any], levels: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Integers and one scale for each row. The scale has few enough digits that quantising twice changes nothing."""
    mantissa, exponent = np.frexp(np.maximum(np.abs(weights).max(1), 1e-12) / levels)
    scale = np.ldexp(np.round(mantissa * 4096) / 4096, exponent).astype(np.float32)
    return np.round(weights / scale[:, None]).astype(np.int8), scale


def fixed_grid(linear: str, extremes: NDArray[np.float32]) -> FixedGrid:
    damping = None
    if linear.endswith(".expand"):
        largest = np.abs(extremes).max(0)
        damping = np.maximum(largest / np.percentile(largest, USUAL_CHANNELS, method="lower"), 1)
        extremes = extremes / damping
    least, greatest = float(extremes.min(initial=0)), float(extremes.max(initial=0))
    scale = (greatest - least) / 255
    return FixedGrid(scale, round(-least / scale), damping)


@torch.no_grad()
def input_ranges(network: JointNetwork, tokenizer: Tokenizer, texts: Sequence[str]) -> Ranges:
    """`texts` are several hundred sentences, of every kind and language that the model will meet."""
    ranges: dict[str, NDArray[np.float32]] = {}

    def widen(name: str, _: torch.nn.Module, inputs: tuple[torch.Tensor]) -> None:
        seen = np.vstack([inputs[0][0].cpu().numpy(), *ranges.get(name, ())])
        ranges[name] = np.stack([seen.min(0), seen.max(0)])

    linears = [(name, module) for name, module in network.named_modules() if name.rpartition(".")[2] in FIXED_INPUTS]
    hooks = [module.register_forward_pre_hook(partial(widen, name)) for name, module in linears]
    for ids in _of_every_length(tokenizer, texts):
        batch = torch.tensor([ids], device=network.device)
        network.eval().encoder(batch, batch >= 0)
    for hook in hooks:
        hook.remove()
    return ranges


def _of_every_length(tokenizer: Tokenizer, texts: Sequence[str]) -> Iterator[list[int]]:
    """Each sentence, a phrase from one in three, and some that run on."""
    for index, (text, marker) in enumerate(zip(texts, cycle(["", "", "", *MARKERS]), strict=False)):
        yield (ids := marked_windows(tokenizer, text, marker)[0].ids)
        if index % 3 == 0:
            yield [ids[0], *ids[1:-1][: 1 + index % 4], ids[-1]]
        if index % 50 == 0:
            yield marked_windows(tokenizer, " ".join(texts[index : index + 8]))[0].ids


@torch.no_grad()
def dither(network: JointNetwork) -> None:
    """Make the next quantisation round up or down at random, in proportion.

    Weights that came from an int8 folder lie exactly on its grid, and a short training moves most by less than half a
    step. Rounding to the nearest would undo it.
    """
    for module in network.modules():
        if isinstance(module, torch.nn.Linear):
            weight = module.weight
            largest = weight.abs().amax(1, keepdim=True)
            shaken = weight + (torch.rand_like(weight) - 0.5) * largest / MATRIX_LEVELS
            weight.copy_(torch.where(weight.abs() == largest, weight, shaken.clamp(-largest, largest)))
