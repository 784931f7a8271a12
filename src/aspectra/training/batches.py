"""Grouping sentences into padded batches."""

from collections.abc import Callable, Sequence
from random import Random
from typing import Any, NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor

from aspectra.training.targets import Targets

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


class TargetBatch(NamedTuple):
    """`Targets` without topics, for a padded batch."""

    ids: Tensor
    real: Tensor
    tags: Tensor
    polarity: Tensor
    overall: Tensor
    links: Tensor
    link_weight: Tensor
    sentence: Tensor
    request: Tensor

    @classmethod
    def of(cls, batch: Sequence[Targets], device: torch.device) -> "TargetBatch":
        fields = (padded([getattr(targets, name) for targets in batch], device) for name in cls._fields[2:])
        return cls(*padded_ids([targets.ids for targets in batch], device), *fields)

    def rows(self) -> list[Targets]:
        return [
            Targets(ids[:n].tolist(), tags[:n], polarity[:n], overall[:n], links[:n, :n], weight[:n], *whole)
            for ids, real, tags, polarity, overall, links, weight, *whole in zip(
                *(field.cpu().numpy() for field in self), strict=True
            )
            if (n := real.sum())
        ]


class TopicBatch(NamedTuple):
    """The names that a batch is asked about."""

    ids: Tensor  # [names, tokens]
    real: Tensor
    answers: Tensor  # [batch, names, 5]: the weight of the presence label, presence, polarity


def topic_answers(batch: Sequence[Targets], names: Sequence[str], device: torch.device) -> Tensor:
    column = {name: index for index, name in enumerate(names)}
    answers = np.zeros((len(batch), len(names), 5), np.float32)
    for row, targets in zip(answers, batch, strict=True):
        for name, (chance, sentiment) in targets.topics.items():
            row[column[name], :2] = 1, chance
            row[column[name], 2:] = sentiment
    return torch.from_numpy(answers).to(device)
