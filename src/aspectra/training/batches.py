"""Grouping sentences into padded batches."""

from collections.abc import Callable, Sequence
from random import Random
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor

Item = TypeVar("Item")


def batches_by_length(
    items: Sequence[Item], length: Callable[[Item], int], tokens: int, random: Random
) -> list[list[Item]]:
    """Shuffled batches of about `tokens` tokens, each of similar lengths so that little of it is padding."""
    batches: list[list[Item]] = []
    for item in sorted(random.sample(items, len(items)), key=length):
        if not batches or (len(batches[-1]) + 1) * length(item) > tokens:
            batches.append([])
        batches[-1].append(item)
    random.shuffle(batches)
    return batches


def padded(arrays: Sequence[Any], device: torch.device) -> Tensor:
    """Stack arrays, padding each with zeros along every axis."""
    arrays = [np.asarray(array) for array in arrays]
    stacked = np.zeros((len(arrays), *np.max([array.shape for array in arrays], axis=0)), arrays[0].dtype)
    for row, array in zip(stacked, arrays, strict=True):
        row[tuple(map(slice, array.shape))] = array
    return torch.from_numpy(stacked).to(device)


def padded_ids(sentences: Sequence[Sequence[int]], device: torch.device) -> tuple[Tensor, Tensor]:
    """Token ids [batch, tokens], and a mask that is false at padding."""
    return padded(sentences, device), padded([np.ones(len(ids), bool) for ids in sentences], device)
