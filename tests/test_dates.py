from datetime import date, datetime, timedelta

import pytest
from babel.dates import format_date
from hypothesis import given
from hypothesis import strategies as st

from aspectra.files.dates import LANGUAGES, UnclearDates, read_dates

SPELLINGS = """\
2026-03-14
2026-03-14T23:10:00Z
2026-03-14T23:10:00.123456789-07:00
2026-03-14 23:10:00 UTC
2026-03-14 23:10:00 +0000 UTC
2026/03/14 9:05:11 PM GMT+1
2026/03/14 9:05:11 p.m. EET
2026. 3. 14.
2026年3月14日
14/03/2026
14/03/2026, 09:05
14/03/2026 14.05.33
3/14/26 9:05 PM
03/14/2026 09:05:00 AM
14.3.2026
14 03 2026
03 14, 2026
Sat 14/03/2026
14-Mar-26
14MAR2026
2026-Mar-14
14th of March 2026
March 14th, 2026 at 3pm
Saturday, March 14, 2026
Mar. 14, 2026 - 10:00
20260314
202603141200
20260314120000
20260314T120000Z
46095
46095.5
1773446400
1773446400.0
1773446400000
1773446400000000000
Reviewed in the United States on March 14, 2026
Reviewed: 14 March 2026
Sat, 14 Mar 2026 10:00:00 +0100
Sat Mar 14 10:00:00 +0000 2026
Sat Mar 14 10:00:00 CET 2026
Sat Mar 14 2026 10:00:00 GMT+0100 (Central European Standard Time)
14 mars 2026 à 10h05
14. März 2026 um 10:05 Uhr
sábado, 14 de marzo de 2026
14 марта 2026 г.""".splitlines()


@pytest.mark.parametrize("value", SPELLINGS)
def test_date_spellings(value):
    assert read_dates([value]) == {value: date(2026, 3, 14)}


@pytest.mark.parametrize(
    "value",
    [
        *("", "soon", "14 March", "2026", "3 days ago", "10:05", "0", "12345", "1.2.3", "31/02/2026", "2026-13-01"),
        *("before March 2026", "5 Brumaire 2026", "March 14 to 18, 2026", "2026-03-14 and 2026-04-01", "May 26"),
    ],
)
def test_part_of_a_date_is_no_date(value):
    assert read_dates([value]) == {}


@given(st.dates(date(1995, 1, 1), date(2030, 1, 1)), st.sampled_from(LANGUAGES), st.sampled_from(["long", "full"]))
def test_every_language_reads_back(day, language, length):
    written = format_date(day, length, language)
    assert read_dates([written]) == {written: day}


@pytest.mark.parametrize("form", ["%y-%m-%d", "%d-%m-%y", "%m/%d/%y", "%d/%m/%y", "%y/%m/%d", "%d.%m.%Y", "%m-%d-%Y"])
def test_the_column_settles_the_order(form):
    days = {(day := datetime(2025, 11, 3) + timedelta(4 * n)).strftime(form): day.date() for n in range(30)}
    assert read_dates(days) == days


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["13/02/2026", "02/13/2026"], "mixes"),
        (["01/02/2026", "03/04/2026"], "--date-order dmy or mdy"),
        (["26-01-15"], "--date-order ymd or dmy"),
    ],
)
def test_an_unsettled_order_is_a_question(values, message):
    with pytest.raises(UnclearDates, match=message):
        read_dates(values)


def test_a_given_order():
    assert read_dates(["01/02/2026"], "mdy") == {"01/02/2026": date(2026, 1, 2)}
    assert read_dates(["26-01-15"], "ymd") == {"26-01-15": date(2026, 1, 15)}


def test_months_and_quarters_count_only_in_a_column_of_them():
    assert set(read_dates(["Q3 2025", "2025-Q3", "July 2025", "2025-07", "07/2025"]).values()) == {date(2025, 7, 1)}
    assert list(read_dates(["July 2025", "2025-07-04", "2025-07-05"])) == ["2025-07-04", "2025-07-05"]
