"""Finding and naming points with the shipped model. The reviews are model-written, and none is in its training data."""

from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aspectra import TopicQuery, load_topics
from aspectra.points import ClauseSample, find_points
from aspectra.topics import topics_file

SAYINGS = {
    "late": [
        "Our train was delayed by two hours.",
        "The train left very late.",
        "Yet another delay to the train.",
        "The train was delayed again.",
        "We arrived an hour behind schedule.",
        "My train was delayed.",
    ],
    "dirty": [
        "The toilets were filthy.",
        "The toilet was dirty.",
        "Disgusting dirty toilets on board.",
        "Nobody had cleaned the toilet.",
        "The toilets were very dirty.",
    ],
    "rude": [
        "The conductor was rude to my mother.",
        "Very rude staff.",
        "Conductor Zebulon was rude.",
        "The staff were rude and impolite.",
        "The guard was so rude.",
    ],
    "vague": ["Very disappointed.", "Never again.", "Absolutely terrible.", "Worst company ever.", "Avoid."] * 2,
}
REVIEWS = [(about, text) for about, texts in SAYINGS.items() for text in texts]


def sample_of(analyzer, texts):
    found = [
        (review, analysis.text[clause.start : clause.end], vector)
        for review, analysis in enumerate(analyzer.analyze_many(texts))
        for clause, vector in zip(analysis.clauses, analysis.clause_vectors(), strict=True)
        if clause.kind == "problem"
    ]
    reviews, clauses, vectors = zip(*found, strict=True)
    return ClauseSample(np.array(reviews), clauses, np.array(vectors))


@pytest.fixture(scope="module")
def sample(analyzer):
    return sample_of(analyzer, [text for _, text in REVIEWS])


def members(points, sample):
    """Each point's name, with what its reviews are really about."""
    assigned = points.assign(sample.vectors)[0]
    return {p.name: {REVIEWS[r][0] for r in sample.reviews[assigned == i]} for i, p in enumerate(points.points)}


def test_each_thing_is_one_point_and_vague_clauses_make_none(analyzer, sample):
    found = members(find_points("problem", sample, analyzer), sample)
    assert sorted(map(sorted, found.values())) == [["dirty"], ["late"], ["rude"]]
    for name, (about,) in found.items():
        assert 2 <= len(name.split()) <= 8 and "Zebulon" not in name
        assert any(word in name.lower() for word in {"late": ("late", "delay")}.get(about, (about,)))


@settings(max_examples=5, deadline=None)
@given(st.integers())
def test_the_order_of_the_clauses_changes_nothing(analyzer, sample, seed):
    order = Random(seed).sample(range(len(sample.texts)), len(sample.texts))
    shuffled = ClauseSample(sample.reviews[order], [sample.texts[index] for index in order], sample.vectors[order])
    assert find_points("problem", shuffled, analyzer).points == find_points("problem", sample, analyzer).points


def test_a_renamed_point_keeps_its_reviews_and_the_rest_are_still_found(analyzer, sample, tmp_path):
    first = find_points("problem", sample, analyzer)
    (late,) = [point for point in first.points if members(first, sample)[point.name] == {"late"}]
    (path := tmp_path / "points.txt").write_text(topics_file([TopicQuery("Code 7", late.examples, "problem")]))
    found = members(find_points("problem", sample, analyzer, load_topics(path)), sample)
    assert found.pop("Code 7") == {"late"} and sorted(map(sorted, found.values())) == [["dirty"], ["rude"]]


def test_one_review_that_repeats_itself_is_no_point(analyzer):
    assert find_points("problem", sample_of(analyzer, [" ".join(SAYINGS["dirty"])]), analyzer).points == ()


def test_no_clauses_give_no_points(analyzer):
    points = find_points("request", ClauseSample(np.zeros(0, int), [], np.zeros((0, 128), np.int8)), analyzer)
    assert points.points == () and points.assign(np.ones((2, 128), np.int8))[0].tolist() == [-1, -1]
