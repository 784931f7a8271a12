"""Where the parts of a chart go, in percent of its size. Its text is not scaled, so it stays readable on a phone."""

import calendar
import math
from collections.abc import Sequence
from typing import NamedTuple

from aspectra.insights.figures import Point, Trend
from aspectra.insights.statistics import share

FEW_REVIEWS = 10  # in a period, whose bar is then drawn pale and does not set the scale
MOST_TICKS = 5
LABEL_ROOM = 9  # between a dot's number and any dot or other number


class Bar(NamedTuple):
    period: int
    name: str  # "Mar"
    within: str  # "2026"
    starts: bool  # it is the first of its `within`
    value: float | None
    height: float
    few: bool


class Dot(NamedTuple):
    point: Point
    x: float
    y: float
    label_x: float
    label_y: float


class Scatter(NamedTuple):
    dots: list[Dot]
    across: dict[float, float]  # tick -> place
    up: dict[float, float]


def share_bars(trend: Trend, counts: Sequence[int]) -> list[Bar]:
    return bars(
        trend, [share(count, size) if size else None for count, size in zip(counts, trend.reviews, strict=True)]
    )


def bars(trend: Trend, values: Sequence[float | None], top: float | None = None) -> list[Bar]:
    few = [size < FEW_REVIEWS for size in trend.reviews]
    sound = [value for value, thin in zip(values, few, strict=True) if value and not thin]
    top = top or max(sound or filter(None, values), default=1)
    names = [_period_name(period) for period in trend.periods]
    return [
        Bar(at, name, within, not at or within != names[at - 1][1], value, min(100, share(value or 0, top)), few[at])
        for at, (value, (name, within)) in enumerate(zip(values, names, strict=True))
    ]


def _period_name(period: str) -> tuple[str, str]:
    match period.replace(" ", "-").split("-"):
        case [year, month, day]:
            return f"{int(day)} {calendar.month_abbr[int(month)]}", year
        case [year, part]:
            return calendar.month_abbr[int(part)] if part.isdigit() else part, year
    return period, ""


def scatter(points: Sequence[Point]) -> Scatter | None:
    """How often each main or flagged point is made, against how much lower its reviews are rated."""
    rated = [(point, -point.stars.gap) for point in points if point.stars and (point.main or point.flags)]
    if len(rated) < 2:
        return None
    across, up = _ticks([point.share for point, _ in rated]), _ticks([loss for _, loss in rated])
    spots = [(_place(point.share, across), _place(loss, up)) for point, loss in rated]
    dots: list[Dot] = []
    for (point, _), spot in zip(rated, spots, strict=True):
        dots.append(Dot(point, *spot, *_free_spot(spot, spots + [(dot.label_x, dot.label_y) for dot in dots])))
    return Scatter(dots, {tick: _place(tick, across) for tick in across}, {tick: _place(tick, up) for tick in up})


def _ticks(values: Sequence[float]) -> list[float]:
    """Round numbers that span the values and zero."""
    low, high = min(0, *values), max(0.01, *values)
    power = 10.0 ** math.floor(math.log10((high - low) / MOST_TICKS))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor * MOST_TICKS >= high - low)
    return [round(step * number, 6) for number in range(math.floor(low / step), math.ceil(high / step) + 1)]


def _place(value: float, ticks: Sequence[float]) -> float:
    return round(100 * (value - ticks[0]) / (ticks[-1] - ticks[0]), 1)


def _free_spot(spot: tuple[float, float], taken: Sequence[tuple[float, float]]) -> tuple[float, float]:
    """The nearest place within the chart where a number covers nothing."""
    grid = [(x, y) for x in range(2, 101, 2) for y in range(2, 103, 2)]
    nearest = sorted(grid, key=lambda place: math.dist(place, (spot[0] + 1, spot[1] + 2)))  # above, by choice
    return next((place for place in nearest if all(math.dist(place, other) >= LABEL_ROOM for other in taken)), spot)
