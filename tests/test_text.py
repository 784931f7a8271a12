import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aspectra.text.markup import Readable
from aspectra.text.sentences import sentence_spans
from aspectra.text.words import occurrences, whole_words

FRAGMENTS = ["Good", "bad", ".", "!", "?", "...", " ", "  ", "\n", "\r\n", "é", "😀", "Dr.", '"', ")", "\u2028", "\xa0"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Soup was cold.Service was slow", ["Soup was cold.", "Service was slow"]),
        ("Pros: light\nCons: loud", ["Pros: light", "Cons: loud"]),
        ('Dr. Lee has a 15" screen for $5.99. Nice! :)', ['Dr. Lee has a 15" screen for $5.99.', "Nice! :)"]),
        ("see example.com. it works", ["see example.com.", "it works"]),
        ("word " * 12 + "and\nit goes on", ["word " * 12 + "and\nit goes on"]),
    ],
)
def test_sentences(text, expected):
    assert [text[start:end] for start, end in sentence_spans(text)] == expected


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join) | st.text())
def test_sentences_lose_nothing(text):
    pieces = [text[start:end] for start, end in sentence_spans(text)]
    assert all(piece and piece == piece.strip() for piece in pieces)
    assert re.sub(r"\s", "", "".join(pieces)) == re.sub(r"\s", "", text)


def test_markup_is_resolved_and_offsets_lead_back():
    original = "Nice<br />The <b>caf&eacute;</b> &amp;amp; bar, a < b, <3"
    readable = Readable(original)
    assert readable.text == "Nice\n\nThe café & bar, a < b, <3"
    start = readable.text.index("café")
    span = readable.to_original(start, start + 4)
    assert original[slice(*span)] == "caf&eacute;"
    assert readable.from_original(*span) == (start, start + 4)


def test_occurrences_are_whole_words_in_any_case():
    text = "Battery  life, batteryless, BATTERY LIFE, C++ and scrabble"
    assert list(occurrences("battery life", text)) == [(0, 13), (28, 40)]
    assert list(occurrences("c++", text)) == [(42, 45)]
    assert list(occurrences("crab", text)) == []


def test_a_span_widens_over_accents_but_not_over_chinese():
    assert whole_words("a cafe\u0301s b", 3, 6) == (2, 8)
    assert whole_words("服务很差", 0, 2) == (0, 2)
