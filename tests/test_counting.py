"""Which rows count, as whom, and with which date, group and rating."""

import random

import pytest
from hypothesis import given, settings, strategies

from aspectra import AspectraError
from aspectra.database import connect
from aspectra.insights.tables import Tables
from benchmarks.made_results import record, summary_of

SHORT = ["Great!", "Love it", "Nice", "Works well", "Perfect", "Five stars"]


def analysed(records, **options):
    return summary_of(records, **options).reviews.analysed


def of_file(name, records):
    return [one | {"source": name, "row": row} for row, one in enumerate(records, 1)]


def distinct(count, **fields):
    return [record(text=f"Fine for {n} days", **fields) for n in range(count)]


def test_two_people_who_write_the_same_are_two():
    chance = random.Random(0)
    records = [record(text=chance.choice(SHORT), rating=5, date="2026-01-13", product_id="A1") for _ in range(2000)]
    assert analysed(records) == 2000
    assert analysed([record(text="Great!", user=name) for name in ("ann", "bo")]) == 2


@pytest.mark.parametrize("fields", [{"user": "ann"}, {"review_id": 17}, {"created": "2026-01-13 09:41:07"}])
def test_a_copy_that_says_whose_it_is_counts_once(fields):
    tally = summary_of([record(text="Great!", **fields), record(text="Bad", **fields)] * 2).reviews
    assert (tally.analysed, tally.skipped["duplicate"]) == (2, 2)


def test_a_repeated_block_counts_once_with_its_short_rows():
    chance = random.Random(0)
    rows = [record(text=chance.choice([*SHORT, f"Good for {n} things"]), rating=5) for n in range(300)]
    pasted = [*rows, *rows[40:140], *distinct(5), *rows[200:260]]
    assert analysed(pasted) == 305
    assert analysed([one | {"fields": {"column_1": str(n), **one["fields"]}} for n, one in enumerate(pasted)]) == 305


def test_exports_that_overlap_count_once_under_any_headers():
    rows = [(SHORT[n % 6], f"u{n}", f"2026-01-13 10:{n:02}:00", 1 + n % 5) for n in range(50)]
    first = [record(text=t, column="Review", user=u, time=at, rating=r) for t, u, at, r in rows[:30]]
    second = [record(text=t, column="review", Stars=f"{r}.0", Author=u, Date=at) for t, u, at, r in rows[:19:-1]]
    summary = summary_of(of_file("a.csv", first) + of_file("b.csv", second))
    assert (summary.reviews.analysed, len(summary.sections)) == (50, 1)
    assert (summary.overview.ratings.rated, sum(summary.overview.trend.reviews)) == (50, 50)


def test_a_file_that_is_given_twice_counts_once():
    assert analysed(of_file("a.csv", distinct(20)) * 2) == 20


def test_an_export_saved_again_under_its_name_keeps_its_own_headers():
    records = of_file("a.csv", distinct(4, date="2026-01-13", rating=2))
    records += of_file("a.csv", [record(text=text, Submitted="2026-02-13", stars=4) for text in SHORT[:4]])
    section = summary_of(records).overview
    assert (section.trend.reviews, section.ratings.average) == ((4, 4), 3)


def test_files_that_rate_on_different_scales_are_put_on_one():
    five = [record(text=f"Stay {n}", rating=1 + n % 5) for n in range(50)]
    ten = [record(text=f"Visit {n}", score=n % 11) for n in range(22)]
    summary = summary_of(of_file("a.csv", five) + of_file("b.csv", ten))
    assert (summary.overview.ratings.rated, summary.overview.ratings.average) == (72, 3)
    assert "rescaled" in summary.notes[0]


def test_thumbs_beside_stars_become_stars():
    thumbs = [record(text=f"Game {n}", voted_up=n < 30) for n in range(40)]
    ratings = summary_of(of_file("a.csv", thumbs) + of_file("b.csv", distinct(10, rating=4))).overview.ratings
    assert (ratings.highest, ratings.average) == (5, 4)


def test_one_file_settles_the_order_of_anothers_dates():
    records = of_file("a.csv", [record(date="13/01/2026")]) + of_file("b.csv", [record(date="01/02/2026")])
    assert summary_of(records).overview.trend.to == "2026-02-01"
    unclear = summary_of([record(date="01/02/2026"), record(date="03/04/2026")])
    assert unclear.overview.trend is None and "--date-order" in unclear.notes[0]


