import pytest

from aspectra.files.answers import is_placeholder
from aspectra.files.roles import cell, find_roles

DAYS, STARS, TENS = ["2026-01-05", "2026-02-06", "2026-03-07"], [5, 1, 3], [10, 0, 8]


def records(columns, texts=("Fine",) * 3, column="review"):
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)] or [{}] * len(texts)
    return [
        {"source": "a.csv", "row": number, "column": column, "text": text, "fields": fields}
        for number, (text, fields) in enumerate(zip(texts, rows, strict=True), 1)
    ]


@pytest.mark.parametrize(
    ("names", "chosen"),
    [
        (["reviewTime", "unixReviewTime"], "reviewTime"),
        (["updated_at", "created_at"], "created_at"),
        (["Start time", "Completion time"], "Start time"),
        (["date_flown", "Developer Reply Date", "Date"], "Date"),
        (["Date of birth", "Horodateur"], "Horodateur"),
        (["Date of birth", "reply_date", "App version"], None),
    ],
)
def test_the_date_is_when_the_review_was_written(names, chosen):
    assert find_roles(records(dict.fromkeys(names, DAYS))).date == chosen


def test_a_choice_among_dates_is_told_and_can_be_overruled():
    sample = records({"created": DAYS, "updated": DAYS})
    assert find_roles(sample).notes == ("The date is taken from 'created', not 'updated' (--date chooses).",)
    assert [find_roles(sample, date=name).date for name in ("UPDATED", "none")] == ["updated", None]


@pytest.mark.parametrize(
    ("columns", "chosen"),
    [
        ({"sentiment_score": STARS, "Q_RecaptchaScore": [1, 1, 1], "helpful_rating_count": STARS}, None),
        ({"toxicity score": STARS, "predicted_rating": STARS, "thumbsUpCount": [0, 1, 0]}, None),
        ({"food_rating": STARS, "Stars": STARS}, "Stars"),
        ({"food_rating": STARS, "staff_rating": STARS}, None),
        ({"votes_up": [0, 1, 0], "voted_up": [True, False, True]}, "voted_up"),
        ({"Rate the parking": STARS, "Overall, how satisfied are you?": STARS}, "Overall, how satisfied are you?"),
        ({"How many people were in your party?": STARS}, None),
        ({"attributes": [{"rating": 5}] * 3}, "attributes.rating"),
    ],
)
def test_the_rating_is_the_writers_own(columns, chosen):
    assert find_roles(records(columns)).rating == chosen


def test_what_cannot_be_read_is_told():
    roles = find_roles(records({"date": ["3 days ago"] * 3, "rating": ["A+"] * 3}))
    assert (roles.date, roles.rating) == (None, None)
    assert ["cannot be read" in note for note in roles.notes] == [True, True]


def test_only_a_recommendation_from_0_to_10_is_a_promoter_question():
    question = "How likely are you to recommend us to a friend?"
    assert find_roles(records({question: TENS, "stars": STARS})).recommend == question
    assert find_roles(records({question: TENS})).rating == question
    assert find_roles(records({question: STARS, "score": TENS, "recommend": [1, 0, 1]})).recommend is None


def test_files_with_other_headers_line_up():
    first = find_roles(records({"date": DAYS, "rating": STARS, "Branch Name": "abc"}))
    second = find_roles(records({"Posted": DAYS, "stars": STARS, "branch_name": "abc"}))
    assert [first.key(c) for c in ("Review", "date", "rating", "Branch Name")] == [
        second.key(c) for c in ("body", "Posted", "stars", "branch_name")
    ]
    assert find_roles(records({}, column="Kommentar")).key("Kommentar") == "text"
    assert len({first.key(column) for column in ("review", "title", "pros", "cons")}) == 4


def test_what_tells_rows_apart():
    times = [f"{day} 10:0{n}" for n, day in enumerate(DAYS)]
    columns = {"user": "abc", "Review ID": "123", "product_id": "123", "branch": "abc", "date": DAYS, "at": times}
    assert find_roles(records(columns)).identifying == ("user", "Review ID", "at")
    assert find_roles(records({"Email": ["anonymous"] * 9}, ["Fine"] * 9)).identifying == ()


def test_cells():
    (record,) = records({"author": [{"name": " Al "}], "Stars": [5], "gap": [None]}, ["Fine"])
    assert [cell(record, c) for c in ("author.name", "stars", "gap", "other", "source")] == ["Al", "5", "", "", "a.csv"]


def test_a_sites_labels_are_told_from_a_writers_own_opening():
    own = ["Great food | slow service", "Update: it broke", "(Not kidding) the best"]
    labelled = ["✅ Trip Verified |  Late again", "[Collected in a promotion] Nice", "[Collected in a promotion] Bad"]
    roles = find_roles(records({}, own + labelled))
    assert [text[roles.text_start(text) :] for text in own + labelled] == [*own, "Late again", "Nice", "Bad"]


def test_placeholders():
    assert all(map(is_placeholder, ["No Negative", " No Positive ", "n/a", "--", "[deleted]", "No comments."]))
    assert not any(map(is_placeholder, ["No parking", "None of the lights worked", "Nothing worked"]))
