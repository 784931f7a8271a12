"""The intervals and tests behind a summary's claims."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Z95 = 1.96
SIGNIFICANCE = 0.05


def net_sentiment(positive: int, negative: int, total: int) -> dict[str, float]:
    """(positive - negative) / total in percent, with Bonett and Price's 95% interval, which holds for small counts."""
    up, down = (positive + 1) / (total + 2), (negative + 1) / (total + 2)
    margin = Z95 * math.sqrt((up + down - (up - down) ** 2) / (total + 2))
    net = (positive - negative) / total if total else 0.0
    low, high = max(-1.0, min(net, up - down - margin)), min(1.0, max(net, up - down + margin))
    return {"net": round(100 * net, 1), "net_low": round(100 * low, 1), "net_high": round(100 * high, 1)}


def mean_difference(first: NDArray[Any], second: NDArray[Any]) -> tuple[float, float]:
    """The difference of the means and its 95% margin. A small group's variance is taken as at least the pooled one."""
    floor = np.concatenate([first, second]).var()
    variance = sum(
        (group.var(ddof=1) if len(group) >= 30 else max(group.var(ddof=1), floor)) / len(group)
        for group in (first, second)
    )
    return float(first.mean() - second.mean()), Z95 * math.sqrt(variance)


def fisher_exact(hits_a: int, size_a: int, hits_b: int, size_b: int) -> float:
    """The two-sided chance of shares this different if both samples had the same rate."""
    hits = hits_a + hits_b
    possible = np.arange(max(0, hits - size_b), min(hits, size_a) + 1, dtype=np.float64)
    k = possible[:-1]
    steps = np.log((size_a - k) * (hits - k)) - np.log((k + 1) * (size_b - hits + k + 1))
    log_chance = np.concatenate([[0.0], np.cumsum(steps)])
    chance = np.exp(log_chance - log_chance.max())
    observed = chance[hits_a - int(possible[0])]
    return min(1.0, float(chance[chance <= observed * (1 + 1e-7)].sum() / chance.sum()))


def holm(p_values: Sequence[float]) -> list[bool]:
    """Which tests stand, with at most a 5% chance that any of them is a false alarm."""
    stands = [False] * len(p_values)
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        if p_values[index] > SIGNIFICANCE / (len(p_values) - rank):
            break
        stands[index] = True
    return stands


def share(part: float, whole: float) -> float:
    return round(100 * float(part) / float(whole), 1) if whole else 0.0
