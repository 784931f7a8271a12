import json
import random
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from conftest import write_json_lines
from scipy import stats

from aspectra import AspectraError
from aspectra.insights import statistics
from benchmarks.made_results import numbered, record, summary_of

THEMES = ["battery", "screen", "price", "cable", "sound", "case", "manual", "camera"]


def figures(records, **options):
    return summary_of(records, **options).to_dict()


def section(records, **options):
    return figures(records, **options)["sections"][0]


def names(entries):
    return [entry["theme"] for entry in entries]


def moved(trend):
    return {
        (c["theme"], c["verdict"])
        for w in trend["comparisons"]
        for c in w["changes"]
        if c["verdict"] in ("worse", "better")
    }


def year_of_reviews(seed, rate=lambda theme, month, shop: 0.1):
    chance = random.Random(seed)
    for _ in range(1200):
        month, shop = chance.randint(1, 12), chance.choice(["North", "South"])
        complaints = [(theme, "negative") for theme in THEMES if chance.random() < rate(theme, month, shop)]
        yield record(*complaints, date=f"2026-{month:02}-15", shop=shop)


def test_themes_group_spellings_and_count_reviews():
    records = [
        record(("Batteries", "negative"), ("battery life", "negative")),
        record(("battery", "positive"), ("Wi-Fi", "neutral")),
        record(("battery", "positive"), ("Battery", "negative"), ("wifi", "positive")),
        record(("room", "positive"), ("room service", "negative")),
        record(("phone", "positive"), overall=True),
    ]
    found = section(records)
    assert [(theme["name"], theme["reviews"]) for theme in found["themes"]] == [
        ("battery", 3),
        ("wi-fi", 2),
        ("room", 1),
        ("room service", 1),
    ]
    battery = found["themes"][0]
    assert (battery["positive"], battery["negative"], battery["mixed"], battery["net"]) == (1, 1, 1, 0)
    assert {member["term"] for member in battery["members"]} == {"battery", "batteries", "battery life"}
    assert found["overall"]["positive"] == 1


def test_a_themes_file_merges_renames_and_hides(tmp_path):
    (tmp_path / "themes.txt").write_text("Display: screens, monitor\nhide: thing\noverall: Echo\n")
    records = [record((term, "negative")) for term in ("screen", "monitor", "display", "things", "echo")]
    found = section(records, themes=tmp_path / "themes.txt")
    assert [(theme["name"], theme["reviews"]) for theme in found["themes"]] == [("Display", 3)]
    assert found["overall"]["reviews"] == 1


def test_a_themes_file_parts_a_word_from_its_plural(tmp_path):
    (tmp_path / "themes.txt").write_text("Windows: glass\nEyewear: glasses, spectacles\n")
    records = [record((term, "negative")) for term in ("glass", "glasses", "Glasses", "spectacles")]
    found = section(records, themes=tmp_path / "themes.txt")
    assert [(theme["name"], theme["reviews"]) for theme in found["themes"]] == [("Eyewear", 3), ("Windows", 1)]


def test_three_mentions_and_wishes_are_not_headlines():
    records = [record(("cable", "positive")), record(("manual", "negative"))] * 3
    records += [record(("sound", "positive"))] * 8 + [record(("sound", "neutral"))] * 4
    records += [record(("dark mode", "positive"), request=True)] * 20 + [record(("battery", "negative"))] * 5
    records += [record(text="it just hangs", sentiment="negative")] * 2
    found = section(records)
    assert (names(found["strengths"]), names(found["problems"])) == (["sound"], ["battery"])
    assert names(found["requests"]["themes"]) == ["dark mode"]
    assert found["uncovered_complaints"] | {"quotes": []} == {"reviews": 2, "share": 20.0, "quotes": []}


def test_denominators():
    long = "the battery ran out before lunch on every single day of the whole trip"
    records = [
        record(("battery", "negative"), text=text, who="a")
        for text in (long, long.upper().replace("BATTERY", "battery"))
    ]
    records += [
        record(text=text, who=who) for text, who in [("N/A", "b"), ("Did not answer", "c"), ("-", "a"), ("", "")]
    ]
    records += [record(("battery", "negative"), who="a")] * 2
    skipped = {"duplicate": 1, "unsupported_language": 0, "too_long": 0, "placeholder": 3, "empty": 1}
    assert figures(records)["reviews"] == {
        "total": 8,
        "analysed": 3,
        "skipped": skipped,
        "skipped_languages": {},
        "languages": {},
    }
    by_person = section(records, id="WHO")
    assert (by_person["reviews"]["total"], by_person["themes"][0]["reviews"]) == (4, 1)


def test_a_title_and_a_body_are_one_review():
    records = [record(("bed", "positive"), column=column) | {"row": 1} for column in ("title", "body")]
    assert section(records)["themes"][0]["reviews"] == 1


def rated(spell=str):
    chance = random.Random(0)
    for _ in range(600):
        battery, cable = chance.random() < 0.2, chance.random() < 0.2
        mentions = [("battery", "negative")] * battery + [("cable", "negative")] * cable
        yield record(*mentions or [("sound", "positive")], Stars=spell(chance.choice([4, 5]) - 2 * battery))


@pytest.mark.parametrize("spell", [int, float, "{} stars".format, "{},0".format, "{}/5".format, "★".__mul__])
def test_a_planted_loss_of_stars_is_found(spell):
    (loss,) = section([*rated(spell), record(Stars=99)])["ratings"]["losses"]
    assert loss["theme"] == "battery" and loss["low"] < -2 < loss["high"]


