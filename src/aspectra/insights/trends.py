"""Complaint rates over time, and which changes are beyond chance."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from aspectra.insights.statistics import fisher_exact, share
from aspectra.insights.storage import Array

ANY_COMPLAINT = -1  # stands in for a theme's id
FEWEST_REVIEWS = 20  # on each side of a comparison
FEWEST_COMPLAINTS = 8  # on both sides together
TOO_FEW = "too few to tell"


def trend(
    labels: Sequence[str], period: Array, complainers: Mapping[int, Array], names: Mapping[int, str]
) -> dict[str, Any]:
    """`period` is each review's index into `labels`, or -1 if it is not counted.

    A comparison that has enough data gets a `p`; its verdict is left for `summary`, which knows how many were made.
    """
    sizes = np.bincount(period[period >= 0], minlength=len(labels))
    series = {
        theme: np.bincount((p := period[reviews])[p >= 0], minlength=len(labels))
        for theme, reviews in complainers.items()
    }
    last = len(labels) - 1
    windows = {"latest": (slice(last - 1, last), slice(last, last + 1))} if last else {}
    if last > 1:
        middle = 1 + int(np.abs(np.cumsum(sizes)[:-1] - sizes.sum() / 2).argmin())
        windows["halves"] = slice(0, middle), slice(middle, last + 1)
    comparisons = []
    for kind, (before, after) in windows.items():
        size_before, size_after = int(sizes[before].sum()), int(sizes[after].sum())
        changes = []
        for theme, counts in series.items():
            hits_before, hits_after = int(counts[before].sum()), int(counts[after].sum())
            enough = min(size_before, size_after) >= FEWEST_REVIEWS and hits_before + hits_after >= FEWEST_COMPLAINTS
            changes.append(
                {
                    "theme": "any complaint" if theme == ANY_COMPLAINT else names[theme],
                    "id": theme,
                    "before": share(hits_before, size_before),
                    "after": share(hits_after, size_after),
                    "p": fisher_exact(hits_before, size_before, hits_after, size_after) if enough else None,
                    "verdict": TOO_FEW,
                }
            )
        comparisons.append(
            {
                "kind": kind,
                "before": _span(labels[before]),
                "after": _span(labels[after]),
                "reviews_before": size_before,
                "reviews_after": size_after,
                "changes": changes,
            }
        )
    return {
        "periods": list(labels),
        "reviews": sizes.tolist(),
        "complaints": [
            {
                "theme": "any complaint" if theme == ANY_COMPLAINT else names[theme],
                "id": theme,
                "counts": counts.tolist(),
            }
            for theme, counts in series.items()
        ],
        "comparisons": comparisons,
    }


def _span(labels: Sequence[str]) -> str:
    return labels[0] if len(labels) == 1 else f"{labels[0]} to {labels[-1]}"
