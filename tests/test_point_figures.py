"""Points as a report counts and presents them, surveys, and the forms of a report."""

import csv
import json
import random
import re
import tempfile

import pytest
from conftest import ROOT
from layouts import BAD, GOOD, LAYOUTS, guests

import aspectra
from aspectra import TopicQuery
from aspectra.insights.tables import ANY_COMPLAINT, COVERED
from benchmarks.made_results import numbered, record, saying, summary_of

LATE, LOST, RUDE = "The flight was late", "Bags were lost", "The crew were rude"
KIND, WISH = "The lounge is quiet", "Please add a vegan meal"
LATE_NAME, RUDE_NAME, KIND_NAME = "Flight was late", "Crew were rude", "Lounge is quiet"  # a name has no article


def flights():
    said = [(LATE,)] * 20 + [(LATE, LOST)] * 10 + [(LOST,)] * 5 + [(RUDE,)] * 8 + [("The pilot sang badly",)]
    records = [saying(*statements, rating=2) for statements in said]
    records += [saying(KIND, kind="strength", rating=5)] * 30 + [saying(WISH, kind="request", rating=4)] * 6
    return numbered(records + [saying(rating=4)] * 20)


@pytest.fixture(scope="module")
def summary():
    return summary_of(flights())


def counts(summary):
    return [(point.kind, point.rank, point.name, point.reviews) for point in summary.points]


def test_points_are_ranked_with_their_figures(summary):
    assert counts(summary) == [
        ("problem", 1, LATE_NAME, 30),
        ("problem", 2, LOST, 15),
        ("problem", 3, RUDE_NAME, 8),
        ("strength", 1, KIND_NAME, 30),
        ("request", 1, WISH, 6),
    ]
    late = summary.points[0]
    assert (late.share, late.share_low, late.share_high) == (30, 21.9, 39.6)
    assert late.stars.clear and late.stars.with_ == 2
    assert late.quotes[0].pieces == [[LATE, "negative"], ["."]]
    assert (summary.overview.complaining, summary.overview.coverage.reviews) == (44, 43)


def test_every_count_is_of_its_members(summary):
    members = dict(summary.tables.rows("SELECT subject, count(DISTINCT respondent) FROM members GROUP BY subject"))
    section = summary.overview
    assert all(members[shown.id] == shown.reviews for shown in (*section.points, *section.themes))
    assert (members[ANY_COMPLAINT], members[COVERED]) == (section.complaining, section.coverage.reviews)


def test_row_order_does_not_matter(summary):
    records = flights()
    random.Random(0).shuffle(records)
    assert counts(summary_of(records)) == counts(summary)


def test_the_table_of_points_and_reviews(summary, tmp_path):
    summary.save(tmp_path / "points.csv")
    header, *rows = csv.reader((tmp_path / "points.csv").read_text("utf-8-sig").splitlines())
    assert header == ["kind", "rank", "point", "source", "row", "quote"] and len(rows) == 89
    assert rows[30] == ["problem", "2", LOST, "/private/folder/reviews.csv", "21", f"{LOST}."]
    assert [int(row[4]) for row in rows[:30]] == list(range(1, 31))


def test_the_written_summary(summary, tmp_path):
    summary.save(tmp_path / "summary.md")
    written = (tmp_path / "summary.md").read_text("utf-8")
    main = f"“{LATE_NAME}” (30 reviews, 30%), “{LOST}” (15, 15%) and “{RUDE_NAME}” (8, 8%)"
    assert f"The main problems are {main}." in written
    assert "cover 98% of the reviews that complain" in written and written == str(summary)


def test_users_words_stay_words_in_markdown():
    written = summary_of([record(shop="![x](http://a.example/x) <b>\n# y")], by="shop", title="my_file*").written
    assert r"!\[x\](http://a.example/x) \<b\> # y" in written and written.startswith("# my_file\\*\n")


def test_a_handful_of_reviews_is_too_few_to_tell():
    summary = summary_of([saying(LATE), saying(LATE), saying(LOST)])
    assert summary.points == () and "too few to tell" in summary.written


