"""Losses. The joint network's are summed over a batch, so that a label weighs the same in any batch."""

from collections.abc import Sequence

import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from aspectra.runtime import channels
from aspectra.runtime.joint import marked_windows
from aspectra.runtime.tokens import windows
from aspectra.training.batches import TargetBatch, TopicBatch, padded, padded_ids, topic_answers
from aspectra.training.clauses import clause_losses, clause_topic_logits
from aspectra.training.layers import masked_mean, positions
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


def sentence_losses(output: Tensor, wanted: TargetBatch) -> Tensor:
    """Everything but topics, for the network's `output` [batch, tokens, channels]."""
    whole = masked_mean(output, wanted.real)
    link_weights = wanted.link_weight[..., None] * wanted.real[:, None]
    return (
        0.7 * soft_cross_entropy(output[..., channels.TAGS], wanted.tags)
        + 1.5 * soft_cross_entropy(output[..., channels.POLARITY], wanted.polarity)
        + 0.5 * soft_cross_entropy(output[..., channels.OVERALL], wanted.overall)
        + 0.4 * binary_cross_entropy(channels.link_logits(output), wanted.links, link_weights)
        + 0.7 * soft_cross_entropy(whole[:, channels.SENTENCE], wanted.sentence)
        + 0.7 * soft_cross_entropy(whole[:, channels.REQUEST], wanted.request)
    )


def topic_losses(presence: Tensor, polarity: Tensor, answers: Tensor) -> Tensor:
    """For the logits `presence` [batch, names] and `polarity` [batch, names, 3]; `answers` as in `TopicBatch`."""
    return 0.3 * (
        binary_cross_entropy(presence, answers[..., 1], answers[..., 0])
        + soft_cross_entropy(polarity, answers[..., 2:])
    )


def name_ids(tokenizer: Tokenizer, names: Sequence[str], device: torch.device) -> tuple[Tensor, Tensor]:
    return padded_ids([next(windows(tokenizer, name)).ids for name in names], device)


def encoded_names(network: JointNetwork, ids: Tensor, real: Tensor) -> Tensor:
    vectors: Tensor = channels.name_vectors(network(ids, real), real)
    return vectors


def batch_loss(network: JointNetwork, wanted: TargetBatch, topics: TopicBatch | None) -> Tensor:
    output = network(wanted.ids, wanted.real)
    if topics:
        vectors = encoded_names(network, topics.ids, topics.real)
    with torch.autocast(output.device.type, enabled=False):
        loss = sentence_losses(output, wanted)
        if topics:
            presence, polarity = channels.topic_logits(output, wanted.real, vectors)
            loss = loss + topic_losses(presence, polarity, topics.answers)
    return loss / wanted.real.sum()


def described_topics(network: JointNetwork, tokenizer: Tokenizer, names: Sequence[str]) -> Tensor:
    """[names, width] for a network with clauses: each name's channels, averaged over its words."""
    ids, real = padded_ids([marked_windows(tokenizer, name, "topic")[0].ids for name in names], network.device)
    words = (positions(real) > 0) & (positions(real) < real.sum(1, keepdim=True) - 1)
    return masked_mean(network(ids, real), words)


def joint_loss(
    network: JointNetwork, tokenizer: Tokenizer, batch: Sequence[Targets], topic_weight: float = 1.0
) -> Tensor:
    device, wanted = network.device, TargetBatch.of(batch, network.device)
    names = sorted({name for targets in batch for name in targets.topics})
    answers = topic_answers(batch, names, device)
    if not network.has_clauses:
        return batch_loss(network, wanted, TopicBatch(*name_ids(tokenizer, names, device), answers) if names else None)
    clauses = (targets.clauses.arrays() for targets in batch if targets.clauses)
    pooling, *about_clauses = (padded(arrays, device) for arrays in zip(*clauses, strict=True))
    output = network(wanted.ids, wanted.real)
    described = described_topics(network, tokenizer, names) if names else None
    with torch.autocast(device.type, enabled=False):
        pooled = pooling @ output
        loss = sentence_losses(output, wanted) + clause_losses(pooled, about_clauses)
        if described is not None:
            loss = loss + topic_weight * topic_losses(*clause_topic_logits(pooled, pooling.any(-1), described), answers)
    return loss / wanted.real.sum()
