"""What a report says has changed, costs stars, or differs between groups."""

import random

import numpy as np
import pytest

from aspectra import AspectraError
from aspectra.insights.changes import find_change
from aspectra.insights.statistics import exact_test
from benchmarks import claims
from benchmarks.made_results import record, summary_of


def month(day, reviews, complaints, term="wifi", **fields):
    """Exactly so many complaints."""
    return [record((term, "negative" if n < complaints else "positive"), date=day, **fields) for n in range(reviews)]


def year(complaints, reviews=40, number=2026, **fields):
    return [one for m, n in enumerate(complaints, 1) for one in month(f"{number}-{m:02}-15", reviews, n, **fields)]


def wifi(records, **options):
    return next(theme for theme in summary_of(records, **options).overview.themes if theme.name == "wifi")


def said(change):
    return change.verdict, change.since


def test_a_change_is_dated():
    summary = summary_of(claims.year(0, rise=0.25))
    assert claims.finds_the_rise(summary) == (True, True) and "worse since November 2026" in summary.written
    (found,) = (c for c in summary.overview.trend.comparisons if c.kind == "found" and c.changes[0].theme == "wifi")
    assert (found.before, found.after, found.reviews_after) == ("2026-01 to 2026-10", "2026-11 to 2026-12", 120)


def test_a_period_that_has_just_begun_hides_nothing():
    change = wifi(year([3] * 11 + [16]) + month("2027-01-01", 2, 0)).trend.change
    assert said(change) == ("worse", "December 2026") and change.before == 7.5


@pytest.mark.parametrize("stray", ["2016-03-02", "2062-03-02"])
def test_a_stray_date_changes_nothing(stray):
    summary = summary_of(year([2, 2, 2, 2, 15, 15]) + month(stray, 1, 0))
    assert summary.overview.trend.unit == "month" and "1 review dated far" in summary.notes[0]
    assert said(summary.overview.themes[0].trend.change) == ("worse", "May 2026")


def test_a_recent_change_is_found_by_month_in_years_of_reviews():
    records = [one for number in range(2018, 2026) for one in year([1] * 12, 15, number)] + year([1] * 10 + [9, 9], 15)
    assert said(wifi(records).trend.change) == ("worse", "November 2026")


def test_a_problem_that_came_and_went_is_better():
    assert said(wifi(year([1] * 6 + [25] * 4 + [1, 1], 60)).trend.change) == ("better", "November 2026")


def test_a_shift_from_the_mix_is_no_change():
    records = year([36] * 3 + [4] * 3, 90, shop="Old")[:270] + year([0, 0, 0, 4, 4, 4], 10, shop="Old")[30:]
    records += year([1, 1, 1], 10, shop="New") + year([0, 0, 0, 9, 9, 9], 90, shop="New")[270:]
    assert wifi(records).trend.change.verdict == "better"
    summary = summary_of(records, by="shop")
    change = summary.overview.themes[0].trend.change
    assert (change.verdict, change.mix, change.expected) == ("no clear change", True, change.after)
    assert "The mix of shop changed" in summary.written


def test_a_change_that_the_mix_hides_is_found():
    records = month("2026-01-15", 400, 160, shop="Old") + month("2026-01-15", 100, 2, shop="New")
    records += month("2026-02-15", 100, 62, shop="Old") + month("2026-02-15", 400, 100, shop="New")
    assert [wifi(records, by=by).trend.change.verdict for by in (None, "shop")] == ["no clear change", "worse"]


def test_since_compares_at_a_date_and_says_what_is_new():
    records = year([10] * 6) + month("2026-05-20", 12, 12, "login") + month("2026-05-10", 5, 0, "login")
    summary = summary_of(records, since="16 May 2026")
    since = summary.overview.trend.comparisons[0]
    assert (since.kind, since.reviews_before, since.reviews_after) == ("since", 205, 52)
    assert [(c.theme, c.verdict) for c in since.changes if c.new] == [("login", "worse")]
    assert "“login” are new since 16 May 2026" in summary.written
    assert "Nothing can be compared" in summary_of(records, since="2030-01-01").notes[0]


def test_people_who_answer_every_month_do_not_make_the_longer_side_look_worse():
    records = [
        record(("wifi", "negative" if person % 12 == m else "positive"), date=f"2026-{m + 1:02}-15", user=person)
        for m in range(12)
        for person in range(120)
    ]
    since = wifi(records, id="user", since="2026-11-01").trend.since
    assert (since.before, since.after, since.verdict) == (8.3, 8.3, "no clear change")


@pytest.mark.parametrize(
    ("records", "since"), [(year([1]), "soon"), (year([1]), "03/04/2026"), ([record()], "2026-01-01")]
)
def test_since_needs_a_clear_date_and_dated_reviews(records, since):
    with pytest.raises(AspectraError, match="--since"):
        summary_of(records, since=since)


def test_the_rating_over_time():
    records = month("2026-01-15", 30, 0, rating=5) + month("2026-03-15", 30, 0, rating=2)
    assert summary_of(records).overview.trend.ratings == (5, None, 2)


def test_groups_that_differ_beyond_chance():
    records = [one for shop, n in (("A", 40), ("B", 8), ("C", 10)) for one in month("", 100, n, shop=shop)]
    records += month("", 4, 4, shop="D")
    summary = summary_of(records, by="shop")
    rates = summary.overview.themes[0].groups
    assert [(r.group, r.share, r.verdict) for r in rates] == [
        ("A", 40, "worse"),
        ("B", 8, "better"),
        ("C", 10, "better"),
        ("D", 100, None),
    ]
    assert "A does worse than the rest on complaints about “wifi”: 40% against 11%." in summary.written


def test_of_two_groups_each_is_compared_with_the_other_by_name():
    summary = summary_of(month("", 100, 5, shop="Ours") + month("", 100, 40, shop="Theirs"), by="shop")
    assert "Theirs does worse than Ours on complaints about “wifi”: 40% against 5%." in summary.written


def test_noise_rarely_makes_a_claim():
    assert sum(len(claims.claims(summary_of(claims.year(seed), by="branch"))) for seed in range(8)) <= 1


def test_the_search_for_a_date_keeps_to_its_error_rate():
    sizes, chance = np.full((2, 12), 30), np.random.default_rng(0)
    chances = [find_change(chance.binomial(sizes, [[0.05], [0.3]]), sizes).p for _ in range(600)]
    assert np.mean(np.array(chances) < 0.05) <= 0.05


def test_the_stratified_test_agrees_with_shuffling():
    hits, size, side, chance = np.array([6, 20]), np.array([40, 50]), np.array([10, 20]), random.Random(0)
    drawn = np.array(
        [
            sum(sum(i < h for i in chance.sample(range(n), k)) for h, n, k in zip(hits, size, side, strict=True))
            for _ in range(20_000)
        ]
    )
    counts = np.bincount(drawn)
    assert exact_test(15, hits, size, side) == pytest.approx(counts[counts <= counts[15]].sum() / 20_000, abs=0.003)
