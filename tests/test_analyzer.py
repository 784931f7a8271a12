import json
import random
import shutil
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st

import aspectra
from aspectra import Analysis, AspectraError, TopicQuery
from aspectra.runtime.folder import SHIPPED
from aspectra.runtime.session import available_cores
from aspectra.runtime.terms import likely_terms

MIXED = "Great pizza, but the service was slow."
FRAGMENTS = [
    "The pizza was great",
    " awful service",
    ". ",
    "😍",
    "\ud83d",
    "e\u0301",
    "\x00",
    "\n",
    "İ",
    "ﬁ",
    " ",
    "\u200b",
]
FRAGMENTS += ["<br />", "&amp;", "<b>", "[SEP]", "服务", "\u202e", "\t"]
TEXTS = st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join) | st.text(st.characters(), max_size=40)


def verdicts(analysis):
    return [(aspect.term, aspect.sentiment) for aspect in analysis.aspects]


@pytest.fixture(scope="module")
def reviews():
    return pd.read_csv(ROOT / "examples" / "hotel_reviews.csv")["review"].dropna().tolist()


def test_each_aspect_has_its_own_sentiment_and_evidence(analyzer):
    result = analyzer.analyze(MIXED)
    assert verdicts(result) == [("pizza", "positive"), ("service", "negative")]
    assert [[opinion.text for opinion in aspect.opinions] for aspect in result.aspects] == [["Great"], ["slow"]]
    for aspect in result.aspects:
        assert aspect.confidence == aspect.scores[aspect.sentiment] == max(aspect.scores.values())
        assert sum(aspect.scores.values()) == pytest.approx(1, abs=1e-3)
    assert Analysis.from_dict(json.loads(json.dumps(result.to_dict()))) == result


@pytest.mark.parametrize("blank", ["", " \n\t", None, float("nan"), np.float32("nan"), pd.NA, "<br />"])
def test_blank_texts_do_not_end_a_batch(analyzer, blank):
    assert [result.status for result in analyzer.analyze_many([blank, MIXED])] == ["empty", "ok"]


def test_statuses(analyzer):
    assert analyzer.analyze("a" * 1_000_001).status == "too_long"
    assert analyzer.analyze("a" * 1_000_000).status == "ok"
    swedish = "Ja, maten var mycket god men personalen var ganska långsam."
    assert analyzer.analyze(swedish) == Analysis(swedish, "unsupported_language", language="sv")
    assert [aspect.term for aspect in analyzer.analyze(swedish, aspects=[(4, 9)]).aspects] == ["maten"]


@given(TEXTS)
def test_offsets_are_exact_on_any_text(analyzer, text):
    result = analyzer.analyze(text, topics=["food"])
    assert result.text == text
    for aspect in result.aspects:
        assert text[aspect.start : aspect.end] == aspect.term != ""
        assert all(text[o.start : o.end] == o.text != "" for o in aspect.opinions)
    assert all(0 <= part.start < part.end <= len(text) for part in result.sentences + result.topics)


@given(TEXTS.filter(len), st.data())
def test_any_span_gets_an_answer_whatever_else_is_asked(analyzer, text, data):
    span = st.tuples(st.integers(0, len(text) - 1), st.integers(1, len(text))).filter(lambda s: s[0] < s[1])
    spans = sorted(data.draw(st.sets(span, min_size=1, max_size=3)))
    together = analyzer.analyze(text, aspects=spans).aspects
    assert [(aspect.start, aspect.end) for aspect in together] == spans
    assert together == tuple(analyzer.analyze(text, aspects=[span]).aspects[0] for span in spans)


def test_given_terms(analyzer):
    text = "The Pizza was great. Next day the pizza was awful. Pizzazz!"
    assert verdicts(analyzer.analyze(text, aspects=["pizza", "wine"])) == [("Pizza", "positive"), ("pizza", "negative")]
    assert analyzer.analyze(text, aspects=[]).aspects == ()
    assert analyzer.analyze(MIXED, aspects=["pizza", (21, 28)]).aspects == analyzer.analyze(MIXED).aspects


@pytest.mark.parametrize(
    "options",
    [
        {"aspects": "pizza"},
        {"aspects": [(0, 99)]},
        {"aspects": [(-1, 3)]},
        {"aspects": [(3, 3)]},
        {"aspects": [(1.5, 3)]},
        {"aspects": (21, 28)},
        {"aspects": [" "]},
        {"topics": "price"},
        {"topics": [""]},
        {"topics": [3]},
    ],
)
def test_bad_options(analyzer, options):
    with pytest.raises(AspectraError):
        analyzer.analyze(MIXED, **options)


@pytest.mark.parametrize("texts", [MIXED, b"bytes", None, {"a": "b"}, pd.DataFrame({"text": [MIXED]})])
def test_analyze_many_refuses_what_is_not_a_list_of_texts(analyzer, texts):
    with pytest.raises(AspectraError):
        analyzer.analyze_many(texts)


def test_nothing_is_cut_off(analyzer):
    run_on = "the pizza was great and " * 400 + "the service was awful"
    found = verdicts(analyzer.analyze(run_on))
    assert [term for term, _ in found] == ["pizza"] * 400 + ["service"]
    assert len(analyzer.analyze(run_on, aspects=["pizza", "service"]).aspects) == 401
    assert verdicts(analyzer.analyze("We went there on a Monday. " * 3000 + MIXED))[-1] == ("service", "negative")


def test_html_does_not_change_the_answer(analyzer):
    marked = analyzer.analyze("The <b>pizza</b> wasn&#39;t good<br /><br />Lovely staff")
    plain = analyzer.analyze("The pizza wasn't good\n\nLovely staff")
    assert [(a.term, a.scores) for a in marked.aspects] == [(a.term, a.scores) for a in plain.aspects] != []


