"""The intervals and tests behind a summary's claims."""

import math
from collections.abc import Sequence

import numpy as np

from aspectra.insights.tables import Array

Z95 = 1.96
SIGNIFICANCE = 0.05  # for all of a report's claims of one kind together
CLEARLY_CHANCE = 2  # standard deviations; within them, no exact test is needed
LEAST_CHANCE = 1e-30


def share(part: float, whole: float) -> float:
    return round(100 * float(part) / float(whole), 1) if whole else 0.0


def share_interval(part: int, whole: int) -> tuple[float, float]:
    """Wilson's 95% interval, in percent."""
    if not whole:
        return 0.0, 100.0
    centre, margin = part + Z95**2 / 2, Z95 * math.sqrt(part * (whole - part) / whole + Z95**2 / 4)
    return share(max(0, centre - margin), whole + Z95**2), share(centre + margin, whole + Z95**2)


def net_interval(positive: int, negative: int, total: int) -> tuple[float, float, float]:
    """(positive - negative) / total in percent, with Bonett and Price's 95% interval, which holds for small counts."""
    up, down = (positive + 1) / (total + 2), (negative + 1) / (total + 2)
    margin = Z95 * math.sqrt((up + down - (up - down) ** 2) / (total + 2))
    net = (positive - negative) / total if total else 0.0
    low, high = max(-1.0, min(net, up - down - margin)), min(1.0, max(net, up - down + margin))
    return round(100 * net, 1), round(100 * low, 1), round(100 * high, 1)


def expectation(hits: Array, size: Array, side: Array) -> tuple[Array, Array]:
    """The mean and variance of the hits among `side` of `size` reviews, summed over the strata of the first axis."""
    rate = hits / np.maximum(size, 1)
    variance = rate * (1 - rate) * side * (size - side) / np.maximum(size - 1, 1)
    return (rate * side).sum(0), variance.sum(0)


def evidence(observed: Array, mean: Array, variance: Array, hits: float, size: float, side: Array) -> Array:
    """Twice the log likelihood ratio for `observed` hits on one side. Unlike z squared, it allows for skew."""
    seen, due = (np.stack([x, hits - x, side - x, size - side - hits + x]) for x in (observed, mean))
    due = np.maximum(due, 1e-9)
    deviance = 2 * (seen * np.log(np.maximum(seen, 1e-9) / due)).sum(0)
    scaled: Array = deviance / (1 / due).sum(0) / np.maximum(variance, 1e-9)
    return np.maximum(scaled, 0)


def exact_test(observed: int, hits: Array, size: Array, side: Array, own_part: float = 1) -> float:
    """The two-sided chance of so unusual a number of hits on one side, if each stratum has one rate on both sides.

    With one stratum this is Fisher's exact test. With half as `own_part` of the observed number's chance, it is mid-p.
    """
    mean, variance = map(float, expectation(hits, size, side))
    if abs(observed - mean) <= CLEARLY_CHANCE * math.sqrt(variance) or not variance:
        return normal_tails(max(0, abs(observed - mean) - 0.5) / math.sqrt(variance)) if variance else 1.0
    lowest, chance = 0, np.ones(1)
    for stratum in zip(hits.tolist(), size.tolist(), side.tolist(), strict=True):
        first, chances = _hypergeometric(*stratum)
        lowest, chance = lowest + first, np.convolve(chance, chances)
    if not 0 <= observed - lowest < len(chance):
        return LEAST_CHANCE
    own = chance[observed - lowest]
    return min(1.0, max(LEAST_CHANCE, float(chance[chance <= own * (1 + 1e-7)].sum() - (1 - own_part) * own)))


def _hypergeometric(hits: int, size: int, side: int) -> tuple[int, Array]:
    """The fewest hits that one side could well have, and the chance of that number and each following one."""
    mean = hits * side / max(size, 1)
    reach = 12 * math.sqrt(mean) + 30
    first, last = max(0, hits + side - size, int(mean - reach)), min(hits, side, int(mean + reach))
    k = np.arange(first, last, dtype=np.float64)
    steps = np.log((side - k) * (hits - k)) - np.log((k + 1) * (size - side - hits + k + 1))
    log_chance = np.concatenate([[0.0], np.cumsum(steps)])
    chance = np.exp(log_chance - log_chance.max())
    return first, chance / chance.sum()


def normal_tails(z: float) -> float:
    return max(LEAST_CHANCE, math.erfc(abs(z) / math.sqrt(2)))


def holm(p_values: Sequence[float | None], significance: float) -> list[bool]:
    """Which tests stand, with at most that chance that any of them is a false alarm. None is no test."""
    stands = [False] * len(p_values)
    tests = sorted((p, index) for index, p in enumerate(p_values) if p is not None)
    for rank, (p, index) in enumerate(tests):
        if p > significance / (len(tests) - rank):
            break
        stands[index] = True
    return stands
