"""A teacher's channels as soft targets for a student, whose tokens may differ."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from aspectra.labelled.example import Span
from aspectra.runtime import channels
from aspectra.runtime.channels import BEGIN, INSIDE
from aspectra.training.batches import TargetBatch
from aspectra.training.layers import masked_mean, reordered

CONTINUATION_WEIGHT = 0.4  # so that a long term does not outweigh a short one
BACKGROUND_WEIGHT = 0.04  # polarity outside terms still matters: a user may ask about any span


def aligned(teacher: Sequence[Span], student: Sequence[Span]) -> list[int]:
    """For each student token, the teacher token that holds its first character. Special tokens match each other."""
    ends = [end for _, end in teacher[1:-1]]
    inner = np.searchsorted(ends, [start for start, _ in student[1:-1]], side="right") + 1
    return [0, *np.minimum(inner, len(ends)).tolist(), len(teacher) - 1]


def soft_targets(output: Tensor, output_real: Tensor, ids: Tensor, real: Tensor, sources: Tensor) -> TargetBatch:
    """`output` is the teacher's [batch, tokens, channels]; student token i learns from teacher token sources[:, i]."""
    rows = reordered(output[..., : channels.OVERALL.stop], sources)
    tags = rows[..., channels.TAGS].softmax(-1) * real[..., None]
    # Where the student cuts one teacher token in two, only the first piece can begin a term.
    moved = tags[:, 1:, BEGIN] * (sources.diff() == 0)
    tags[:, 1:, INSIDE] += moved
    tags[:, 1:, BEGIN] -= moved
    weight = tags[..., BEGIN] + CONTINUATION_WEIGHT * tags[..., INSIDE]
    links = reordered(reordered(channels.link_logits(output), sources).mT, sources).mT
    whole = masked_mean(output[..., : channels.REQUEST.stop], output_real)
    return TargetBatch(
        ids,
        real,
        tags,
        rows[..., channels.POLARITY].softmax(-1) * (weight + BACKGROUND_WEIGHT * real)[..., None],
        rows[..., channels.OVERALL].softmax(-1) * weight[..., None],
        torch.sigmoid(links),
        weight,
        whole[:, channels.SENTENCE].softmax(-1),
        whole[:, channels.REQUEST].softmax(-1),
    )
