"""The teacher: a large joint network with extra channels for opinion targets and for the labelled themes."""

from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

import numpy as np
import torch
from tokenizers import Tokenizer

from aspectra.labelled.example import Span, is_held_out
from aspectra.results import SENTIMENTS
from aspectra.runtime import channels
from aspectra.training import losses
from aspectra.training.batches import batches_by_length, padded, padded_ids
from aspectra.training.checkpoint import Checkpoint
from aspectra.training.loop import Schedule, choose_device, fit
from aspectra.training.network import JointNetwork
from aspectra.training.pretrained import load_pretrained
from aspectra.training.targets import Floats, Targets, one_hot, term_tags
from recipes.gold import DEVELOPMENT_SHARE, Gold
from recipes.themes import THEMES

ENCODER = "FacebookAI/roberta-large"
FROZEN_LAYERS = 8
LONGEST = 80  # tokens

# The teacher matches no topic names, so its own channels take the place of the topic keys.
TARGET_TAGS = slice(channels.TOPIC_KEY.start, channels.TOPIC_KEY.start + 3)
THEME_LOGITS = slice(TARGET_TAGS.stop, TARGET_TAGS.stop + 4 * len(THEMES))
WIDTH = THEME_LOGITS.stop

# Sentences drawn from each set for one pass; a small set is repeated.
DRAWS = {
    "restaurants14": 6000,
    "laptops14": 7500,
    "mams": 4200,
    "restaurants16": 900,
    "laptops16": 900,
    "acos_laptops": 2000,
    "memd_restaurants": 1800,
    "memd_clothing": 1500,
    "memd_lets": 700,
    "oats_hotels": 3000,
    "oats_groceries": 1800,
    "dmaste": 9000,
    "televisions": 1000,
    "suggestions": 3200,
    "requests": 300,
}
JOINED = 900
JOINTS = [", but ", ", but ", " but ", " and ", ", ", "; ", ", though ", ", while "]


@dataclass
class TeacherTargets:
    shared: Targets
    target_tags: Floats


def new_teacher() -> tuple[JointNetwork, Tokenizer]:
    encoder, tokenizer = load_pretrained(ENCODER)
    for module in (encoder.words, encoder.positions, encoder.norm, *encoder.layers[:FROZEN_LAYERS]):
        module.requires_grad_(False)
    return JointNetwork(encoder, WIDTH), tokenizer


def theme_logits(output: torch.Tensor, real: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Presence [batch, themes] and polarity [batch, themes, 3], from the tokens that speak most for each theme."""
    logits = output[..., THEME_LOGITS].unflatten(-1, (len(THEMES), 4))
    attention = logits[..., 0].masked_fill(~real[..., None], -1e9).softmax(1)
    pooled = (attention[..., None] * logits).sum(1)
    # Most themes are absent from most sentences, and a theme's polarity is mostly that of the words about it.
    return pooled[..., 0] - 3, pooled[..., 1:] + attention.mT @ output[..., channels.POLARITY]


def train_teacher(gold: list[Gold], checkpoint: Path, passes: int) -> tuple[JointNetwork, Tokenizer]:
    torch.manual_seed(0)
    network, tokenizer = new_teacher()
    device = choose_device()
    network.to(device)
    by_source: dict[str, list[Gold]] = defaultdict(list)
    for sentence in gold:
        if not is_held_out(sentence.text, DEVELOPMENT_SHARE):
            by_source[sentence.source].append(sentence)

    def batches(random: Random) -> list[list[TeacherTargets]]:
        drawn = []
        for source, count in DRAWS.items():
            whole, rest = divmod(count, len(by_source[source]))
            drawn += by_source[source] * whole + random.sample(by_source[source], rest)
        for source in ("restaurants14", "laptops14"):
            drawn += _contrasts(by_source[source], JOINED // 2, random)
        targets = [_targets(sentence, tokenizer) for sentence in drawn]
        short = [target for target in targets if len(target.shared.ids) <= LONGEST]
        return batches_by_length(short, lambda target: len(target.shared.ids), 640, random)

    def loss(batch: list[TeacherTargets]) -> torch.Tensor:
        shared = [targets.shared for targets in batch]
        ids, real = padded_ids([targets.ids for targets in shared], device)
        output = network(ids, real)
        with torch.autocast(device.type, enabled=False):
            target_tags = padded([targets.target_tags for targets in batch], device)
            total = (
                losses.sentence_losses(output, real, shared)
                + 0.5 * losses.soft_cross_entropy(output[..., TARGET_TAGS], target_tags)
                + losses.topic_losses(*theme_logits(output, real), THEMES, shared)
            )
        return total / real.sum()

    encoder = [weight for weight in network.encoder.parameters() if weight.requires_grad]
    heads = [*network.hidden.parameters(), *network.output.parameters()]
    groups = [{"params": encoder, "lr": 4e-5}, {"params": heads, "lr": 5e-4}]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), eps=1e-6, fused=True)
    fit(network, optimizer, batches, loss, Schedule(passes), checkpoint=Checkpoint(checkpoint, f"teacher/{passes}"))
    return network, tokenizer


def _targets(gold: Gold, tokenizer: Tokenizer) -> TeacherTargets:
    encoding = tokenizer.encode(" " + gold.text)
    offsets = teacher_offsets(encoding.offsets)
    targets = Targets.unknown(encoding.ids)
    unknown_tags = np.zeros_like(targets.tags)
    targets.tags = unknown_tags if gold.terms is None else term_tags(offsets, gold.terms)
    targets.label_aspects(offsets, gold.aspects.values())
    targets.label_sentence(gold.sentiment, gold.request)
    targets.topics = {
        theme: (float(present), one_hot(sentiment, SENTIMENTS)) for theme, (present, sentiment) in gold.themes.items()
    }
    return TeacherTargets(targets, unknown_tags if gold.targets is None else term_tags(offsets, gold.targets))


def teacher_offsets(offsets: list[Span]) -> list[Span]:
    """The teacher reads a space before each sentence, so that its first word is spelt like any other."""
    return [(max(start - 1, 0), max(end - 1, 0)) for start, end in offsets]


def _contrasts(sentences: list[Gold], count: int, random: Random) -> list[Gold]:
    """Pairs of short sentences of opposite polarity joined into one, so that sentiment must be tied to its term."""
    short = [gold for gold in sentences if len(gold.text) < 80]
    positive, negative = (
        [gold for gold in short if {label.sentiment for label in gold.aspects.values()} == {sentiment}]
        for sentiment in ("positive", "negative")
    )
    joined = []
    for _ in range(count):
        first, second = random.sample([random.choice(positive), random.choice(negative)], 2)
        head = first.text.rstrip(".! ") + random.choice(JOINTS)
        shift = len(head)
        moved = [
            replace(label, start=label.start + shift, end=label.end + shift, opinions=None)
            for label in second.aspects.values()
        ]
        text = head + second.text[0].lower() + second.text[1:]
        terms = [*(first.terms or []), *((start + shift, end + shift) for start, end in second.terms or [])]
        joined.append(
            Gold(text, "joined", first.aspects | {label.span: label for label in moved}, terms, None, "mixed")
        )
    return joined
