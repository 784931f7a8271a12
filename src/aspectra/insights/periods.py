"""Cutting the days of reviews into periods, and the dates at which a change is looked for."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np

from aspectra.insights.tables import Array

MOST_PERIODS = {"day": 20, "week": 16, "month": 30, "quarter": 30, "year": 200}
FULL_PERIOD = 20  # reviews, on average
RECENT_MONTHS = 12  # where periods are longer, a change is still looked for at each of these
_MONTHS = {"month": 1, "quarter": 3, "year": 12}
_MONTH_NAMES = "January February March April May June July August September October November December"


class Cut(NamedTuple):
    """The first day of a day, week, month, quarter or year."""

    day: date
    unit: str

    @property
    def words(self) -> str:
        month = f"{_MONTH_NAMES.split()[self.day.month - 1]} {self.day.year}"
        exact = f"{self.day.day} {month}"
        return {"day": exact, "week": f"the week of {exact}", "year": str(self.day.year)}.get(self.unit, month)


@dataclass(frozen=True)
class Calendar:
    unit: str
    first: date
    last: date
    periods: tuple[Cut, ...]
    steps: tuple[Cut, ...]  # each period's start, and more

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(label(*period) for period in self.periods)

    def spans(self, start: date, cut: Cut) -> tuple[str, str]:
        """The time from `start` up to a cut and the time from the cut on, in words."""
        eve = cut.day - timedelta(1)
        sides = (min(start, eve), eve), (cut.day, max(cut.day, self.last))
        before, after = (" to ".join(dict.fromkeys(label(day, cut.unit) for day in side)) for side in sides)
        return before, after


def calendar_of(days: Array, counts: Array) -> Calendar:
    """For datetime64 days in order, and the reviews of each. Stray days are left outside its first and last."""
    usual = _without_strays(days, counts)
    days, reviews = days[usual], int(counts[usual].sum())
    first, last = days[0].item(), days[-1].item()
    units = list(MOST_PERIODS)
    for coarser in ("month", "quarter", "year"):  # dates such as "May 2024" or "Q3 2025" say nothing finer
        if all(_start(day, coarser) == day for day in days.tolist()):
            units = units[units.index(coarser) :]
    lengths = {unit: _number(last, unit) - _number(first, unit) + 1 for unit in units}
    fitting = [unit for unit in units if lengths[unit] <= MOST_PERIODS[unit]] or ["year"]
    # A small file gets longer periods, as long as there are two to compare.
    comparable = [unit for unit in fitting if lengths[unit] > 1] or fitting[:1]
    unit = next((unit for unit in comparable if reviews >= FULL_PERIOD * lengths[unit]), comparable[-1])
    periods = _cuts(first, last, unit)
    months = _cuts(first, last, "month")[-RECENT_MONTHS:] if unit in ("quarter", "year") and "month" in units else []
    steps = {cut.day: cut for cut in [*periods, *months]}
    return Calendar(unit, first, last, tuple(periods), tuple(sorted(steps.values())))


def _without_strays(days: Array, counts: Array) -> Array:
    """A few days that are further from the rest than half of the rest's span must not decide the periods."""
    total = int(counts.sum())
    few = min(total // 20, max(FULL_PERIOD - 1, total // 200))
    low, high = days[np.searchsorted(counts.cumsum(), [few + 1, total - few])]
    margin = max((high - low) // 2, np.timedelta64(31, "D"))
    usual: Array = (days >= low - margin) & (days <= high + margin)
    return usual


def _number(day: date, unit: str) -> int:
    if unit in _MONTHS:
        return (12 * day.year + day.month - 1) // _MONTHS[unit]
    return (day.toordinal() - 1) // (7 if unit == "week" else 1)  # the first day of all was a Monday


def _first_day(number: int, unit: str) -> date:
    if unit in _MONTHS:
        year, month = divmod(number * _MONTHS[unit], 12)
        return date(year, month + 1, 1)
    return date.fromordinal(number * (7 if unit == "week" else 1) + 1)


def _start(day: date, unit: str) -> date:
    return _first_day(_number(day, unit), unit)


def _cuts(first: date, last: date, unit: str) -> list[Cut]:
    return [Cut(_first_day(number, unit), unit) for number in range(_number(first, unit), _number(last, unit) + 1)]


def label(day: date, unit: str) -> str:
    if unit == "quarter":
        return f"{day.year} Q{(day.month + 2) // 3}"
    return _start(day, unit).isoformat()[: {"year": 4, "month": 7}.get(unit)]
