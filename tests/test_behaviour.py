"""What the shipped model should get right. The sentences are model-written, and none is in its training data."""

import pytest

import aspectra


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        pytest.param("The soup was not good.", {"soup": "negative"}, id="negation"),
        pytest.param("The keyboard isn’t bad at all.", {"keyboard": "positive"}, id="negated-complaint"),
        pytest.param("I never had a problem with the battery.", {"battery": "positive"}, id="never"),
        pytest.param(
            "The screen is gorgeous but the fan is loud.", {"screen": "positive", "fan": "negative"}, id="contrast"
        ),
        pytest.param(
            "Despite the rude crew, the seats were comfy.", {"crew": "negative", "seats": "positive"}, id="despite"
        ),
        pytest.param("The camera is much worse than on my old phone.", {"camera": "negative"}, id="comparison"),
        pytest.param("I wish the strap were lighter.", {"strap": "negative"}, id="wish"),
        pytest.param("THE WAITER WAS SO RUDE", {"WAITER": "negative"}, id="capitals"),
        pytest.param(
            "the pasta was delicous and the staff realy frendly", {"pasta": "positive", "staff": "positive"}, id="typos"
        ),
        pytest.param("😍😍 Amazing view😍 but awful wifi😡", {"view": "positive", "wifi": "negative"}, id="emoji"),
        pytest.param("We ordered the risotto at seven.", {"risotto": "neutral"}, id="neutral"),
        pytest.param(
            "Amazing view😍 but awful coffee😡",
            {"view": "positive", "coffee": "negative"},
            id="grocery-name",
        ),
    ],
)
def test_terms_and_sentiments(analyzer, text, expected):
    assert {a.term: a.sentiment for a in analyzer.analyze(text).aspects if not a.overall} == expected


def test_spaces_around_punctuation_change_nothing(analyzer):
    raw, tokenised = analyzer.analyze_many(["I didn't like the wine, sadly.", "I did n't like the wine , sadly ."])
    assert [aspect.scores for aspect in raw.aspects] == [aspect.scores for aspect in tokenised.aspects] != []


@pytest.mark.parametrize(("text", "term"), [("Great book!", "book"), ("This hotel is a dump.", "hotel")])
def test_the_product_itself_is_flagged(analyzer, text, term):
    assert [(aspect.term, aspect.overall) for aspect in analyzer.analyze(text).aspects] == [(term, True)]


@pytest.mark.parametrize(
    ("text", "sentiment"),
    [("It just hangs and closes.", "negative"), ("Waited for hours.", "negative"), ("I love it!", "positive")],
)
def test_a_sentence_with_no_aspect_has_a_sentiment(analyzer, text, sentiment):
    result = analyzer.analyze(text)
    assert (result.aspects, result.sentences[0].sentiment) == ((), sentiment)


@pytest.mark.parametrize(
    ("text", "asks"),
    [
        ("Please add dark mode.", True),
        ("I wish the bag were lighter.", True),
        ("Wish it were lighter.", True),
        ("Do not buy this junk.", False),
        ("Lovely room.", False),
    ],
)
def test_requests(analyzer, text, asks):
    assert analyzer.analyze(text).sentences[0].request == asks


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Way too expensive.", {"price": "negative"}),
        ("The waiter ignored us.", {"service": "negative"}),
        ("It freezes every time I open it.", {"crashes": "negative"}),
        ("We went on a Tuesday.", {}),
    ],
)
def test_topics_need_no_keyword(analyzer, text, expected):
    topics = analyzer.analyze(text, topics=["price", "service", "crashes", "parking"]).topics
    assert {topic.name: topic.sentiment for topic in topics} == expected


@pytest.mark.parametrize(("name", "accuracy", "f1"), [("restaurants", 87, 79), ("laptops", 83, 71)])
def test_semeval_2014(data, name, accuracy, f1):
    scores = aspectra.evaluate(data / f"semeval/2014/{name}_test.xml")
    assert scores["polarity"]["accuracy"] >= accuracy and scores["terms_with_polarity"]["f1"] >= f1


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("Train your shift leaders properly.", ["request"]),
        ("The lobby could use a few more chairs.", ["request"]),
        ("The planner syncs quickly, but I would love a weekly view.", ["strength", "request"]),
        ("I phoned them on Monday, and the engineer never came.", [None, "problem"]),
    ],
)
def test_advice_and_wishes_are_requests_and_narration_is_nothing(analyzer, text, kinds):
    assert [clause.kind for clause in analyzer.analyze(text).clauses] == kinds