def test_rare_points_that_are_new_or_costly_are_flagged():
    chance, things = random.Random(0), "seat meal screen blanket tray aisle toilet cabin ramp gate door lamp".split()  # noqa: SIM905
    records = [
        saying(
            f"The {chance.choice(things)} was dirty", date=f"2026-{1 + n % 12:02}-15", rating=chance.choice([3, 4, 5])
        )
        for n in range(720)
    ]
    records += [saying(LOST, date="2026-12-20", rating=4)] * 9
    records += [saying(RUDE, date=f"2026-{1 + n:02}-20", rating=1) for n in range(12)]
    summary = summary_of(records)
    assert {point.name: point.flags for point in summary.overview.flagged} == {RUDE_NAME: ("costly",), LOST: ("new",)}
    assert f"“{LOST}” is new since December 2026" in summary.written


def test_a_themes_file_hides_a_point_and_reports_idle_lines(tmp_path):
    (tmp_path / "themes.txt").write_text(f"hide: {LOST.lower()}\nCabin: crew\nDrinks: tea, coffee\n")
    summary = summary_of(flights(), themes=tmp_path / "themes.txt")
    assert counts(summary)[:2] == [("problem", 1, LATE_NAME, 30), ("problem", 2, RUDE_NAME, 8)]
    assert summary.notes == ("This line of the themes file matches nothing: Drinks: tea, coffee",)


def test_points_are_written_as_topics_and_come_back_under_their_new_names(analyzer, tmp_path):
    texts = [f"{said}, trip {n}." for n in range(12) for said in ("Our flight was cancelled", "The coffee was cold")]
    aspectra.summarize(texts, analyzer=analyzer).save(tmp_path / "points.txt")
    first, *_ = aspectra.load_topics(tmp_path / "points.txt")
    fixed = [TopicQuery("Ours", (first.name, *first.hints), "problem"), TopicQuery("Sharks attack", (), "problem")]
    points = {p.name: p for p in aspectra.summarize(texts, topics=fixed, analyzer=analyzer).points if p.fixed}
    assert first.kind == "problem" and points["Ours"].reviews >= 12 and points["Sharks attack"].reviews == 0


def test_a_later_topic_agrees_with_asking_at_once(analyzer, tmp_path):
    demo, topics = (
        ROOT / "examples" / "hotel_reviews.csv",
        ["breakfast", TopicQuery("wifi", ("internet",))],
    )
    at_once = aspectra.summarize(demo, topics=topics, watch=["wifi"], analyzer=analyzer)
    aspectra.summarize(demo, output=tmp_path / "results.jsonl", analyzer=analyzer)
    later = aspectra.summarize(tmp_path / "results.jsonl", topics=topics, watch=["wifi"], analyzer=analyzer)
    assert later.to_dict() == at_once.to_dict()
    assert all(theme.reviews for theme in later.overview.themes if theme.kind == "topic")


@pytest.mark.parametrize("form", ["json", "md", "csv", "txt", "html"])
def test_without_quotes_no_rare_word_appears(tmp_path, form):
    records = [saying("Nurse Zebedee was horrible", ward="Quimby")] * 4 + [saying(LATE, ward="East")] * 9
    for one in records:
        one["aspects"][0]["opinions"] = [{"text": one["text"].split()[-1], "start": 0, "end": 1}]
    records += [record(("flights", "negative"), topics=[("safety", "negative")], ward="East")] * 2
    summary = summary_of(records, quotes=False, by="ward", watch=["safety"])
    summary.save(tmp_path / f"report.{form}")
    assert not re.search("zebedee|horrible|quimby|flights", (tmp_path / f"report.{form}").read_text("utf-8"), re.I)
    (watched,) = (theme for theme in summary.overview.themes if theme.watched)
    assert (watched.hit_count, watched.hits, summary.points[0].reviews) == (2, (), 9)


