"""Reading a column of dates as a whole, and cutting it into periods."""

import re
from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta
from typing import Any

import numpy as np
from dateutil import parser
from numpy.typing import NDArray

from aspectra.errors import AspectraError

MOST_PERIODS = 30
FULL_PERIOD = 20  # reviews, on average
_DAY_AND_MONTH = re.compile(r"(?:[^\W\d]+,? )?(\d{1,2}) ?[-/.] ?(\d{1,2}) ?[-/.] ?(\d{4}|\d{2})(?!\d)")
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})(?!\d)|((?:19|20)\d\d)(\d\d)(\d\d)$")
_EXCEL_EPOCH = date(1899, 12, 30)


class UnclearDates(AspectraError):
    """Day-first or month-first cannot be decided."""


def read_dates(values: Sequence[str], order: str | None) -> list[date | None]:
    """None for a value that is not a date. `order` is "dmy", "mdy" or None to decide from all the values."""
    matches = [_DAY_AND_MONTH.match(value) for value in values]
    pairs = [(int(match[1]), int(match[2]), match[0]) for match in matches if match]
    if order is None and any(first != second for first, second, _ in pairs):
        day_first = next((text for first, second, text in pairs if second <= 12 < first <= 31), None)
        month_first = next((text for first, second, text in pairs if first <= 12 < second <= 31), None)
        if day_first and month_first:
            raise UnclearDates(f"it mixes day-first ({day_first}) and month-first ({month_first}) dates")
        if not (day_first or month_first):
            raise UnclearDates(
                f"{pairs[0][2]} could be day-first or month-first; say which with --date-order dmy or mdy"
            )
        order = "dmy" if day_first else "mdy"
    return [_date(value, match, order) for value, match in zip(values, matches, strict=True)]


def _date(value: str, numeric: re.Match[str] | None, order: str | None) -> date | None:
    try:
        if numeric:
            day, month = (numeric[1], numeric[2]) if order == "dmy" else (numeric[2], numeric[1])
            year = datetime.strptime(numeric[3], "%Y" if len(numeric[3]) == 4 else "%y").year
            found = date(year, int(month), int(day))
        elif match := _YEAR_FIRST.match(value):
            found = date(*map(int, filter(None, match.groups())))
        elif re.fullmatch(r"\d{5}([.,]\d+)?", value):
            found = _EXCEL_EPOCH + timedelta(int(value[:5]))
        elif re.fullmatch(r"(\d{9,10}|\d{12,13})(\.\d+)?", value):  # Unix seconds or milliseconds
            found = datetime.fromtimestamp(float(value) / (1000 if float(value) > 1e11 else 1), UTC).date()
        else:
            found = _spelt_out(re.sub(r"\s\d{1,2}:\d\d(:\d\d)?( ?[ap]m)?", "", value[:80], flags=re.IGNORECASE))
    except (ValueError, OverflowError):
        return None
    return found if 1971 <= found.year <= 2100 else None


def _spelt_out(value: str) -> date:
    # The parser fills in what is missing, so two different fillings show whether the year and month were there.
    first, second = (
        parser.parse(value, default=default, fuzzy=True, ignoretz=True).date()
        for default in (datetime(2001, 1, 1), datetime(2002, 3, 1))
    )
    if first != second:
        raise ValueError(value)
    return first


def periods_of(days: NDArray[Any]) -> tuple[str, list[str], NDArray[Any]]:
    """For datetime64 days: the finest unit that gives few enough periods, their labels, and each day's period."""
    months = days.astype("datetime64[M]").astype(np.int64)
    number = days.astype(np.int64)
    units = {"day": number, "week": (number + 3) // 7, "month": months, "quarter": months // 3, "year": months // 12}
    limits = {"day": 20, "week": 16}
    if (days == days.astype("datetime64[M]")).all():  # dates such as "May 2024"
        del units["day"], units["week"]
    counts = {name: int(np.ptp(value)) + 1 for name, value in units.items()}
    fitting = [name for name, count in counts.items() if count <= limits.get(name, MOST_PERIODS)] or ["year"]
    # A small file gets longer periods, as long as there are two to compare.
    comparable = [name for name in fitting if counts[name] > 1] or fitting[:1]
    unit = next((name for name in comparable if len(days) >= FULL_PERIOD * counts[name]), comparable[-1])
    first = int(units[unit].min())
    return unit, [_label(unit, period) for period in range(first, int(units[unit].max()) + 1)], units[unit] - first


def _label(unit: str, period: int) -> str:
    if unit in ("day", "week"):
        return str(np.datetime64(period if unit == "day" else 7 * period - 3, "D"))
    if unit == "quarter":
        return f"{1970 + period // 4} Q{period % 4 + 1}"
    return str(np.datetime64(period, "M") if unit == "month" else 1970 + period)
