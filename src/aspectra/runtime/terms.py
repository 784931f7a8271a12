"""From each token's tag logits to whole terms.

A term is judged by the chance that exactly those tokens are one. Deciding token by token instead keeps the doubtful
edges ("value for", "of RAM") and costs two points of F1.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aspectra.runtime.channels import BEGIN, INSIDE
from aspectra.runtime.tokens import Span


def likely_terms(logits: NDArray[Any], threshold: float) -> list[list[Span]]:
    """For each row of [batch, tokens, 3], the (first, stop) of its terms, in order. `threshold` is a logit."""
    least = 1 / (1 + math.exp(-threshold))
    chances = np.exp(logits - logits.max(-1, keepdims=True))
    chances /= chances.sum(-1, keepdims=True)
    chances[:, [0, -1]] = 0  # the special tokens
    in_term, inside = (chances[..., BEGIN] + chances[..., INSIDE])[:, :-1], chances[:, 1:, INSIDE]
    # Column i is about token i + 1. Whatever of "inside" the token before cannot account for begins a term.
    begins = chances[:, 1:, BEGIN] + np.maximum(inside - in_term, 0)
    goes_on = np.minimum(inside / (in_term + 1e-9), 1).tolist()

    candidates = []
    for row, before in np.argwhere(begins >= least).tolist():
        chance, last = float(begins[row, before]), before + 1
        while chance >= least:
            longer = chance * goes_on[row][last]
            if chance - longer >= least:
                candidates.append((chance - longer, row, before + 1, last + 1))
            chance, last = longer, last + 1
    terms: list[list[Span]] = [[] for _ in logits]
    for _, row, first, stop in sorted(candidates, reverse=True):
        if all(stop <= other[0] or first >= other[1] for other in terms[row]):
            terms[row].append((first, stop))
    return [sorted(found) for found in terms]
