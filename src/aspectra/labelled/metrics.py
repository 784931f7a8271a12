"""Scores, in percent unless said otherwise."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from aspectra.results import SENTIMENTS

CALIBRATION_BINS = 10
RESAMPLES = 2000


class Judged(NamedTuple):
    """One gold term and what a model said of it."""

    gold: str
    predicted: str
    confidence: float
    alone: bool  # the only term in its text


class Overlap(NamedTuple):
    right: int
    found: int
    wanted: int

    @classmethod
    def of(cls, found: set[Any], wanted: set[Any]) -> "Overlap":
        return cls(len(found & wanted), len(found), len(wanted))


def percent(part: float, whole: float) -> float | None:
    return round(100 * part / whole, 2) if whole else None


def accuracy(judged: Sequence[Judged]) -> float | None:
    return percent(sum(j.gold == j.predicted for j in judged), len(judged))


def f1_scores(overlaps: Sequence[Overlap]) -> dict[str, Any]:
    right, found, wanted = (sum(overlap[index] for overlap in overlaps) for index in range(3))
    return {
        "precision": percent(right, found),
        "recall": percent(right, wanted),
        "f1": percent(2 * right, found + wanted),
        "count": wanted,
    }


def polarity_scores(judged: Sequence[Judged]) -> dict[str, Any]:
    confusion = {gold: dict.fromkeys(SENTIMENTS, 0) for gold in SENTIMENTS}
    for j in judged:
        confusion[j.gold][j.predicted] += 1  # type: ignore[index]
    classes = {
        label: f1_scores([Overlap(row[label], sum(other[label] for other in confusion.values()), sum(row.values()))])
        for label, row in confusion.items()
    }
    present = [scores["f1"] for scores in classes.values() if scores["f1"] is not None]
    return {
        "count": len(judged),
        "accuracy": accuracy(judged),
        "macro_f1": percent(sum(present) / 100, len(present)),
        "single_aspect_accuracy": accuracy([j for j in judged if j.alone]),
        "multi_aspect_accuracy": accuracy([j for j in judged if not j.alone]),
        "calibration_error": calibration_error(judged),
        "per_class": classes,
        "confusion": confusion,
    }


def calibration_error(judged: Sequence[Judged]) -> float:
    """The expected gap between confidence and accuracy, from 0 to 1."""
    gaps = [0.0] * CALIBRATION_BINS
    for j in judged:
        gaps[min(int(j.confidence * CALIBRATION_BINS), CALIBRATION_BINS - 1)] += j.confidence - (j.gold == j.predicted)
    return round(sum(map(abs, gaps)) / max(len(judged), 1), 4)


def paired_difference(first: Sequence[Overlap], second: Sequence[Overlap]) -> dict[str, float]:
    """First's F1 less second's on the same texts, with a 95% bootstrap interval over texts."""
    counts = np.array([first, second], np.float64).reshape(2, -1, 3)
    random = np.random.default_rng(0)

    def difference(times: Any) -> float:
        right, found, wanted = (times @ counts).T
        f1 = 200 * right / np.maximum(found + wanted, 1)
        return float(f1[0] - f1[1])

    size = len(first)
    resampled = [difference(np.bincount(random.integers(size, size=size), minlength=size)) for _ in range(RESAMPLES)]
    low, high = np.percentile(resampled, [2.5, 97.5]).tolist()
    return {"difference": round(difference(np.ones(size)), 2), "low": round(low, 2), "high": round(high, 2)}
