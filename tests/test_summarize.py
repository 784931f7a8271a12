import json
import shutil
import tempfile

import pandas as pd
import pytest
from conftest import ROOT, json_lines, write_json_lines

import aspectra
from aspectra.files.vector_cache import HEADER
from aspectra.results import VECTOR_SIZE, Stance
from aspectra.runtime.folder import SHIPPED

DEMO = ROOT / "examples" / "hotel_reviews.csv"
NEW_KEYS = ("clauses", "language", "question", "stance")


@pytest.fixture(scope="module")
def original(analyzer, tmp_path_factory):
    path = tmp_path_factory.mktemp("original") / "results.jsonl"
    return path, aspectra.summarize(DEMO, output=path, analyzer=analyzer).to_dict()


@pytest.fixture
def results(original, tmp_path):
    shutil.copytree(original[0].parent, tmp_path, dirs_exist_ok=True)
    return tmp_path / "results.jsonl"


@pytest.fixture
def no_analysis(monkeypatch):
    return lambda: monkeypatch.delattr(aspectra.Analyzer, "stream")


def records(path):
    return json_lines(path.read_text("utf-8"))


def test_python_and_both_commands_agree(command, original, tmp_path):
    command("analyze", DEMO, "-o", "out.jsonl", "--report", "a.json", "--report", "a.md")
    command("report", "out.jsonl", "-o", "b.json", "-o", "b.csv")
    assert [json.loads((tmp_path / name).read_text("utf-8")) for name in ("a.json", "b.json")] == [original[1]] * 2
    assert (tmp_path / "out.jsonl").read_bytes() == original[0].read_bytes()
    assert (tmp_path / "a.md").stat().st_size and (tmp_path / "b.csv").stat().st_size


def test_texts_in_any_container_leave_nothing_behind(analyzer, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    texts = ["The soup was cold.", None, "Lovely staff."]
    for given in (texts, iter(texts), pd.Series(texts)):
        with aspectra.summarize(given, analyzer=analyzer) as summary:
            assert (summary.reviews.total, summary.reviews.analysed) == (3, 2)
    with aspectra.summarize(texts=[str(DEMO)], analyzer=analyzer) as summary:
        assert summary.reviews.total == 1
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("The soup was cold. " * 30, "put it in a list"),
        (["missing.csv"], "no file missing.csv"),
        ([str(ROOT)], "files or texts"),
        ({"text": "Cold soup"}, "not a dict"),
        ([1, 2], "must be a string"),
        (None, "either files or texts"),
    ],
)
def test_what_is_neither_files_nor_texts_is_refused(analyzer, given, message):
    with pytest.raises(aspectra.AspectraError, match=message):
        aspectra.summarize(given, analyzer=analyzer)


def test_a_later_topic_needs_no_analysis_and_agrees(analyzer, results, no_analysis):
    asked = {"topics": [aspectra.TopicQuery("internet", ("wifi",))], "watch": ["noise"], "analyzer": analyzer}
    at_once = aspectra.summarize(DEMO, **asked).to_dict()
    no_analysis()
    assert aspectra.summarize(results, **asked).to_dict() == at_once
    assert any(theme["name"] == "internet" and theme["reviews"] for theme in at_once["sections"][0]["themes"])


@pytest.mark.parametrize("harm", [lambda data: None, lambda data: b"", lambda data: data[:-99], bytes.swapcase])
def test_a_cache_that_is_lost_or_damaged_is_rebuilt_the_same(analyzer, original, results, harm):
    cache = results.with_name("results.jsonl.vectors")
    whole = cache.read_bytes()
    cache.unlink()
    if harm(whole) is not None:
        cache.write_bytes(whole[:HEADER] + harm(whole[HEADER:]))
    results.chmod(0o600)
    assert aspectra.summarize(results, analyzer=analyzer).to_dict() == original[1]
    assert cache.read_bytes() == whole and cache.stat().st_mode & 0o777 == 0o600
    assert sorted(path.name for path in results.parent.iterdir()) == [results.name, cache.name]


def test_a_cache_never_serves_other_results(analyzer, results):
    backwards = records(results)[::-1]
    aspectra.summarize(write_json_lines(results, backwards), analyzer=analyzer)
    first = analyzer.analyze(backwards[0]["text"]).vectors
    assert len(first) >= VECTOR_SIZE and results.with_name("results.jsonl.vectors").read_bytes()[HEADER:].startswith(
        first
    )


def test_results_are_reported_where_no_cache_can_be_written(analyzer, original, results):
    (cache := results.with_name("results.jsonl.vectors")).unlink()
    cache.mkdir()
    assert aspectra.summarize(results, analyzer=analyzer).to_dict() == original[1]


def test_results_without_clauses_get_points_and_can_be_added_to(analyzer, original, results, no_analysis):
    old = [{key: value for key, value in record.items() if key not in NEW_KEYS} for record in records(results)[:50]]
    before = write_json_lines(results, old).read_bytes()
    assert aspectra.summarize(DEMO, output=results, append=True, analyzer=analyzer).to_dict() == original[1]
    assert results.read_bytes().startswith(before) and len(records(results)) == len(records(original[0]))
    no_analysis()
    assert aspectra.summarize(results, analyzer=analyzer).to_dict() == original[1]


def test_a_model_without_clauses_gets_points(tmp_path, no_analysis):
    manifest = shutil.copytree(SHIPPED, tmp_path / "model") / "manifest.json"
    fields = json.loads(manifest.read_text())
    manifest.write_text(json.dumps(fields | {"outputs": [name for name in fields["outputs"] if name != "clauses"]}))
    summary = aspectra.summarize(DEMO, output=tmp_path / "out.jsonl", analyzer=aspectra.load(manifest.parent))
    expected = aspectra.summarize(DEMO, languages="en").to_dict()
    no_analysis()
    for figures in (summary.to_dict(), aspectra.summarize(tmp_path / "out.jsonl").to_dict()):
        assert figures["sections"][0]["points"] == expected["sections"][0]["points"] != []


def test_each_text_is_read_under_its_question(analyzer, tmp_path):
    def read(content, **options):
        (tmp_path / "in.csv").write_text(content)
        aspectra.summarize(tmp_path / "in.csv", output=tmp_path / "out.jsonl", analyzer=analyzer, **options)
        found = records(tmp_path / "out.jsonl")
        for record in found:
            assert aspectra.Analysis.from_dict(record) == analyzer.analyze(
                "Breakfast", question=Stance(record["stance"])
            )
        return [(record["question"], record["stance"]) for record in found]

    both = read("Pros,Cons\nBreakfast,Breakfast\n", text_columns=["pros", "cons"], stance={"cons": "wishes"})
    assert both == [("Pros", analyzer.stance("Pros")), ("Cons", "wishes")]
    cells = read("asked,review\nWhat was bad?,Breakfast\n,Breakfast\n", question="Asked")
    assert cells == [("What was bad?", analyzer.stance("What was bad?")), (None, "neutral")]


def test_points_written_as_topics_come_back_under_their_new_names(command, results, tmp_path):
    (tmp_path / "mine.txt").write_text("[problems]\nOur cooling: the air conditioning was broken\n")
    command("report", results, "--topics", "mine.txt", "-o", "r.json")
    points = json.loads((tmp_path / "r.json").read_text("utf-8"))["sections"][0]["points"]
    assert ("problem", "Our cooling") in [(point["kind"], point["name"]) for point in points]
    assert "would overwrite" in command("report", results, "--topics", "mine.txt", "-o", "mine.txt", fails=True).stderr
