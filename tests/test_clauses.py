"""Clauses, questions and topics by meaning. The sentences are model-written, and none is in the training data."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aspectra import Analysis, Stance
from aspectra.text.clauses import clause_spans
from aspectra.text.markup import Readable


@pytest.mark.parametrize(
    ("sentence", "clauses"),
    [
        ("Great stories, but it kills the battery.", ["Great stories", "it kills the battery"]),
        ("Cheap but noisy", ["Cheap", "noisy"]),
        ("A lid would be a plus for me", ["A lid would be a plus for me"]),
        ("We paid 1,200 at 10:30 for bed and breakfast", ["We paid 1,200 at 10:30 for bed and breakfast"]),
        ("- slow checkout; no receipts", ["slow checkout", "no receipts"]),
        ("Room👍 wifi👎 breakfast 👍🏻", ["Room👍", "wifi👎", "breakfast 👍🏻"]),
        ("Nice 😊 service today", ["Nice 😊 service today"]),
        ("The delivery, 😡 😡", ["The delivery, 😡 😡"]),
    ],
)
def test_cutting(sentence, clauses):
    assert [sentence[start:end] for start, end in clause_spans(sentence)] == clauses


@settings(max_examples=60, deadline=None)
@given(
    st.lists(
        st.sampled_from(["bad", "room", " ", " and ", " but ", ",", ".", "😡", "<br>", "(", "\u200b", "é" * 9]),
        max_size=300,
    )
)
def test_clauses_lie_in_order_inside_sentences_with_one_vector_each(analyzer, pieces):
    analysis = analyzer.analyze("".join(pieces))
    edges = [edge for clause in analysis.clauses for edge in (clause.start, clause.end)]
    assert edges == sorted(edges) and len(analysis.clause_vectors()) == len(analysis.clauses)
    assert all(any(s.start <= c.start < c.end <= s.end for s in analysis.sentences) for c in analysis.clauses)
    assert Analysis.from_dict(analysis.to_dict()) == analysis


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("Unable to login using my id", ["problem"]),
        ("It gave me nausea and a dry mouth", ["problem", "problem"]),
        ("Lovely staff, but the lift was broken.", ["strength", "problem"]),
        ("Please add a dark theme.", ["request"]),
        ("Very disappointed. Never again.", [None, None]),
        ("We went on a Tuesday.", [None]),
    ],
)
def test_what_a_clause_can_make(analyzer, text, kinds):
    assert [clause.kind for clause in analyzer.analyze(text).clauses] == kinds


@pytest.mark.parametrize(
    ("text", "topic", "sentiments"),
    [
        ("The sound is terrible.", "stopped working", []),
        ("The sound is terrible.", "things to try", []),
        ("Our flight was cancelled and we got no refund.", "refund", ["negative"]),
        ("Great stories, but it kills the battery.", "battery drain", ["negative"]),
        ("My payment was declined twice.", "login", []),
        ("The seats on this flight were awful.", "flight cancelled", []),
        ("Delivery was really quick.", "slow delivery", []),
        ("The friendly staff apologised for the cold food.", "staff", ["positive"]),
        ("The waiter spilled the soup.", "food", ["neutral"]),
        ("The gloves came up far too large on me.", "runs small", []),
        ("The gloves came up far too small on me.", "runs small", ["negative"]),
        ("Our chalet was freezing all week.", "too hot", []),
        ("Our chalet was freezing all week.", "too cold", ["negative"]),
        ("I loved feeding the geese.", "goose", ["positive"]),
    ],
)
def test_topics(analyzer, text, topic, sentiments):
    assert [hit.sentiment for hit in analyzer.analyze(text, topics=[topic]).topics] == sentiments


@pytest.mark.parametrize(
    ("question", "stance"),
    [
        ("What did you not like?", Stance.DISLIKES),
        ("Negative review", Stance.DISLIKES),
        ("Positive_Review", Stance.LIKES),
        ("What services do you wish we offered?", Stance.WISHES),
        ("Comments/suggestions", Stance.NONE),
        ("How has the service improved?", Stance.NONE),
    ],
)
def test_what_a_question_asks_for(analyzer, question, stance):
    assert analyzer.stance(question) is stance


@pytest.mark.parametrize(
    ("question", "answer", "kind"),
    [
        ("What did you dislike?", "Breakfast", "problem"),
        ("What did you like?", "The bed", "strength"),
        ("What would you change?", "Faster replies", "request"),
        ("What did you dislike?", "The staff were wonderful", "strength"),
        ("What did you like?", "The shower was filthy", "problem"),
        ("How could we improve?", "Nothing", None),
        ("How could we improve?", "Keep it up", None),
    ],
)
def test_a_question_settles_only_what_the_answer_leaves_open(analyzer, question, answer, kind):
    analysis = analyzer.analyze(answer, question=question)
    assert [clause.kind for clause in analysis.clauses] == [kind]
    assert analysis.sentences[0].request == (kind == "request")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Pros:\n- battery\n- screen\n\nCons:\n- price\n- speakers", "++--"),
        ("The pay is very low.", "-"),
        ("Low salary", "-"),
        ("High pay", "+"),
        ("Delivery 👎", "-"),
        ("Food 😍 service 🤮", "+-"),
        ("Dissatisfied with the waiting time.", "-"),
        ("The air conditioning blew warm air.", "-"),
        ("Great, the app logged me out again.", "-"),
    ],
)
def test_hard_kinds_of_sentiment(analyzer, text, expected):
    signs = {"negative": "-", "neutral": "0", "positive": "+"}
    assert "".join(signs[aspect.sentiment] for aspect in analyzer.analyze(text).aspects) == expected


def test_each_emoji_verdict_counts_for_its_own_side(analyzer):
    assert [clause.kind for clause in analyzer.analyze("Food 😍 service 🤮").clauses] == ["strength", "problem"]


def test_a_heading_is_no_opinion(analyzer):
    analysis = analyzer.analyze("Cons:\nNone")
    assert not analysis.aspects and "negative" not in {part.sentiment for part in analysis.sentences + analysis.clauses}


def test_an_opinion_keeps_its_negation(analyzer):
    (aspect,) = analyzer.analyze("I can't stand the new layout").aspects
    assert [opinion.text for opinion in aspect.opinions] == ["can't stand"]


def test_a_written_out_line_break_is_a_break_but_a_path_is_not():
    assert Readable("Fine.\\nParking was in C:\\new").text.split() == ["Fine.", "Parking", "was", "in", "C:\\new"]
