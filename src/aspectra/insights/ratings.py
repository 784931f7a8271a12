"""Reading a column of ratings, and which complaints go with lost stars."""

import math
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aspectra.errors import AspectraError
from aspectra.insights.statistics import mean_difference

FEWEST = 5  # rated reviews with a complaint, and without it
_RATING = re.compile(r"(?:rated:? )?(-?\d+(?:[.,]\d+)?)(?:$|\s*(?:/|out of|of|stars?|[-–=:(]\s*\D|[★⭐*%]))", re.I)


def read_rating(value: str) -> float:
    if match := _RATING.match(value):
        return float(match[1].replace(",", "."))
    return float(value.count("★") + value.count("⭐") or math.nan)


def parse_scale(scale: str) -> tuple[float, float]:
    match = re.fullmatch(r"\s*(-?\d+(?:\.\d+)?)\s*(?:-|to|:|\.\.)\s*(-?\d+(?:\.\d+)?)\s*", scale)
    if not match or float(match[1]) == float(match[2]):
        raise AspectraError(f"--rating-scale is WORST-BEST, such as 1-5, or 5-1 where 1 is best; not {scale!r}.")
    return float(match[1]), float(match[2])


def usual_scale(ratings: NDArray[Any]) -> tuple[float, float] | None:
    """The smallest usual scale that the ratings fill. A stray 0, 6, 9 or 99 beside 1-5 is a code, not a rating."""
    for low, high, beyond in ((1, 5, (6.01, 8.99)), (1, 7, (7.01, 8.99)), (0, 10, (11, 87)), (0, 100, (101, 887))):
        if (
            np.mean((ratings >= low) & (ratings <= high)) >= 0.6
            and np.mean((ratings > beyond[0]) & (ratings < beyond[1])) < 0.005
        ):
            return low, high
    return None


def on_scale(column: str, ratings: NDArray[Any], scale: tuple[float, float], tone: NDArray[Any]) -> NDArray[Any]:
    """Ratings with higher as better and NaN for codes. `tone` is each review's praise less its complaints."""
    worst, best = scale
    ratings = np.where(
        (ratings >= min(scale)) & (ratings <= max(scale)), ratings if best > worst else worst + best - ratings, np.nan
    )
    known = ~np.isnan(ratings) & ~np.isnan(tone)
    if known.sum() >= 2 * FEWEST and ratings[known].std() and tone[known].std():
        correlation = np.corrcoef(ratings[known], tone[known])[0, 1]
        if correlation < -0.1 and correlation * math.sqrt(known.sum()) < -2.6:
            raise AspectraError(
                f"Ratings in {column!r} run against the text: {best:g} reads worse than {worst:g}. "
                f"If {worst:g} is best, pass --rating-scale {best:g}-{worst:g}; to leave ratings out, --rating none."
            )
    return ratings


def star_losses(
    ratings: NDArray[Any], complainers: Mapping[int, NDArray[Any]], names: Mapping[int, str]
) -> list[dict[str, Any]]:
    """How the reviews that complain of each theme are rated against the rest, largest total loss first."""
    rated = ~np.isnan(ratings)
    losses = []
    for theme, reviews in complainers.items():
        complains = np.zeros(len(ratings), bool)
        complains[reviews] = True
        with_it, without = ratings[rated & complains], ratings[rated & ~complains]
        if min(len(with_it), len(without)) >= FEWEST:
            gap, margin = mean_difference(with_it, without)
            if gap + margin < 0:
                figures = {
                    "with": with_it.mean(),
                    "without": without.mean(),
                    "gap": gap,
                    "low": gap - margin,
                    "high": gap + margin,
                }
                rounded = {name: round(float(value), 2) for name, value in figures.items()}
                total = round(gap * len(with_it) / int(rated.sum()), 3)
                losses.append(
                    {"theme": names[theme], "id": theme, "reviews": len(with_it), **rounded, "of_average": total}
                )
    return sorted(losses, key=lambda loss: loss["of_average"])
