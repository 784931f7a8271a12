"""A teacher's channels as soft targets for a student, whose tokens may differ."""

from collections.abc import Sequence

import numpy as np

from aspectra.labelled.example import Span
from aspectra.runtime import channels
from aspectra.runtime.channels import BEGIN, INSIDE
from aspectra.training.targets import Floats, Targets

CONTINUATION_WEIGHT = 0.4  # so that a long term does not outweigh a short one
BACKGROUND_WEIGHT = 0.04  # polarity outside terms still matters: a user may ask about any span


def softmax(logits: Floats) -> Floats:
    weights = np.exp(logits - logits.max(-1, keepdims=True))
    normalised: Floats = weights / weights.sum(-1, keepdims=True)
    return normalised


def sigmoid(logits: Floats) -> Floats:
    chance: Floats = (1 + np.tanh(logits / 2)) / 2
    return chance


def aligned(teacher: Sequence[Span], student: Sequence[Span]) -> list[int]:
    """For each student token, the teacher token that holds its first character. Special tokens match each other."""
    ends = [end for _, end in teacher[1:-1]]
    inner = np.searchsorted(ends, [start for start, _ in student[1:-1]], side="right") + 1
    return [0, *np.minimum(inner, len(ends)).tolist(), len(teacher) - 1]


def soft_targets(output: Floats, ids: Sequence[int], sources: Sequence[int]) -> Targets:
    """`output` is the teacher's [tokens, channels]; student token i learns from teacher token sources[i]."""
    rows = output[list(sources)]
    tags = softmax(rows[:, channels.TAGS])
    # Where the student cuts one teacher token in two, only the first piece can begin a term.
    repeated = np.flatnonzero(np.diff(sources) == 0) + 1
    tags[repeated, INSIDE] += tags[repeated, BEGIN]
    tags[repeated, BEGIN] = 0
    weight: Floats = tags[:, BEGIN] + CONTINUATION_WEIGHT * tags[:, INSIDE]
    whole = output.mean(0)
    return Targets(
        ids,
        tags,
        np.multiply(softmax(rows[:, channels.POLARITY]), weight[:, None] + BACKGROUND_WEIGHT),
        softmax(rows[:, channels.OVERALL]) * weight[:, None],
        sigmoid(channels.link_logits(output[None])[0][np.ix_(sources, sources)]),
        weight,
        softmax(whole[channels.SENTENCE]),
        softmax(whole[channels.REQUEST]),
    )
