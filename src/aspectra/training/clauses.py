"""Targets and losses for the clause channels. As in `targets`, a row of zeros means unknown."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from aspectra.results import VECTOR_SIZE
from aspectra.runtime import channels
from aspectra.runtime.clauses import token_ranges
from aspectra.runtime.tokens import Span
from aspectra.training.layers import FAR_BELOW

Floats = NDArray[np.float32]


@dataclass
class ClauseTargets:
    """One row for each clause. A phrase that is read by itself is one clause."""

    pooling: Floats  # [clauses, tokens], the weights that average a clause's tokens
    kinds: Floats  # [clauses, 4]
    specific: Floats  # [clauses, 2]
    meanings: Floats  # [clauses, VECTOR_SIZE]; a vector's length is its weight
    stance: Floats  # [clauses, 4]
    headline: Floats  # [clauses, 2]

    @classmethod
    def unknown(cls, offsets: Sequence[Span], spans: Sequence[Span]) -> "ClauseTargets":
        """`offsets` are those of a window, special tokens included."""
        pooling = np.zeros((len(spans), len(offsets)), np.float32)
        for row, (first, stop) in zip(pooling, token_ranges(offsets[1:-1], spans), strict=True):
            row[first + 1 : stop + 1] = 1 / max(stop - first, 1)
        return cls(pooling, *(np.zeros((len(spans), size), np.float32) for size in (4, 2, VECTOR_SIZE, 4, 2)))

    def imitate(self, output: Tensor) -> None:
        """Take a model's own answers, from its channels [tokens, width]."""
        pooled = torch.from_numpy(self.pooling) @ output.cpu()
        known = torch.from_numpy(self.pooling).sum(1, keepdim=True)
        self.meanings = channels.unit(pooled[:, channels.MEANING]).numpy()
        self.kinds, self.specific, self.stance, self.headline = (
            (logits.softmax(-1) * known).numpy() for logits in _class_logits(pooled)
        )

    def arrays(self) -> list[Floats]:
        return [getattr(self, field.name) for field in fields(self)]


def clause_losses(pooled: Tensor, wanted: Sequence[Tensor]) -> Tensor:
    """`pooled` is [batch, clauses, width]; `wanted` are the padded arrays of `ClauseTargets` after the first."""
    kinds, specific, meanings, stance, headline = wanted
    apart = meanings.norm(dim=-1) - (channels.unit(pooled[..., channels.MEANING]) * meanings).sum(-1)
    classes = zip(_class_logits(pooled), (kinds, specific, stance, headline), strict=True)
    loss: Tensor = 6 * apart.sum() - sum((targets * logits.log_softmax(-1)).sum() for logits, targets in classes)
    return loss


def clause_topic_logits(pooled: Tensor, real: Tensor, names: Tensor) -> tuple[Tensor, Tensor]:
    """Presence [batch, names] and polarity [batch, names, 3], read from the clauses that match each name best.

    `real` is [batch, clauses]; `names` is [names, width], each name's channels averaged over its words.
    """
    cosines = channels.unit(pooled[..., channels.MEANING]) @ channels.unit(names[:, channels.MEANING]).T
    match = channels.match_logits(cosines, names[:, channels.BREADTH])
    attention = (match + FAR_BELOW * ~real[..., None]).softmax(1)
    negative, neutral, positive, request = pooled[..., channels.CLAUSE_KIND].unbind(-1)
    polarity = torch.stack([negative.logaddexp(request), neutral, positive], -1)
    return (attention * match).sum(1), attention.detach().mT @ polarity


def _class_logits(pooled: Tensor) -> list[Tensor]:
    def yes_or_no(channel: int) -> Tensor:
        return torch.stack([torch.zeros_like(pooled[..., channel]), pooled[..., channel]], -1)

    return [
        pooled[..., channels.CLAUSE_KIND],
        yes_or_no(channels.SPECIFIC),
        pooled[..., channels.STANCE],
        yes_or_no(channels.HEADLINE),
    ]
