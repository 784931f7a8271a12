"""When a share changed, and whether it did so beyond chance.

Counts come as [strata, steps]: a stratum is a group of reviews, and a step is a stretch of time.
"""

from typing import NamedTuple

import numpy as np

from aspectra.insights.statistics import evidence, exact_test, expectation
from aspectra.insights.tables import Array

FEWEST_REVIEWS = 20  # on each side of a comparison
FEWEST_HITS = 5  # on both sides together
PLAINLY = 0.001  # the chance below which a later turn takes the place of an earlier change


class Split(NamedTuple):
    """The steps from `start` up to `cut`, against those from `cut` on."""

    start: int
    cut: int
    p: float | None  # allowing for every cut that was tried; None if there are too few reviews
    rose: bool = False


def find_change(hits: Array, sizes: Array) -> Split:
    """The likeliest change or, where the share has since plainly turned back, that turn."""
    split = _likeliest(hits, sizes, 0)
    while split.p is not None and split.p < PLAINLY:
        later = _likeliest(hits, sizes, split.cut)
        if later.p is None or later.p >= PLAINLY or later.rose == split.rose:
            break
        split = later._replace(p=max(split.p, later.p))
    return split


def _likeliest(hits: Array, sizes: Array, start: int) -> Split:
    hits_from, sizes_from = (np.cumsum(counts[:, start:][:, ::-1], 1)[:, ::-1] for counts in (hits, sizes))
    all_hits, size, after = hits_from[:, :1], sizes_from[:, :1], sizes_from.sum(0)
    mean, variance = expectation(all_hits, size, sizes_from)
    # A cut before an empty step divides the reviews as the next cut does.
    possible = (np.minimum(after, after[0] - after) >= FEWEST_REVIEWS) & (sizes[:, start:].sum(0) > 0)
    if all_hits.sum() < FEWEST_HITS or not possible.any():
        return Split(start, start, None)
    observed = hits_from.sum(0)
    strength = evidence(observed, mean, variance, all_hits.sum(), size.sum(), after)
    cut = int(np.where(possible, np.where(variance > 0, strength, 0), -1).argmax())
    # Neighbouring cuts are nearly the same test, so counting each is cautious enough to leave room for mid-p.
    p = exact_test(int(observed[cut]), all_hits[:, 0], size[:, 0], sizes_from[:, cut], own_part=0.5)
    return Split(start, start + cut, min(1.0, p * int(possible.sum())), bool(observed[cut] > mean[cut]))


def shares(hits: Array, sizes: Array, split: Split) -> tuple[float, float, float]:
    """The share before, the share after, and what the later one would be if only the mix of strata had changed."""
    sides = slice(split.start, split.cut), slice(split.cut, None)
    found, size = (np.stack([counts[:, side].sum(1) for side in sides]) for counts in (hits, sizes))
    totals = np.maximum(size.sum(1), 1)
    before, after = (found.sum(1) / totals).tolist()
    due_before, due_after = (size @ (found.sum(0) / np.maximum(size.sum(0), 1)) / totals).tolist()
    return before, after, min(1.0, max(0.0, before + due_after - due_before))


def from_the_mix(hits: Array, sizes: Array, split: Split) -> bool:
    """Whether the mix of strata accounts for half of a shift or more."""
    before, after, expected = shares(hits, sizes, split)
    return after != before and (expected - before) / (after - before) >= 0.5
