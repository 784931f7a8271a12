"""The parts of the recipe whose faults would teach the model wrong labels without any error."""

import re
from random import Random

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from aspectra.labelled.example import AspectLabel
from aspectra.runtime import channels
from aspectra.runtime.folder import SHIPPED
from aspectra.runtime.joint import read_tokenizer
from recipes import teacher
from recipes.clauses.checked import Checked
from recipes.clauses.labels import HERE, table
from recipes.clauses.mending import set_checked
from recipes.clauses.opposites import QUALITIES, Turning
from recipes.clauses.student import Lesson
from recipes.clauses.written import marked, marked_sentences
from recipes.gold import Gold, detokenised, leaks, sentence_keys
from recipes.lessons import merged
from recipes.multilingual import modelled
from recipes.multilingual.lessons import joined
from recipes.multilingual.sentences import LANGUAGES
from recipes.variation import Variation
from recipes.words import EMOJI

SENTIMENTS = {"hot": "positive", "kind": "positive", "cold": "negative", "rude": "negative"}
SENTIMENTS |= {emoji: sentiment for sentiment, group in EMOJI.items() for emoji in group}


def sentence(term, opinion):
    text = f"The {term} was {opinion}, honestly."
    start = text.index(opinion)
    label = AspectLabel(4, 4 + len(term), SENTIMENTS[opinion], False, ((start, start + len(opinion)),))
    return Gold(text, "cafe", {label.span: label}, [label.span], [label.span], label.sentiment)


GOLD = [sentence("soup", "hot"), sentence("soup", "cold"), sentence("host", "kind"), sentence("host", "rude")]


@given(st.sampled_from(GOLD), st.integers())
def test_a_rewritten_sentence_keeps_right_labels(gold, seed):
    varied = Variation(GOLD * 10).labelled(gold, Random(seed))
    assert varied.text != gold.text and sorted(varied.terms) == sorted(varied.aspects)
    for (start, end), label in varied.aspects.items():
        opinion = varied.text[slice(*label.opinions[0])].lower()
        word = opinion.removeprefix("not ")
        assert varied.text[start:end].lower() in ("soup", "host")
        assert (SENTIMENTS[word if word.isalpha() else word[0]] == label.sentiment) == (word == opinion)


@pytest.mark.parametrize(
    ("term", "target", "product", "taught", "found"),
    [
        pytest.param(True, False, False, True, True, id="a-feature-needs-no-opinion"),
        pytest.param(True, False, True, True, False, id="the-product-does"),
        pytest.param(False, True, True, True, True, id="the-product-judged"),
        pytest.param(False, True, False, True, False, id="semeval-decides-on-its-own-ground"),
        pytest.param(False, True, False, False, True, id="elsewhere-a-target-is-a-term"),
    ],
)
def test_the_two_conventions_merge(term, target, product, taught, found):
    output = torch.zeros(1, 3, teacher.WIDTH)
    for where, tagged in ((channels.TAGS, term), (teacher.TARGET_TAGS, target), (channels.OVERALL, product)):
        output[0, :, where.start], output[0, 1, where.start + 1] = 9, 18 * tagged
    tags = merged(output, torch.ones(1, 3, dtype=torch.bool), torch.tensor([taught]))[0, :, channels.TAGS]
    assert tags.argmax(-1).tolist() == [0, found, 0]


def test_a_test_sentence_inside_a_longer_row_is_a_leak():
    reserved = sentence_keys("Thanks. Please let us export the calendar as a file.")
    assert leaks("I use it daily. please let us export the calendar, as a file! Regards", reserved)
    assert not leaks("Thanks. Please let us print the calendar.", reserved)


def test_written_markup_gives_terms_with_their_own_sentiment():
    sentence = marked("This {app +!} is fine but the {late fee -} is not", "m")
    found = [(sentence.text[term.start : term.end], term.sentiment, term.overall) for term in sentence.terms]
    assert found == [("app", "positive", True), ("late fee", "negative", False)]
    assert all("{" not in sentence.text and sentence.mark in "-0+?m" for sentence in marked_sentences())