def test_a_sites_label_is_left_out_of_quotes():
    records = [record(("bed", "negative"), text=f"✅ Trip Verified | The bed {n} sagged") for n in range(4)]
    assert summary_of(records).overview.themes[0].quotes["negative"][0].text.startswith("The bed")


def test_a_survey_has_a_section_for_each_question_and_one_for_all():
    liked, disliked = ({"question": q, "stance": s} for q, s in (("Best part?", "likes"), ("Worst part?", "dislikes")))
    records = []
    for row in range(8):
        records.append(saying(KIND, kind="strength", column="Best part?", team=row % 2) | liked | {"row": row})
        records.append(
            saying(LATE, "Our lounges were full", column="Worst part?", team=row % 2) | disliked | {"row": row}
        )
    summary = summary_of(records, by="team")
    best, worst = summary.sections
    assert [(s.question, s.stance, s.complaining) for s in summary.sections] == [
        ("Best part?", "likes", 0),
        ("Worst part?", "dislikes", 8),
    ]
    assert [point.name for point in best.points] == [KIND_NAME] and len(worst.points) == 2
    assert [(member.term, member.mentions) for member in best.themes[0].members] == [("lounge", 8)]
    assert (summary.all_questions.reviews.analysed, len(summary.points)) == (8, 3)
    assert {point.name: point.reviews for point in summary.overview.groups.groups[0].points}[LATE_NAME] == 4
    assert "read as asking what people dislike" in summary.written


def test_questions_that_differ_by_a_space_are_one():
    records = [
        record(text=f"Fine {n}", asked=wording) for n, wording in enumerate(["Any  news?", "Any news? ", "Why?"])
    ]
    summary = summary_of(records, question="asked")
    assert [(section.question, section.reviews.analysed) for section in summary.sections] == [
        ("Any news?", 2),
        ("Why?", 1),
    ]


def test_a_header_does_not_turn_praise_into_requests():
    section = summary_of([record(("staff", "positive"), column="Comments/suggestions")] * 8).overview
    assert ([strength.theme for strength in section.strengths], section.requests.reviews) == (["staff"], 0)


def test_the_net_promoter_score_counts_those_who_wrote_nothing():
    asked = "How likely are you to recommend us? (0-10)"
    scores = [10, 9, 9, 10, 9, 8, 7, 6, 0, 10]
    records = [record(text="" if n > 7 else f"Fine {n}", shop=n < 5, **{asked: s}) for n, s in enumerate(scores)]
    section = summary_of(records, by="shop").overview
    assert (section.nps.promoters, section.nps.passives, section.nps.detractors, section.nps.score) == (6, 2, 2, 40)
    assert [group.nps.score for group in section.groups.groups] == [100, -20]


def test_a_real_survey_export(analyzer, tmp_path):
    (tmp_path / "survey.csv").write_bytes(LAYOUTS["qualtrics.csv"].make(guests(20)))
    aspectra.summarize(tmp_path / "survey.csv", analyzer=analyzer).save(tmp_path / "r.json")
    report = json.loads((tmp_path / "r.json").read_text("utf-8"))
    assert [section["question"] for section in report["sections"]] == [GOOD, BAD]
    assert report["all_questions"]["nps"]["answers"] == 20


def test_a_products_name_is_the_product():
    records = [
        record((term, "negative"), text=f"Now {term} fails {n}") for n in range(12) for term in ("Zorblat", "WiFi")
    ]
    section = summary_of(records).overview
    assert ([theme.name for theme in section.themes], section.overall.reviews) == (["wifi"], 12)


def test_a_closed_summary_leaves_no_file(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with summary_of(flights()) as summary:
        assert list(tmp_path.iterdir())
    assert not list(tmp_path.iterdir()) and summary.points
    with pytest.raises(aspectra.AspectraError, match="closed"):
        summary.save(tmp_path / "r.csv")
    summary_of(flights())
    assert not list(tmp_path.iterdir())


def test_a_theme_does_not_repeat_its_points_change(analyzer):
    with aspectra.summarize(ROOT / "examples/hotel_reviews.csv", analyzer=analyzer) as summary:
        assert summary.written.count("new since August") == 1