def test_ratings_that_run_against_the_text_stop_the_report():
    backwards = [*rated(lambda stars: 6 - stars), record(Stars=6)]
    with pytest.raises(AspectraError, match="--rating-scale 5-1"):
        figures(backwards)
    found = figures(backwards, rating_scale="5-1")
    assert found["sections"][0]["ratings"]["losses"] == section(rated())["ratings"]["losses"]
    assert "1 values" in found["notes"][0]


def test_a_planted_change_is_found_and_placed():
    records = list(
        year_of_reviews(
            0, lambda theme, month, shop: 0.45 if (theme, shop) == ("screen", "North") and month > 6 else 0.1
        )
    )
    found = section(records, by="shop")
    groups = {group["name"]: moved(group["trend"]) for group in found["groups"]["groups"]}
    assert ("screen", "worse") in moved(found["trend"]) & groups["North"]
    assert groups["South"] == set()
    records[0]["model"] = {"name": "b", "hash": "1"}
    mixed = figures(records)
    assert moved(mixed["sections"][0]["trend"]) == set() and "different models" in mixed["notes"][0]


def test_too_few_to_tell():
    records = [record(("bed", "negative"), date="2026-02-13"), record(date="2026-01-13")] * 9
    assert {c["verdict"] for w in section(records)["trend"]["comparisons"] for c in w["changes"]} == {"too few to tell"}


@pytest.mark.parametrize("table", [(3, 10, 9, 12), (0, 50, 8, 40), (500, 9000, 620, 9500), (5, 5, 5, 5)])
def test_fisher_agrees_with_scipy(table):
    a, n, b, m = table
    p = statistics.exact_test(a, *np.array([[a + b], [n + m], [n]]))
    assert p == pytest.approx(stats.fisher_exact([[a, n - a], [b, m - b]]).pvalue, rel=0.2 if p > 0.04 else 1e-6)


def test_the_net_interval_covers_the_truth():
    samples = np.random.default_rng(0).multinomial(15, [0.7, 0.1, 0.2], 1000)
    intervals = [statistics.net_interval(up, down, 15) for up, down, _ in samples]
    assert np.mean([low <= 60 <= high for _, low, high in intervals]) >= 0.93


def report(tmp_path, records, name="report.html", **options):
    summary_of(records, **options).save(tmp_path / name)
    return tmp_path / name


def test_every_hit_of_a_watched_topic_is_listed(tmp_path):
    records = [record(text=f"Sparks flew {n}", topics=[("safety", "negative")]) for n in range(70)]
    (theme,) = json.loads(report(tmp_path, records, "r.json", watch=["Safety"]).read_text())["sections"][0]["themes"]
    assert len(theme["hits"]) == 70


def test_the_command_gives_the_same_numbers_in_each_form(command, tmp_path):
    write_json_lines(tmp_path / "results.jsonl", numbered(rated()))
    for name in ("r.json", "r.xlsx"):
        command("report", "results.jsonl", "-o", name)
    themes = json.loads((tmp_path / "r.json").read_text())["sections"][0]["themes"]
    sheet = pd.read_excel(tmp_path / "r.xlsx", "Themes")
    assert sheet[["theme", "reviews", "net"]].values.tolist() == [[t["name"], t["reviews"], t["net"]] for t in themes]
    (tmp_path / "reviews.csv").write_text("text\nGood\n")
    assert "aspectra analyze" in command("report", "reviews.csv", "-o", "r.html", fails=True).stderr


def test_spellings_of_a_group_are_one_group():
    found = section([record(shop=name) for name in ("North", "north ", "NORTH.", "South", "")], by="Shop")
    assert {group["name"]: group["reviews"] for group in found["groups"]["groups"]} == {
        "North": 3,
        "South": 1,
        "(blank)": 1,
    }


def with_opinions(one, *words):
    for aspect, word in zip(one["aspects"], words, strict=True):
        aspect["opinions"] = [{"text": word, "start": 0, "end": 1}]
    return one


def test_a_topic_borrows_the_opinion_words_that_agree_with_it():
    mixed = record(("floor", "negative"), ("view", "positive"), topics=[("cleanliness", "negative")])
    (topic,) = [t for t in section([with_opinions(mixed, "Dirty", "lovely")])["themes"] if t["kind"] == "topic"]
    assert topic["opinions"] == {"positive": [], "negative": [{"words": "dirty", "mentions": 1}]}


def test_only_the_largest_themes_are_listed_and_ties_go_by_name():
    terms = [f"part{n:03}" for n in range(200)]
    records = [record((term, "negative"), (term, "positive")) for term in [*reversed(terms), "part199"]]
    found = section(records)
    assert [theme["name"] for theme in found["themes"]] == ["part199", *terms[:149]]
    assert Counter(theme["mixed"] for theme in found["themes"]) == {2: 1, 1: 149} and found["unlisted_themes"] == 50


def test_a_term_does_not_repeat_a_topic_in_the_headlines():
    assert names(section([record(("room", "negative"), topics=[("Rooms", "negative")])] * 5)["problems"]) == ["Rooms"]


@pytest.mark.parametrize(("each_day", "unit"), [(1, "month"), (5, "week")])
def test_a_small_file_gets_longer_periods(each_day, unit):
    records = [record(date=f"2026-{month}-{day}") for month in (7, 8) for day in range(1, 31)] * each_day
    assert section(records)["trend"]["unit"] == unit


@pytest.mark.parametrize(
    ("commoner", "rarer", "themes"),
    [
        ("work", "work life", 2),
        ("sea", "sea level", 2),
        ("custom", "customs", 2),
        ("balcony", "balconies", 1),
        ("developers", "devs", 1),
        ("wait", "waiting time", 1),
    ],
)
def test_terms_are_grouped_by_meaning(commoner, rarer, themes):
    assert len(section([record((term, "negative")) for term in (commoner, commoner, rarer)])["themes"]) == themes
