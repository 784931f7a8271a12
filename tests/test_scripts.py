"""Sentences, clauses and words in languages other than English. The texts are model-written."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aspectra.text.clauses import clause_spans, runs_on
from aspectra.text.headings import heading_of
from aspectra.text.lemmas import lemmas
from aspectra.text.sentences import sentence_spans
from aspectra.text.words import bare_term, occurrences, whole_opinion, whole_words, word_count

LANGUAGES = "ar de es fr id it ja ko nl pl pt ru tr zh".split()  # noqa: SIM905
PIECES = [*"。！.?…،؟，、 \n「」服务は방이éЖжب3", " y ", " aber ", "但是", "けど", "지만 ", " وال", "z.B.", "..."]


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("zh", "房间很小。|服务不错！|价格是3.5元?|还行"),
        ("ja", "「静かです。」と言われた。|でも狭い！！|残念"),
        ("ko", "방이 좋음.|직원은 불친절함. |끝"),
        ("ar", "الأكل جيد. |لماذا الخدمة بطيئة؟ |لن أعود"),
        ("ru", "Плохо, т.е. никак.|Цена 500 руб. за ночь... ужас. |не советую"),
        ("de", "War ok. |Am 3. Mai z.B. gab es ca. zehn Abstürze. |siehe example.de"),
        ("es", "El Sr. Ruiz dijo que no. |¿Por qué? |¡Fatal!"),
        ("fr", "Très lent ! |À éviter.|Écran fragile"),
    ],
)
def test_sentences(language, marked):
    text = marked.replace("|", "")
    assert [text[a:b] for a, b in sentence_spans(text, language)] == [part.strip() for part in marked.split("|")]


@pytest.mark.parametrize(
    ("language", "sentence", "clauses"),
    [
        ("es", "¡Barato pero la batería dura poco!", ["Barato", "la batería dura poco"]),
        ("de", "Das Bad war aber sehr klein aber das Bett gut", ["Das Bad war aber sehr klein", "das Bett gut"]),
        ("it", "Camera pulita e personale molto gentile", ["Camera pulita", "personale molto gentile"]),
        ("ru", "Номер чистый, а завтрак плохой", ["Номер чистый", "завтрак плохой"]),
        ("ar", "الغرفة نظيفة، لكن الخدمة بطيئة والسعر مرتفع", ["الغرفة نظيفة", "الخدمة بطيئة", "والسعر مرتفع"]),
        ("zh", "房间很小但是服务不错，早餐太贵。", ["房间很小", "服务不错", "早餐太贵"]),
        ("ja", "駅からの道は、暗いですが部屋は広かった。", ["駅からの道は、暗いですが", "部屋は広かった"]),
        ("ko", "방은 깨끗하지만 직원이 불친절해요", ["방은 깨끗하지만", "직원이 불친절해요"]),
    ],
)
def test_clauses(language, sentence, clauses):
    assert [sentence[start:end] for start, end in clause_spans(sentence, language)] == clauses


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join), st.sampled_from(LANGUAGES))
def test_cutting_loses_nothing_and_keeps_order(text, language):
    sentences = [text[start:end] for start, end in sentence_spans(text, language)]
    assert re.sub(r"\s", "", "".join(sentences)) == re.sub(r"\s", "", text)
    for sentence in sentences:
        edges = [edge for span in clause_spans(sentence, language) for edge in span]
        assert edges and edges == sorted(edges) and edges[-1] <= len(sentence)


@pytest.mark.parametrize(
    ("language", "marked", "term"),
    [
        ("ko", "[배터리]가 빨리 닳아요", "배터리"),
        ("ko", "[가격이] 비싸요", "가격"),
        ("ko", "[와이파이] 느림", "와이파이"),
        ("ko", "[wifi]가 느림", "wifi"),
        ("zh", "这里[的服务]很差", "服务"),
        ("ja", "[部屋は]狭い", "部屋"),
        ("fr", "[L'hôt]el est sale", "hôtel"),
        ("it", "colazione dell[’albergo ]", "albergo"),
        ("en", "[L'Oreal] is fine", "L'Oreal"),
        ("ar", "[الخد]مةُ سيئة", "الخدمةُ"),
    ],
)
def test_a_term_is_whole_and_bare(language, marked, term):
    text = re.sub(r"[\[\]]", "", marked)
    start, end = bare_term(text, *whole_words(text, marked.index("["), marked.index("]") - 1), language)
    assert text[start:end] == term


def test_an_opinion_keeps_its_ending_and_a_name_does_not_run_on():
    assert [whole_opinion("역에서 가까움", 5, 6), whole_opinion("部屋が狭かったです", 3, 4)] == [(4, 7), (3, 7)]
    assert runs_on("조식도 맛있었고", "ko") and runs_on("駅から近く", "ja") and not runs_on("部屋が狭い", "ja")


def test_a_term_occurs_before_a_particle_and_after_an_article():
    assert list(occurrences("배터리", "배터리가 닳아요")) == [(0, 3)]
    assert list(occurrences("خدمة", "والخدمة مستخدمة")) == [(3, 7)]


@pytest.mark.parametrize(
    ("language", "word", "text"),
    [
        ("es", "habitación", "Las habitaciones"),
        ("pl", "pokój", "małe pokoje"),
        ("ru", "номер", "в номерах"),
        ("ar", "غرفة", "والغرف صغيرة"),
        ("zh", "服务", "这里服务员很差"),
        ("ja", "部屋が狭い", "部屋は狭いし暗い"),
        ("ko", "방", "방이 작아요"),
    ],
)
def test_lemmas_are_without_inflection(language, word, text):
    assert lemmas(word, language) < lemmas(text, language)


def test_headings_and_word_counts_without_spaces():
    assert [heading_of(text, 0, len(text)) for text in ("缺点：太贵", "【良い点】安い")] == [("缺点", 3), ("良い点", 5)]
    assert [word_count(text) for text in ("电池不耐用。", "部屋が狭い", "très lent")] == [3, 2, 2]
