"""A teacher: a large joint network with extra channels for opinion targets, MAMS's polarity and the labelled themes."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer
from torch import Tensor

from aspectra.labelled.example import Span
from aspectra.results import SENTIMENTS
from aspectra.runtime import channels
from aspectra.scratch import replacing
from aspectra.training import losses
from aspectra.training.batches import TargetBatch, batches_by_length, padded, topic_answers
from aspectra.training.checkpoint import Checkpoint
from aspectra.training.layers import masked_mean
from aspectra.training.loop import Schedule, choose_device, fit
from aspectra.training.network import JointNetwork
from aspectra.training.pretrained import load_pretrained
from aspectra.training.targets import Floats, Targets, one_hot, term_tags
from recipes.gold import Gold
from recipes.plan import Plan
from recipes.themes import THEMES
from recipes.variation import Variation

FROZEN_SHARE = 1 / 6  # of the layers
RATE, HEAD_RATE, DROPOUT, BATCH_TOKENS = 3.5e-5, 5e-4, 0.1, 3072
LONGEST = 100  # tokens
VARIED = 0.3  # the share of sentences that are rewritten in each pass

# The teacher matches no topic names, so its own channels take the place of the topic keys.
TARGET_TAGS = slice(channels.TOPIC_KEY.start, channels.TOPIC_KEY.start + 3)
MAMS_SHIFT = slice(TARGET_TAGS.stop, TARGET_TAGS.stop + 3)  # MAMS calls far more terms neutral than other sets do
LIKE_MAMS = MAMS_SHIFT.stop
THEME_LOGITS = slice(LIKE_MAMS + 1, LIKE_MAMS + 1 + 4 * len(THEMES))
WIDTH = THEME_LOGITS.stop

# Sentences drawn from each source for one pass; a small set is repeated.
DRAWS = {
    "restaurants14": 5000,
    "laptops14": 6000,
    "mams": 5000,
    "restaurants16": 900,
    "laptops16": 900,
    "acos_laptops": 2400,
    "memd_restaurants": 2400,
    "memd_clothing": 1500,
    "memd_lets": 900,
    "oats_hotels": 3500,
    "oats_groceries": 2400,
    "dmaste": 9000,
    "televisions": 1400,
    "suggestions": 5000,
    "requests": 300,
    "one star": 300,
    "five stars": 300,
}


@dataclass
class TeacherTargets:
    shared: Targets
    target_tags: Floats
    mams: bool


def theme_logits(output: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
    """Presence [batch, themes] and polarity [batch, themes, 3], from the tokens that speak most for each theme."""
    logits = output[..., THEME_LOGITS].unflatten(-1, (len(THEMES), 4))
    attention = logits[..., 0].masked_fill(~real[..., None], -1e9).softmax(1)
    pooled = (attention[..., None] * logits).sum(1)
    # Most themes are absent from most sentences, and a theme's polarity is mostly that of the words about it.
    return pooled[..., 0] - 3, pooled[..., 1:] + attention.mT @ output[..., channels.POLARITY]


def with_polarity_of(output: Tensor, mams: Tensor) -> Tensor:
    """The channels with MAMS's polarity, as far as `mams` [batch] says."""
    output = output.clone()
    output[..., channels.POLARITY] += mams[:, None, None] * output[..., MAMS_SHIFT]
    return output


def like_mams(output: Tensor, real: Tensor) -> Tensor:
    """A logit for each sentence."""
    return masked_mean(output[..., LIKE_MAMS, None], real)[:, 0] - 2


def trained_teacher(plan: Plan, gold: list[Gold], seed: int) -> tuple[JointNetwork, Tokenizer]:
    torch.manual_seed(seed)
    encoder, tokenizer = load_pretrained(plan.teacher)
    network = JointNetwork(encoder, WIDTH).to(choose_device())
    if (weights := plan.work / f"teacher-{seed}.safetensors").exists():
        network.load_state_dict(load_file(weights))
    else:
        state = weights.with_suffix(".checkpoint")
        _train(network, tokenizer, [g for g in gold if g.for_training], Schedule(plan.passes, seed), state)
        with replacing(weights) as scratch:
            save_file(network.state_dict(), scratch)
        state.unlink(missing_ok=True)
    return network.eval(), tokenizer