def test_the_same_answer_alone_in_any_batch_and_on_any_cores(analyzer, reviews):
    options = {"topics": ["price", "noise"]}
    alone = {text: analyzer.analyze(text, **options) for text in reviews}
    for threads in (1, 3):
        shuffled = random.Random(threads).sample(reviews, len(reviews))
        assert list(aspectra.load(threads=threads).analyze_many(shuffled, **options)) == [alone[t] for t in shuffled]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda text: analyzer.analyze(text, **options), alone)) == list(alone.values())


def test_a_topic_does_not_depend_on_the_others(analyzer, reviews):
    everything = [*aspectra.load_topics("hotels"), TopicQuery("fit", ("sizing",))]
    among_many = [[t for t in r.topics if t.name == "price"] for r in analyzer.analyze_many(reviews, topics=everything)]
    assert among_many == [list(result.topics) for result in analyzer.analyze_many(reviews, topics=["price"])]
    assert any(among_many)


def test_topic_files(tmp_path):
    (tmp_path / "topics.txt").write_text("# mine\nprice\n\nfit: sizing, runs small\n", encoding="utf-16")
    assert aspectra.load_topics(tmp_path / "topics.txt") == (
        TopicQuery("price"),
        TopicQuery("fit", ("sizing", "runs small")),
    )
    with pytest.raises(AspectraError, match="starter list"):
        aspectra.load_topics("spaceships")


def test_analyze_many_is_lazy(analyzer):
    endless = (f"Review {number} is fine." for number in count())
    assert [result.text for result in islice(analyzer.analyze_many(endless), 2)] == [
        "Review 0 is fine.",
        "Review 1 is fine.",
    ]


@pytest.mark.parametrize("name", ["manifest.json", "model.onnx", "tokenizer.json"])
@pytest.mark.parametrize("damage", [lambda path: path.unlink(), lambda path: path.write_bytes(path.read_bytes()[:99])])
def test_a_damaged_folder_is_named(tmp_path, name, damage):
    damage(shutil.copytree(SHIPPED, tmp_path / "model") / name)
    with pytest.raises(AspectraError, match=name):
        aspectra.load(tmp_path / "model")


def test_a_missing_output_or_a_newer_format_is_an_error(tmp_path):
    path = shutil.copytree(SHIPPED, tmp_path / "model") / "manifest.json"
    manifest = json.loads(path.read_text())
    path.write_text(json.dumps(manifest | {"outputs": ["terms", "polarity"]}))
    assert aspectra.load(path.parent).analyze(MIXED).sentences == ()
    with pytest.raises(AspectraError, match="no topics"):
        aspectra.load(path.parent).analyze(MIXED, topics=["price"])
    path.write_text(json.dumps(manifest | {"format": 2}))
    with pytest.raises(AspectraError, match="upgrade"):
        aspectra.load(path.parent)


def test_cores_respect_a_container_quota(tmp_path):
    (tmp_path / "cpu.max").write_text("50000 100000\n")
    assert available_cores(tmp_path / "cpu.max") == 1


def test_analysis_needs_no_torch_and_switches_telemetry_off_before_the_runtime_loads():
    script = """
import os, sys
os.environ.pop("ORT_DISABLE_TELEMETRY", None)
seen = []
sys.addaudithook(lambda event, args: event == "import" and args[0] == "onnxruntime" and seen.append(os.environ.get("ORT_DISABLE_TELEMETRY")))
import aspectra
assert "numpy" not in sys.modules
aspectra.load().analyze("Great pizza")
assert seen == ["1"] and "torch" not in sys.modules
"""  # noqa: E501
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_highlighting_keeps_text_as_text(analyzer):
    result = analyzer.analyze("Great pizza <script>alert(1)</script> \x1b[2J")
    assert "<script>" not in result._repr_html_()
    assert ">pizza <b>+</b></mark>" in result._repr_html_()
    assert "[pizza +]" in str(result)
    assert "\x1b" not in str(result) + result.__rich__().plain


def test_frames():
    column = pd.Series([MIXED, None, MIXED], index=[10, 20, 30])
    mentions = aspectra.mentions_frame(column)
    assert mentions.index.tolist() == [10, 10, 20, 30, 30]
    assert mentions["term"].dropna().tolist() == ["pizza", "service"] * 2
    summary = aspectra.summary_frame(column).set_index("theme")
    assert summary.loc["service", ["reviews", "negative", "net"]].tolist() == [2, 2, -100]


@pytest.mark.parametrize(
    ("chances", "terms"),
    [
        pytest.param([(0.1, 0.9, 0), (0.2, 0, 0.8), (1, 0, 0)], [(1, 3)], id="sure"),
        pytest.param([(0.4, 0.6, 0), (0.7, 0, 0.3), (1, 0, 0)], [], id="neither-length-is-likely"),
        pytest.param([(0.6, 0.4, 0), (0, 0.6, 0.4), (1, 0, 0)], [(2, 3)], id="the-likelier-of-two-that-overlap"),
        pytest.param([(1, 0, 0), (0, 0, 1), (0, 1, 0)], [(2, 3), (3, 4)], id="inside-without-a-beginning"),
    ],
)
def test_a_term_is_judged_as_a_whole(chances, terms):
    special = [(0, 1, 0)]
    assert likely_terms(np.log(np.array([special + chances + special]) + 1e-9), -0.6) == [terms]


def test_a_dropped_model_is_freed_at_once():
    analyzer = aspectra.load()
    analyzer.analyze("Great pizza.", topics=["food"])
    model = weakref.ref(analyzer.models[0])
    del analyzer
    assert model() is None
