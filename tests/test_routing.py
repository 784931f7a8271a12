"""Each text goes to the model for its language, behind every door. The texts are model-written."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import json_lines

import aspectra
from aspectra import AspectraError, Stance
from aspectra.runtime import models

ENGLISH = ["Great", "Love it", "ok", "Terrible", "The soup was cold.", "Coq au vin was cold", "👍"]
FOREIGN = {
    "Die App stürzt ab": "de",
    "Service très lent": "fr",
    "Pessima app, si blocca sempre": "it",
    "La batería dura poco": "es",
    "Kötü uygulama": "tr",
    "Очень плохо": "ru",
    "الخدمة سيئة": "ar",
    "太慢了": "zh",
    "部屋が狭い": "ja",
    "배송이 느려요": "ko",
}
MIXED = "The room was lovely and clean. Pero el desayuno estaba frío y el camarero fue muy lento."
SWEDISH = "Rummet var smutsigt och personalen var otrevlig."


@pytest.fixture(scope="module")
def english():
    return aspectra.load("reviews-en")


@pytest.fixture(scope="module")
def multilingual():
    return aspectra.load("reviews-multi")


@pytest.fixture
def opened(monkeypatch):
    """The names of the models that have been opened."""
    names, real = [], models._open
    monkeypatch.setattr(models, "_open", lambda folder, manifest: names.append(manifest.name) or real(folder, manifest))
    return names


def test_english_keeps_its_answers_and_opens_one_model(english, opened):
    analyzer, options = aspectra.load(), {"topics": ["food"], "question": "What did you like?"}
    assert list(analyzer.analyze_many(ENGLISH, **options)) == list(english.analyze_many(ENGLISH, **options))
    assert analyzer.analyze(SWEDISH) == aspectra.Analysis(SWEDISH, "unsupported_language", language="sv")
    assert opened == ["reviews-en"]


def test_the_second_model_is_opened_once_by_many_threads(opened):
    analyzer = aspectra.load()
    with ThreadPoolExecutor(8) as pool:
        assert [analysis.language for analysis in pool.map(analyzer.analyze, FOREIGN)] == list(FOREIGN.values())
    assert opened == ["reviews-en", "reviews-multi"]


def test_foreign_short_and_mixed_texts_get_the_multilingual_answers(analyzer, multilingual):
    texts = [*FOREIGN, MIXED, "App lenta"]
    together = list(analyzer.analyze_many([*ENGLISH, *texts]))[len(ENGLISH) :]
    alone = list(map(multilingual.analyze, texts))
    assert together == alone and [a.vectors for a in together] == [a.vectors for a in alone]
    assert {analysis.status for analysis in together} == {"ok"}


def test_a_named_model_is_used_alone(english, multilingual):
    assert english.analyze("Die App stürzt ab").status == "unsupported_language"
    assert multilingual.analyze("The soup was cold.").vectors != english.analyze("The soup was cold.").vectors


def test_a_run_can_be_limited(analyzer):
    texts = ["The soup was cold.", "Die Suppe war kalt.", "La sopa estaba fría."]
    for languages in ("en,de", ["German", "EN-us"]):
        found = [(a.status, a.language) for a in analyzer.analyze_many(texts, languages=languages)]
        assert found == [("ok", "en"), ("ok", "de"), ("unsupported_language", "es")]
    for languages, message in (("sv", "does not read Swedish"), (["klingon"], "not a language")):
        with pytest.raises(AspectraError, match=message):
            analyzer.analyze("Fine", languages=languages)


def test_a_pool_opens_the_same_models(analyzer, multilingual):
    for sent in (analyzer, multilingual):
        assert pickle.loads(pickle.dumps(sent)).manifest == sent.manifest
    assert analyzer.manifest.name == "reviews-en+reviews-multi"


def test_appending_keeps_a_files_languages(command, tmp_path):
    (tmp_path / "may.txt").write_text(f"Die Suppe war kalt.\nLa sopa estaba fría.\n{SWEDISH}\n", "utf-8")
    (tmp_path / "june.txt").write_text("Das Bett war hart.\nLa cama era muy dura.\n", "utf-8")
    summary = command("analyze", "may.txt", "--languages", "de", "-o", "out.jsonl").stderr
    assert "(1 Spanish, 1 Swedish)" in " ".join(summary.split())
    refusal = command("analyze", "june.txt", "--languages", "es", "-o", "out.jsonl", "--append", fails=True)
    assert "other languages" in refusal.stderr
    command("analyze", "june.txt", "-o", "out.jsonl", "--append", "-q")
    records = json_lines((tmp_path / "out.jsonl").read_text("utf-8"))
    assert [record["language"] for record in records if record["status"] == "ok"] == ["de", "de"]


def test_the_pair_and_its_models_count_as_one_in_a_trend(analyzer, english, tmp_path):
    paths = [tmp_path / "pair.jsonl", tmp_path / "english.jsonl"]
    for path, used in zip(paths, (analyzer, english), strict=True):
        aspectra.summarize(["The soup was cold.", "Die Suppe war kalt."], output=path, analyzer=used).close()
    with aspectra.summarize(paths, analyzer=analyzer) as summary:
        assert len(summary.models) == 2 and not any("different models" in note for note in summary.notes)


def test_questions_and_headings_are_understood_in_their_language(analyzer):
    assert analyzer.stance("Was hat Ihnen nicht gefallen?") is Stance.DISLIKES
    assert analyzer.stance("¿Qué es lo que más le gustó?") is Stance.LIKES
    analysis = analyzer.analyze("Vorteile: das Frühstück\nNachteile: der Parkplatz")
    assert [(a.term, a.sentiment) for a in analysis.aspects] == [("Frühstück", "positive"), ("Parkplatz", "negative")]


@pytest.mark.parametrize("topic", ["battery", "Akkulaufzeit", "电池"])
def test_a_topic_in_any_language_finds_all(analyzer, topic):
    texts = ["La batería dura poco", "Akku ist schnell leer", "battery dies fast", "La pantalla es preciosa"]
    assert [bool(a.topics) for a in analyzer.analyze_many(texts, topics=[topic])] == [True, True, True, False]
