"""The addresses and numbers here are model-written."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aspectra.insights.masking import MASK, masked

PRIVATE = [
    "jo.o'neil+shop@mail.example.co.uk",
    "JO@EXAMPLE.COM",
    "zoë@exämple.de",
    "jo @ example.com",
    "jo&#64;example.com",
    "+44 (0)20 7946 0958",
    "(202) 555-0143",
    "202.555.0143",
    "555-0143",
    "06.12.34.56.78",
    "06 12 34 56 78",
    "0171/1234567",
    "020&nbsp;7946&nbsp;0958",
    "020\u00a07946\u00a00958",
    "0800 100 000",
    "9123 4567",
    "31926819",
    "4111 1111 1111 1111",
    "4111-1111-1111-1111",
    "2019 2020 1111 1111",
    "GB82 WEST 1234 5698 7654 32",
    "NL91ABNA0417164300",
    "٠٥٠١٢٣٤٥٦٧",
]
HARMLESS = [
    "2024-03-14",
    "2024-03-14 10:30",
    "14.03.2024 10.30",
    "3/14/2024 - 3/21/2024",
    "14/03/24-21/03/24",
    "10.30-11.45",
    "2019-2020",
    "$1,250,000.50",
    "12 500 000",
    "500-1000",
    "flight BA2490 on a 777-300",
    "version 10.2.1",
    "2 rooms @ 89.50",
    "@support",
]


@pytest.mark.parametrize("private", PRIVATE)
def test_what_could_identify_someone_is_masked_whole(private):
    assert masked(f"Reach me on {private}, any time.") == f"Reach me on {MASK * len(private)}, any time."


@pytest.mark.parametrize("harmless", HARMLESS)
def test_dates_times_and_amounts_stay(harmless):
    assert masked(f"It was {harmless}, they said.") == f"It was {harmless}, they said."


def test_a_number_beside_a_date_is_masked():
    assert masked("On 14/03/2024 07700 900123 rang") == f"On 14/03/2024 {MASK * 12} rang"


@given(st.lists(st.sampled_from([*PRIVATE, *HARMLESS, " ", "<br>", "&amp;", "😀", "word"])).map("".join))
def test_offsets_hold(text):
    assert all(after in (before, MASK) for before, after in zip(text, masked(text), strict=True))
