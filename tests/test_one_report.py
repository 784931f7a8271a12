"""Reviews in several languages make one report. They are model-written."""

import pytest

import aspectra
from aspectra.highlight import left_to_right
from benchmarks.made_results import record, summary_of

BATTERY = {
    "en": ["The battery dies fast", "Battery drains too quickly", "The battery does not last", "Battery life is short"],
    "es": ["La batería dura poco", "La batería se agota muy rápido", "La batería dura muy poco", "La batería no dura"],
    "de": ["Akku ist schnell leer", "Der Akku ist sehr schnell leer", "Der Akku hält nicht lange"],
}
DELIVERY = {
    "es": ["La entrega fue muy lenta", "La entrega tardó demasiado", "La entrega es lenta", "Entrega muy lenta"],
    "ar": ["التوصيل بطيء جدا", "التوصيل بطيء", "التوصيل متأخر جدا", "التوصيل متأخر"],
    "zh": ["送货太慢了", "送货太慢", "送货很慢", "送货速度很慢"],
}
PRAISE = ["The screen is bright", "The screen is very sharp", "I love the screen", "The camera takes good photos"]


def problems(summary):
    return {point.name: point.reviews for point in summary.points if point.kind == "problem"}


def test_one_point_and_one_theme_gather_every_language(analyzer):
    texts = [text for of_language in BATTERY.values() for text in of_language]
    with aspectra.summarize([*texts, *PRAISE], analyzer=analyzer, by="language") as summary:
        ((name, reviews),) = problems(summary).items()
        assert "battery" in name.lower() and reviews >= len(texts) - 1
        theme = summary.overview.themes[0]
        assert theme.name == "battery" and {"batería", "Akku"} <= {member.term for member in theme.members}
        assert summary.reviews.languages == {"en": 8, "es": 4, "de": 3}
        assert [group.name for group in summary.overview.groups.groups] == ["English", "Spanish", "German"]


def test_a_point_that_only_foreign_reviews_make_is_named_in_the_main_language(analyzer):
    with aspectra.summarize([*DELIVERY["es"], *PRAISE, *BATTERY["en"]], analyzer=analyzer) as summary:
        (point,) = (point for point in summary.points if "deliver" in point.name.lower())
        assert {quote.text for quote in point.quotes} <= set(DELIVERY["es"])


ASKING = ["Falta o idioma português, por favor adicionem", "Por favor, coloquem em português"]
ASKING += ["Deviam traduzir para português", "Gostaria de ter a língua portuguesa", "Adicionem a língua portuguesa"]
QUIET = ["El sitio es muy silencioso", "Muy silencioso", "Es silenciosa", "Super silencioso"]


@pytest.mark.parametrize(("texts", "name"), [(ASKING, "Add more languages"), (QUIET, "Very quiet")])
def test_a_translated_name_brings_in_no_thing_that_its_reviews_lack(analyzer, texts, name):
    with aspectra.summarize([*texts, *PRAISE, *BATTERY["en"]], analyzer=analyzer) as summary:
        assert [point.name for point in summary.points if point.quotes[0].text in texts] == [name]


def test_one_customers_story_names_no_point_in_another_language_either(analyzer):
    texts = ["Ik wil een bank app", "Ik wil een bank app!", "Ik wil gewoon een bank app", "Ik wil een echte bank app"]
    with aspectra.summarize([*texts, *PRAISE, *BATTERY["en"]], analyzer=analyzer) as summary:
        assert summary.points and not [point for point in summary.points if point.name.startswith("Ik ")]


@pytest.mark.parametrize(("language", "word"), [("es", "entrega"), ("ar", "توصيل"), ("zh", "慢")])
def test_a_file_without_english_gets_its_points(analyzer, language, word):
    with aspectra.summarize(DELIVERY[language], analyzer=analyzer) as summary:
        ((name, reviews),) = problems(summary).items()
        assert word in name.lower() and reviews >= 3


def test_a_review_is_in_the_language_of_its_longest_text_and_a_lone_word_proves_none():
    written = [(1, "title", "Top app", "en"), (1, "body", "Der Akku hält lange", "de"), (2, "body", "Super!", "fr")]
    written += [(3, "title", "", None), (3, "body", "Sehr gut gemacht", "de")]
    records = [record(text=text, column=column) | {"row": row, "language": code} for row, column, text, code in written]
    summary = summary_of(records, by="language")
    assert summary.reviews.languages == {"de": 3}
    assert [(group.name, group.reviews) for group in summary.overview.groups.groups] == [("German", 3)]


def test_a_long_text_without_spaces_is_a_copy_and_a_short_one_is_not():
    texts = ["房间很小而且晚上非常吵闹，早餐也不好吃，前台的态度很差，下次不会再来了"] * 2 + ["很好，下次再来"] * 2
    summary = summary_of([record(text=text) | {"row": row} for row, text in enumerate(texts, 1)])
    assert summary.reviews.skipped["duplicate"] == 1


def test_figures_stay_to_the_right_of_an_arabic_name(analyzer, page, tmp_path):
    assert left_to_right("“بطيء جدا” (4, 50%)") == "“بطيء جدا\u200e” (4, 50%)"
    with aspectra.summarize(DELIVERY["ar"], analyzer=analyzer) as summary:
        summary.save(tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    name, count = (link.bounding_box() for link in page.locator(".short p a").all()[:2])
    assert (count["y"], count["x"]) > (name["y"] + 5, 0) or count["x"] > name["x"]
    assert page.locator("q").first.evaluate("quote => getComputedStyle(quote).direction") == "rtl"
