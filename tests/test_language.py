import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aspectra.text.language import is_foreign, language_of, main_languages
from aspectra.text.language_names import language_name

FOREIGN = {
    "La comida estaba muy buena pero el servicio fue bastante lento.": "es",
    "Die App stürzt ab": "de",
    "SERVICE TRÈS LENT": "fr",
    "Pessima app, si blocca sempre": "it",
    "nao funciona direito": "pt",
    "Slechte app": "nl",
    "Kötü uygulama": "tr",
    "Очень плохой сервис": "ru",
    "Дуже поганий сервіс": "uk",
    "Huono palvelu": "fi",
    "บริการแย่มาก": "th",
    "बहुत खराब सेवा": "hi",
    "差": "zh",
    "部屋が狭かった": "ja",
}
SLOPPY = ["ok", "gr8 app luv it", "baaad servise", "Gnocchi al pesto superb", "Coq au vin cold", "meh ¯\\_(ツ)_/¯"]


@pytest.mark.parametrize(("text", "code"), FOREIGN.items())
def test_foreign_texts_are_named(text, code):
    assert language_of(text) == language_of(text, ["*"]) == code


@pytest.mark.parametrize("text", SLOPPY)
def test_sloppy_english_is_english(text):
    assert language_of(text) == "en"


@pytest.mark.parametrize("text", ["", "xxx xxxxx", "5/5 👍\x00\ud83d", "¯\\_(ツ)_/¯"])
def test_a_text_without_words_has_no_language(text):
    assert language_of(text) is None


def test_a_text_that_is_partly_english_is_read():
    both = "La comida estaba muy buena pero el servicio fue lento. The food was very good but the waiter was slow."
    assert language_of(both) == "en"


def test_the_expected_language_gets_the_benefit_of_the_doubt():
    assert [language_of("hotel excelente", [code]) for code in ("es", "pt")] == ["es", "pt"]
    assert language_of("Das Zimmer war schmutzig", ["es"]) == "de"


def test_what_a_model_skips():
    assert is_foreign("es", ["en"]) and not is_foreign("es", ["en", "es"]) and not is_foreign(None, ["en"])
    assert not is_foreign("es", ["*"]) and not is_foreign("es", ["gl"])  # Galician is not in the table


def test_an_analysis_has_its_language(analyzer):
    found = analyzer.analyze_many(["The soup was cold.", "Keitto oli kylmää.", "👍", ""])
    expected = [("ok", "en"), ("unsupported_language", "fi"), ("ok", None), ("empty", None)]
    assert [(analysis.status, analysis.language) for analysis in found] == expected


def test_main_languages():
    assert main_languages(["The soup was cold."] * 30 + ["Die Suppe war kalt."] * 5 + ["Slechte app"]) == ["en", "de"]


@given(st.text(st.characters(), max_size=30))
def test_any_text_gets_a_known_language_or_none(text):
    code = language_of(text)
    assert code is None or language_name(code) != code


def test_real_reviews_from_other_sources(data):
    def texts(pattern):
        return [t for path in data.glob(pattern) for t in re.findall("<text>(.*?)</text>", path.read_text("utf-8"))]

    foreign, english = texts("semeval/2016-multilingual/*"), texts("semeval/201[46]/*_test.xml")
    assert sum(language_of(text) == "en" for text in foreign) <= 0.02 * len(foreign)
    assert sum(language_of(text) not in ("en", None) for text in english) <= 0.001 * len(english)