def test_the_committed_labels_hold_no_review_text():
    rows = [row for path in HERE.glob("labels/*.tsv") for row in table(path)]
    assert len(rows) > 15_000
    assert all(re.fullmatch(r"\d+ [0-9a-f]{8} [-0+?]\*?", " ".join(row[:3])) and len(row) == 5 for row in rows)


def test_detokenising():
    assert detokenised("I did n't , and you didn 't ( $ 5 ) .") == "I didn't, and you didn't ($5)."


def test_opposites_are_parted_and_each_side_keeps_its_shape():
    random, sides = np.random.default_rng(0), [side for quality in QUALITIES for side in quality]
    qualities = dict(zip(map(tuple, QUALITIES), random.normal(size=(len(QUALITIES), 128)), strict=True))
    labels = 20 * sides + 400 * [None]
    shared = [next((v for quality, v in qualities.items() if label in quality), np.zeros(128)) for label in labels]
    before = channels.unit(2 * np.array(shared) + random.normal(size=(len(labels), 128)))
    after = Turning(before, labels).turned(before, labels)
    big, small, other = (np.array([label == side for label in labels]) for side in ("big", "small", None))
    assert (before[big] @ before[small].T).mean() > 0.7 > 0.3 > (after[big] @ after[small].T).mean()
    assert after[big] @ after[big].T == pytest.approx(before[big] @ before[big].T, abs=0.05)
    assert after[other] == pytest.approx(before[other])


def test_foreign_markup_gives_clauses_and_each_term_its_own_opinion():
    text, clauses, terms = modelled.unmarked("L'{app +!} è [bella] ma | i {filtri -} sono [lenti]", "+")
    assert [text[start:end].strip() for start, end in clauses] == ["L'app è bella ma", "i filtri sono lenti"]
    found = [(text[slice(*term.span)], term.sentiment, term.overall, text[slice(*term.opinions[0])]) for term in terms]
    assert found == [("app", "positive", True, "bella"), ("filtri", "negative", False, "lenti")]


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_language_has_written_sentences_and_names_and_its_labels_hold_no_text(language):
    sentences = list(modelled.written(language))
    assert len(sentences) > 2000 and len(modelled.names(language)) > 900
    rows = table(modelled.HERE / f"labels/{language}.tsv")
    assert all(re.fullmatch(r"\w+ \d+ \d+ \d+ [0-9a-f]{8} [\d:+!0 -]*", " ".join([*row[:5], row[6]])) for row in rows)


def test_joined_sentences_keep_their_terms_and_sides():
    first, second = [s for s in modelled.written("de") if s.terms and len(s.parts) == 1][:2]
    both = joined(first, second, Random(0))
    assert [both.text[slice(*t.span)] for t in both.terms] == [
        s.text[slice(*t.span)] for s in (first, second) for t in s.terms
    ]
    assert both.text[slice(*both.parts[1].span)] == second.text


def test_the_checked_sentences_hold_no_review_text():
    rows = [" ".join(row) for row in table(HERE / "checked.tsv")]
    assert len(rows) > 30_000
    assert all(re.fullmatch(r"(training|development) \w+ [0-9a-f]{8} [-0+?npq]+ (\d+:\d+:[-0+] ?)*", x) for x in rows)


def test_a_checked_sentence_teaches_each_clause_its_own_kind_and_feeling():
    text = "The tea is lovely, but please add chairs"
    lesson = Lesson(read_tokenizer(SHIPPED), text)
    lesson.clauses.meanings[:] = channels.unit(np.ones(128))
    set_checked(lesson, Checked("cafe", text, "+?", [True, False], [AspectLabel(34, 40, "negative")]))
    assert lesson.clauses.kinds.argmax(1).tolist() == [2, 3] and lesson.clauses.specific.argmax(1).tolist() == [1, 0]
    assert np.sign(lesson.clauses.meanings[:, -1]).tolist() == [1, -1]
    assert lesson.targets.polarity[-2].tolist() == [1, 0, 0] and lesson.targets.tags[-2].argmax() == channels.BEGIN
    assert (lesson.targets.sentence.argmax(), lesson.targets.request.argmax()) == (3, 1)