def _train(network: JointNetwork, tokenizer: Tokenizer, gold: list[Gold], schedule: Schedule, state: Path) -> None:
    encoder, device = network.encoder, choose_device()
    for module in (encoder.words, encoder.positions, encoder.norm):
        module.requires_grad_(False)
    for index, layer in enumerate(encoder.layers):
        layer.requires_grad_(index >= FROZEN_SHARE * len(encoder.layers)).dropout.p = DROPOUT
    variation = Variation(gold)
    by_source: dict[str, list[Gold]] = defaultdict(list)
    for sentence in gold:
        by_source[sentence.source].append(sentence)

    def batches(random: Random) -> list[list[TeacherTargets]]:
        drawn = []
        for source, count in DRAWS.items():
            whole, rest = divmod(count, len(by_source[source]))
            drawn += by_source[source] * whole + random.sample(by_source[source], rest)
        varied = (variation.labelled(sentence, random) if random.random() < VARIED else sentence for sentence in drawn)
        short = [t for sentence in varied if len((t := gold_targets(sentence, tokenizer)).shared.ids) <= LONGEST]
        return batches_by_length(short, lambda target: len(target.shared.ids), BATCH_TOKENS, random)

    def loss(batch: list[TeacherTargets]) -> Tensor:
        shared = [targets.shared for targets in batch]
        wanted, themes = TargetBatch.of(shared, device), topic_answers(shared, THEMES, device)
        target_tags = padded([targets.target_tags for targets in batch], device)
        mams = torch.tensor([float(targets.mams) for targets in batch], device=device)
        output = network(wanted.ids, wanted.real)
        with torch.autocast(device.type, enabled=False):
            total = (
                losses.sentence_losses(with_polarity_of(output, mams), wanted)
                + 0.5 * losses.soft_cross_entropy(output[..., TARGET_TAGS], target_tags)
                + 0.2 * losses.binary_cross_entropy(like_mams(output, wanted.real), mams, torch.ones_like(mams))
                + losses.topic_losses(*theme_logits(output, wanted.real), themes)
            )
        return total / wanted.real.sum()

    groups = [
        {"params": [weight for weight in encoder.parameters() if weight.requires_grad], "lr": RATE},
        {"params": [*network.hidden.parameters(), *network.output.parameters()], "lr": HEAD_RATE},
    ]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), eps=1e-6, fused=True)
    fit(network, optimizer, batches, loss, schedule, checkpoint=Checkpoint(state, str(schedule), each_epoch=False))


def gold_targets(gold: Gold, tokenizer: Tokenizer) -> TeacherTargets:
    ids, offsets = teacher_tokens(gold.text, tokenizer)
    targets = Targets.unknown(ids)
    unknown_tags = np.zeros_like(targets.tags)
    targets.tags = unknown_tags if gold.terms is None else term_tags(offsets, gold.terms)
    targets.label_aspects(offsets, gold.aspects.values())
    targets.label_sentence(gold.sentiment, gold.request)
    targets.topics = {
        theme: (float(present), one_hot(sentiment, SENTIMENTS)) for theme, (present, sentiment) in gold.themes.items()
    }
    target_tags = unknown_tags if gold.targets is None else term_tags(offsets, gold.targets)
    return TeacherTargets(targets, target_tags, gold.source == "mams")


def teacher_tokens(text: str, tokenizer: Tokenizer) -> tuple[list[int], Sequence[Span]]:
    """The teacher reads a space before each sentence, so that its first word is spelt like any other."""
    encoding = tokenizer.encode(" " + text)
    return encoding.ids, [(max(start - 1, 0), max(end - 1, 0)) for start, end in encoding.offsets]
