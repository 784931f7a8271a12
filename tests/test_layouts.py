from collections import Counter

import pytest

import aspectra
from aspectra.files.dates import read_dates
from aspectra.files.ratings import read_ratings
from aspectra.files.reviews import ReadOptions, read_reviews
from aspectra.files.roles import cell, find_roles
from tests.layouts import BAD, GOOD, LAYOUTS, NPS, guests


@pytest.mark.parametrize("count", [3, 12, 90])
@pytest.mark.parametrize("name", LAYOUTS)
def test_each_layout_is_read_unasked(tmp_path, name, count):
    layout, people, notices = LAYOUTS[name], guests(count), []
    (path := tmp_path / name).write_bytes(layout.make(people))
    reviews = list(read_reviews(path, ReadOptions(), notices.append))
    assert [review.question for review in reviews] == list(layout.questions) * count
    assert all(repr(question) in " ".join(notices) for question in layout.questions)
    rows = [review._asdict() for review in reviews[:: len(layout.questions)]]
    assert [(row["row"], row["text"]) for row in rows] == [
        (g.number + 1, g.liked if layout.questions[1:] else g.text) for g in people
    ]

    roles = find_roles(review._asdict() for review in reviews)
    dates, ratings = ([cell(row, column) for row in rows] for column in (roles.date, roles.rating))
    assert list(map(read_dates(dates).get, dates)) == [g.when.date() for g in people]
    assert list(map(read_ratings(Counter(ratings)).values.get, ratings)) == [getattr(g, layout.rating) for g in people]
    assert (roles.recommend and roles.label(roles.recommend)) == (NPS if layout.promoters else None)
    assert roles.identifying or name == "glassdoor.csv"


def test_a_column_is_named_by_its_code_or_its_question(tmp_path):
    (path := tmp_path / "survey.csv").write_bytes(LAYOUTS["qualtrics.csv"].make(guests(1)))
    reviews = list(read_reviews(path, ReadOptions(text_columns=["q5", GOOD], keep_columns=[NPS])))
    assert [(review.column, review.question) for review in reviews] == [("Q5", BAD), ("Q4", GOOD)]
    assert (reviews[0].fields, reviews[0].cell(NPS)) == ({"Q1": "10"}, "10")


def test_a_run_does_not_read_back_what_it_wrote_beside_its_input(tmp_path):
    (export := tmp_path / "booking.csv").write_bytes(LAYOUTS["booking.csv"].make(guests(6)))
    with aspectra.summarize(export, output=tmp_path / "results.jsonl") as summary:
        for kind in ("html", "json", "xlsx", "csv", "md", "txt"):
            summary.save(tmp_path / f"report.{kind}")
    assert {review.source for review in read_reviews(tmp_path, ReadOptions())} == {str(export)}
