"""Losses. The joint network's are summed over a batch, so that a label weighs the same in any batch."""

from collections.abc import Sequence

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from aspectra.runtime import channels
from aspectra.runtime.tokens import windows
from aspectra.training.batches import padded, padded_ids
from aspectra.training.layers import masked_mean
from aspectra.training.network import JointNetwork
from aspectra.training.targets import Targets


def soft_cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    return -(targets * logits.log_softmax(-1)).sum()


def binary_cross_entropy(logits: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
    return (binary_cross_entropy_with_logits(logits, targets, reduction="none") * weights).sum()


def focal_loss(logits: Tensor, labels: Tensor, gamma: float) -> Tensor:
    """-(1 - p)^gamma log p for each row; cross-entropy at gamma 0."""
    log_chance = logits.float().log_softmax(-1).gather(-1, labels[:, None])[:, 0]
    return -((1 - log_chance.exp()).clamp(min=1e-12) ** gamma) * log_chance


def sentence_losses(output: Tensor, real: Tensor, batch: Sequence[Targets]) -> Tensor:
    """Everything but topics, for the network's `output` [batch, tokens, channels]."""

    def wanted(name: str) -> Tensor:
        return padded([getattr(targets, name) for targets in batch], output.device)

    whole = masked_mean(output, real)
    link_weights = wanted("link_weight")[..., None] * real[:, None]
    return (
        0.7 * soft_cross_entropy(output[..., channels.TAGS], wanted("tags"))
        + 1.5 * soft_cross_entropy(output[..., channels.POLARITY], wanted("polarity"))
        + 0.5 * soft_cross_entropy(output[..., channels.OVERALL], wanted("overall"))
        + 0.4 * binary_cross_entropy(channels.link_logits(output), wanted("links"), link_weights)
        + 0.7 * soft_cross_entropy(whole[:, channels.SENTENCE], wanted("sentence"))
        + 0.7 * soft_cross_entropy(whole[:, channels.REQUEST], wanted("request"))
    )


def topic_losses(presence: Tensor, polarity: Tensor, names: Sequence[str], batch: Sequence[Targets]) -> Tensor:
    """For the logits `presence` [batch, names] and `polarity` [batch, names, 3]."""
    column = {name: index for index, name in enumerate(names)}
    wanted = np.zeros((len(batch), len(names), 5), np.float32)  # known, presence, polarity
    for row, targets in zip(wanted, batch, strict=True):
        for name, (chance, sentiment) in targets.topics.items():
            row[column[name], :2] = 1, chance
            row[column[name], 2:] = sentiment
    table = torch.from_numpy(wanted).to(presence.device)
    return 0.3 * (
        binary_cross_entropy(presence, table[..., 1], table[..., 0]) + soft_cross_entropy(polarity, table[..., 2:])
    )


def encoded_names(network: JointNetwork, tokenizer: Tokenizer, names: Sequence[str]) -> Tensor:
    ids, real = padded_ids([next(windows(tokenizer, name)).ids for name in names], network.output.weight.device)
    vectors: Tensor = channels.name_vectors(network(ids, real), real)
    return vectors


def joint_loss(network: JointNetwork, tokenizer: Tokenizer, batch: Sequence[Targets]) -> Tensor:
    device = network.output.weight.device
    ids, real = padded_ids([targets.ids for targets in batch], device)
    output = network(ids, real)
    names = sorted({name for targets in batch for name in targets.topics})
    if names:
        vectors = encoded_names(network, tokenizer, names)
    with torch.autocast(device.type, enabled=False):
        loss = sentence_losses(output, real, batch)
        if names:
            loss = loss + topic_losses(*channels.topic_logits(output, real, vectors), names, batch)
    return loss / real.sum()