def test_each_row_of_a_respondent_keeps_its_date_group_and_rating():
    section = summary_of(
        [
            record(("wifi", "positive"), user="u1", date="2026-01-05", branch="Leeds", rating=5),
            record(("staff", "negative"), user="u1", date="2026-06-05", branch="York", rating=1),
        ],
        id="user",
        by="branch",
    ).overview
    assert (section.reviews.analysed, section.complaining) == (1, 1)
    assert [(g.name, g.reviews, g.complaining, g.rating) for g in section.groups.groups] == [
        ("Leeds", 1, 0, 5),
        ("York", 1, 1, 1),
    ]
    assert section.trend.complaints[0].counts == (0, 1)


def test_details_that_a_respondent_gave_once_go_for_all_their_answers():
    records = [record(("bed", "positive"), who="a", ward="East", rating=4), record(("food", "negative"), who="a")]
    section = summary_of(records, id="who", by="ward").overview
    assert [(group.name, group.complaining) for group in section.groups.groups] == [("East", 1)]
    assert section.ratings.rated == 1


@pytest.mark.parametrize(("first_id", "respondents"), [(1, 6), (4711, 3)])
def test_ids_that_only_number_a_files_rows_are_its_own(first_id, respondents):
    records = [
        one
        for name in ("a.csv", "b.csv")
        for one in of_file(f"/x/{name}", [record(text=f"{name} {n}", id=first_id + n) for n in range(3)])
    ]
    summary = summary_of(records, id="id", by="source")
    assert summary.reviews.analysed == respondents
    assert [(group.name, group.reviews) for group in summary.overview.groups.groups] == [("a.csv", 3), ("b.csv", 3)]


def test_languages_are_groups_and_skipped_ones_are_named():
    records = [record(text=f"Fine {n}") | {"language": code} for n, code in enumerate(["en", "en", "es"])]
    records += [record(text=f"Gut {n}") | {"language": "de", "status": "unsupported_language"} for n in range(2)]
    summary = summary_of(records, by="Language")
    assert [(group.name, group.reviews) for group in summary.overview.groups.groups] == [("English", 2), ("Spanish", 1)]
    assert summary.reviews.skipped_languages == {"de": 2} and "(2 German)" in summary.written


def test_nested_and_awkward_columns_can_be_groups():
    records = [record(text=text, shop={"name": "North"}, **{"it's a/b": "x"}) for text in SHORT]
    assert [summary_of(records, by=by).overview.groups.groups[0].name for by in ("shop.name", "it's a/b")] == [
        "North",
        "x",
    ]
    with pytest.raises(AspectraError, match=r"no column 'town'.*shop\.name"):
        summary_of(records, by="town")


@pytest.mark.parametrize(
    "wrong", [{"aspects": 5}, {"text": None}, {"status": "fine"}, {"sentences": [{"start": 0}]}, {"fields": 3}]
)
def test_a_damaged_result_is_refused(wrong):
    with pytest.raises(AspectraError, match="wrong value"):
        summary_of([record(), record() | {"row": 2} | wrong])


MENTIONS = strategies.tuples(
    strategies.sampled_from(["room", "Room", "rooms", "bed", "the bed", "view", "caf\ud83d", "\\ud83d", "a\0b"]),
    strategies.sampled_from(["positive", "negative", "neutral"]),
)


@settings(max_examples=10)
@given(strategies.lists(strategies.lists(MENTIONS, max_size=4), min_size=1, max_size=12), strategies.randoms())
def test_the_figures_do_not_depend_on_row_order_or_block_size(reviews, chance):
    records = [
        record(*mentions, text=" ".join([*(term for term, _ in mentions), str(row)]), shop=row % 2) | {"row": row}
        for row, mentions in enumerate(reviews)
    ]
    whole = summary_of(records, by="shop").to_dict()
    chance.shuffle(records)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("aspectra.insights.loading.BLOCK_BYTES", 1000)
        patch.setattr("aspectra.insights.tables.BLOCK", 2)
        assert summary_of(records, by="shop").to_dict() == whole


def test_a_query_that_cannot_spill_gets_more_memory():
    with connect(memory=20_000_000) as connection:
        tables = Tables(connection)
        tables.run("""
            CREATE TABLE once AS SELECT 1;
            CREATE TABLE big AS SELECT list(range) AS numbers FROM range(4_000_000)
        """)
        assert tables.one("SELECT len(numbers) FROM big") == (4_000_000,)
