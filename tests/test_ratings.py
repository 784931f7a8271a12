from collections import Counter

import pytest

from aspectra.files.ratings import read_ratings


@pytest.mark.parametrize(
    ("expected", "scale"),
    [
        ({"5": 5, "4.0": 4, "3,5": 3.5, "2e+00": 2, "1": 1, "99": None, "": None}, (1, 5)),
        ({"FIVE": 5, "ONE": 1, "three stars": 3, "TWO_STARS": 2, "STAR_RATING_UNSPECIFIED": None}, (1, 5)),
        ({"4/5": 4, "8/10": 4, "2 out of 5": 2, "Rated 1 out of 5 stars": 1, "60%": 3}, (1, 5)),
        ({"8/10": 8, "3/10": 3, "4/5": 8}, (0, 10)),
        ({"3/10": 3, "4/10": 4}, (0, 10)),
        ({"★★★½": 3.5, "★★☆☆☆": 2, "⭐️⭐️⭐️⭐️": 4, "4½": 4.5, "2 1/2 stars": 2.5, "½": 0.5}, (0.5, 5)),
        ({"5 - Very satisfied": 5, "Poor (1)": 1, "3 Neutral": 3}, (1, 5)),
        ({"10": 10, "2": 2, "3": 3, "4": 4}, (0, 10)),
        ({"Very satisfied": 5, "Somewhat dissatisfied": 2, "Neither satisfied nor dissatisfied": 3}, (1, 5)),
        ({"Excellent": 5, "Very good": 4, "Good": 3, "Fair": 2, "Poor": 1, "Don't know": None}, (1, 5)),
        ({"Excellent": 5, "Very good": 4, "Average": 3, "Poor": 2, "Terrible": 1}, (1, 5)),
        ({"True": 1, "False": 0}, (0, 1)),
        ({"1": 1, "0": 0}, (0, 1)),
        ({"👍🏽": 1, "👎": 0}, (0, 1)),
        ({"Recommended": 1, "Not Recommended": 0}, (0, 1)),
        ({"good": 1, "bad": 0, "offered": None, "unoffered": None, "Not Offered": None}, (0, 1)),
    ],
)
def test_ratings_as_people_write_them(expected, scale):
    ratings = read_ratings(Counter(list(expected)))
    assert ({cell: ratings.values.get(cell) for cell in expected}, ratings.scale) == (expected, scale)


@pytest.mark.parametrize("cells", [["0.9", "0.7", "1"], ["London", "York"], ["1500", "23000"], ["2026-01-05"], []])
def test_other_columns_are_not_ratings(cells):
    assert read_ratings(Counter(cells)) is None


def test_a_scale_that_runs_backwards_is_turned_round_and_can_be_stretched():
    ratings = read_ratings(Counter(["1", "2", "5", "9"]), (5, 1))
    assert ratings.values == {"1": 5, "2": 4, "5": 1}
    assert ratings.on((0, 10)) == {"1": 10, "2": 7.5, "5": 0}
