"""Reading a column of dates. Each is read whole or not at all, and the column settles the order of its parts."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from datetime import UTC, date, datetime, timedelta
from functools import cache
from typing import Literal, NamedTuple

from aspectra.errors import AspectraError

Order = Literal["dmy", "mdy", "ymd"]

LANGUAGES = ("en", "es", "fr", "de", "nl", "pt", "it", "pl", "ru", "uk", "tr", "id", "ar", "sv", "da", "nb", "fi", "cs")
_DIRECTION_MARKS = dict.fromkeys((0x200E, 0x200F))
_EXCEL_EPOCH = date(1899, 12, 30)

_TIME = re.compile(
    r"(?:^|[t_]|\s+(?:(?:at|um|à|om|às|alle|a las|-)\s+)?|,\s*)(?:(?:上午|下午|午前|午後|오전|오후)\s?)?"
    r"\d\d?(?:[:h]\d\d(?::\d\d(?:[.,]\d+)?)?|\.\d\d\.\d\d(?=\s|$)|(?=\s?[ap]m\b))(?:\s?(?:[ap]\.?\s?m\b\.?|uhr|h\b))?"
    r"(?:\s?(?:z|utc|gmt|[a-z]{1,3}[sd]t|[cewim][es]?t|msk|wib|[a-z]+/[a-z_]+)\b)?(?:\s?[+-]\d\d?(?::?\d\d)?\b)?"
    r"(?:\s?(?:utc|\([^()]*\)|\[[^\[\]]*\]))?"
)
_LEAD_IN = re.compile(r"^(?:\D*:|(?:reviewed|posted|published|written|submitted|updated)(?:\D* on)?)\s+")
_FILLER = re.compile(r"(?<=\d)(?:st|nd|rd|th|er|º)\b|\b(?:of|de|del|den)\b|(?<=\d{4})\s?[гр]\.?$")
_NUMERIC = re.compile(r"(?:([^\W\d]+)\.?,? )?(\d\d?) ?([-/. ]) ?(\d\d?) ?[-/. ] ?(\d{4}|\d\d)\.?")
_YEAR_FIRST = re.compile(r"(\d{4}) ?[-/. 年년] ?(\d\d?)(?: ?[-/. 月월] ?(\d\d?))?[.日일月월]?")
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(?:(\d\d)(?:[t _]?(?:\d\d){1,3}z?)?)?")
_MONTH_DAY_COMMA = re.compile(r"(\d\d?) (\d\d?), (\d{4})")  # as in "May 4, 2025", with the month as a number
_MONTH_YEAR = re.compile(r"(\d\d?)[-/.](\d{4})")
_QUARTER = re.compile(r"q(?P<quarter>[1-4])[-/ ]?(?P<year>\d{4})|(?P<year_first>\d{4})[-/ ]?q(?P<quarter_last>[1-4])")


class UnclearDates(AspectraError):
    """The order of day, month and year cannot be decided."""


class _Parts(NamedTuple):
    year: int
    month: int
    day: int | None  # None for a month or a quarter


def read_dates(values: Iterable[str], order: Order | None = None) -> dict[str, date]:
    """The date of each value that is one. A month or a quarter gives its first day, if the column has no days."""
    without_time = {value: _without_time(value) for value in values}
    texts = dict.fromkeys(without_time.values())
    numeric = {text: match for text in texts if (match := _NUMERIC.fullmatch(text)) and _is_weekday(match[1])}
    order = order or _order(numeric.values())
    parts = {text: _in_order(numeric[text], order) if text in numeric else _parts(text) for text in texts}
    found = [parts[text] for text in without_time.values()]
    has_days = [part.day is not None for part in found if part]
    needs_day = 2 * sum(has_days) >= len(has_days)
    days = {text: _date(part) for text, part in parts.items() if part and (part.day is not None or not needs_day)}
    return {value: day for value, text in without_time.items() if (day := days.get(text))}


def is_date(value: str) -> bool:
    """Whatever the order of its parts."""
    text = _without_time(value)
    return bool(_NUMERIC.fullmatch(text) or _parts(text))


def has_time_of_day(value: str) -> bool:
    return bool(_TIME.search(value[:100].lower()) or re.fullmatch(r"\d{10,}(\.\d+)?", value))


def _without_time(value: str) -> str:
    if len(value) > 100:
        return ""
    text = _TIME.sub(" ", unicodedata.normalize("NFKC", value).lower().translate(_DIRECTION_MARKS), count=1)
    return _LEAD_IN.sub("", " ".join(text.split())).strip(" ,'")


def _date(parts: _Parts) -> date | None:
    try:
        found = date(parts.year, parts.month, 1 if parts.day is None else parts.day)
    except ValueError:
        return None
    return found if 1971 <= found.year <= 2100 else None  # 1970 is a missing Unix time


def _full_year(digits: str) -> int:
    return int(digits) if len(digits) == 4 else datetime.strptime(digits, "%y").year


def _in_order(match: re.Match[str], order: Order) -> _Parts:
    first, second, last = match[2], match[4], match[5]
    if order == "ymd":
        return _Parts(_full_year(first.zfill(2)), int(second), int(last))
    day, month = (first, second) if order == "dmy" else (second, first)
    return _Parts(_full_year(last), int(month), int(day))


def _order(matches: Collection[re.Match[str]]) -> Order:
    if _year_is_first(matches):
        return "ymd"
    pairs = [(int(match[2]), int(match[4]), match[0]) for match in matches]
    day_first = next((text for first, second, text in pairs if second <= 12 < first <= 31), None)
    month_first = next((text for first, second, text in pairs if first <= 12 < second <= 31), None)
    if day_first and month_first:
        raise UnclearDates(f"it mixes day-first ({day_first}) and month-first ({month_first}) dates")
    unsettled = next((text for first, second, text in pairs if first != second and max(first, second) <= 12), None)
    if unsettled and not (day_first or month_first):
        raise UnclearDates(f"{unsettled} could be day-first or month-first; say which with --date-order dmy or mdy")
    return "mdy" if month_first else "dmy"


def _year_is_first(matches: Collection[re.Match[str]]) -> bool:
    """In 26-01-15 either end could be the year. Days range over the month, while years stay close together."""
    fitting = [match for match in matches if len(match[2]) == len(match[5]) == 2 and _date(_in_order(match, "ymd"))]
    if len(fitting) <= 0.9 * len(matches):
        return False
    firsts, lasts = [int(match[2]) for match in fitting], [int(match[5]) for match in fitting]
    this_year = date.today().year % 100
    if min(firsts) > 31:
        return True
    if firsts == lasts or max(firsts) > this_year + 1:
        return False
    first_span, last_span = max(firsts) - min(firsts), max(lasts) - min(lasts)
    if last_span >= max(10, 2 * first_span):
        return True
    example = fitting[0]
    usual_spelling = example[3] != "-" and max(firsts) <= max(lasts) <= this_year
    if usual_spelling or min(firsts) <= 12 or first_span >= max(5, 2 * last_span):
        return False
    raise UnclearDates(f"{example[0]} could start or end with the year; say which with --date-order ymd or dmy")


def _parts(text: str) -> _Parts | None:
    if match := _YEAR_FIRST.fullmatch(text) or _COMPACT.fullmatch(text):
        parts = _Parts(int(match[1]), int(match[2]), int(match[3]) if match[3] else None)
        if _date(parts):
            return parts
    if match := re.fullmatch(r"(\d{1,19})(?:[.,]\d+)?", text):
        day = _counted_day(match[1])
        return _Parts(day.year, day.month, day.day) if day else None
    if match := _MONTH_DAY_COMMA.fullmatch(text):
        return _Parts(int(match[3]), int(match[1]), int(match[2]))
    if match := _MONTH_YEAR.fullmatch(text):
        return _Parts(int(match[2]), int(match[1]), None)
    if match := _QUARTER.fullmatch(text):
        quarter = int(match["quarter"] or match["quarter_last"])
        return _Parts(int(match["year"] or match["year_first"]), 3 * quarter - 2, None)
    return _spelt_out(_FILLER.sub(" ", text))


def _counted_day(digits: str) -> date | None:
    """Excel's days, or Unix time in seconds or any thousandth of them. Far from now, it is some other number."""
    if len(digits) == 5:
        day = _EXCEL_EPOCH + timedelta(int(digits))
    elif len(digits) in (9, 10, 12, 13, 16, 19):
        day = datetime.fromtimestamp(int(digits) // 1000 ** ((len(digits) - 9) // 3), UTC).date()
    else:
        return None
    return day if 1990 <= day.year <= date.today().year + 5 else None


def _spelt_out(text: str) -> _Parts | None:
    """A month's name, perhaps beside a weekday's, with a year and perhaps a day. Any other word makes it no date."""
    words, numbers = re.findall(r"[^\W\d]+(?:-feira)?", text), re.findall(r"\d+", text)
    if not (1 <= len(words) <= 2 and 1 <= len(numbers) <= 2):
        return None
    first, last = words if len(words) == 2 else (None, words[0])
    month = _month(last, weekday=first) or (_month(first, weekday=last) if first else None)
    year, *day = numbers if len(numbers[0]) == 4 else numbers[::-1]
    if month is None or len(year) not in ((2, 4) if day else (4,)) or (day and len(day[0]) > 2):
        return None
    return _Parts(_full_year(year), month, int(day[0]) if day else None)


def _month(name: str, weekday: str | None) -> int | None:
    months = (_months(language) for language in LANGUAGES if weekday is None or weekday in _weekdays(language))
    return next((numbers[name] for numbers in months if name in numbers), None)


def _is_weekday(word: str | None) -> bool:
    return word is None or any(word in _weekdays(language) for language in LANGUAGES)


@cache
def _months(language: str) -> dict[str, int]:
    from babel import Locale

    forms = [context[width] for context in Locale(language).months.values() for width in ("wide", "abbreviated")]
    names = {name.lower().rstrip("."): month for form in forms for month, name in form.items()}
    plain = {unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode(): n for name, n in names.items()}
    return plain | names


@cache
def _weekdays(language: str) -> set[str]:
    from babel import Locale

    forms = [context[width] for context in Locale(language).days.values() for width in ("wide", "abbreviated")]
    return {name.lower().rstrip(".") for form in forms for name in form.values()}
