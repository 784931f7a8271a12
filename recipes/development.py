"""Polarity accuracy on the held-out gold sentences, for networks that are still in torch."""

from collections import defaultdict
from collections.abc import Callable
from random import Random
from statistics import fmean

import torch
from tokenizers import Tokenizer
from torch import Tensor

from aspectra.results import SENTIMENTS
from aspectra.runtime import channels
from aspectra.runtime.tokens import tokens_within
from aspectra.training.batches import batches_by_length, padded_ids
from aspectra.training.loop import choose_device, fast_arithmetic
from recipes.gold import Gold
from recipes.teacher import teacher_tokens


@torch.no_grad()
def polarity_accuracy(
    read: Callable[[Tensor, Tensor], Tensor], tokenizer: Tokenizer, gold: list[Gold]
) -> dict[str, float]:
    """By source, and for "all". `read` takes ids and their mask to channels."""
    device = choose_device()
    held_out = [(g, *teacher_tokens(g.text, tokenizer)) for g in gold if g.aspects and not g.for_training]
    right = defaultdict(list)
    for batch in batches_by_length(held_out, lambda entry: len(entry[1]), 4096, Random(0)):
        with fast_arithmetic(device):
            output = read(*padded_ids([ids for _, ids, _ in batch], device))[..., channels.POLARITY].cpu().numpy()
        for (sentence, _, offsets), logits in zip(batch, output, strict=True):
            for span, label in sentence.aspects.items():
                if label.sentiment:
                    found = SENTIMENTS[logits[tokens_within(offsets, *span)].sum(0).argmax()]
                    for group in (sentence.source, "all"):
                        right[group].append(found == label.sentiment)
    return {source: round(100 * fmean(answers), 1) for source, answers in sorted(right.items())}
