"""What users stored with a release opens, whole, in this one; and a program that follows its docs keeps working."""

import json
import shutil

import pandas
import pytest
from conftest import ROOT, json_lines

import aspectra
from aspectra.labelled.formats import read_labelled

RELEASED = ROOT / "tests" / "released"
RESULTS = json_lines((RELEASED / "results.jsonl").read_text("utf-8"))
REPORT = json.loads((RELEASED / "report.json").read_bytes())


def assert_holds(new, old):
    """Keys may be added. Integer arithmetic differs a little between processors."""
    if isinstance(old, dict):
        for key in old:
            assert_holds(new[key], old[key])
    elif isinstance(old, list):
        for pair in zip(new, old, strict=True):
            assert_holds(*pair)
    else:
        assert new == (pytest.approx(old, abs=0.05) if isinstance(old, float) else old)


def key_paths(value, path=""):
    if isinstance(value, dict):
        return {
            found for key, inner in value.items() for found in (f"{path}.{key}", *key_paths(inner, f"{path}.{key}"))
        }
    return {found for inner in value for found in key_paths(inner, path)} if isinstance(value, list) else set()


def test_a_released_model_gives_the_answers_that_it_gave(command, tmp_path):
    answers = json_lines((RELEASED / "answers.jsonl").read_text("utf-8"))
    texts = [answer["text"] for answer in answers]
    found = aspectra.load(RELEASED / "model").analyze_many(texts, topics=["food"])
    assert_holds([analysis.to_dict() for analysis in found], answers)
    command("analyze", "--model", RELEASED / "model", "--report", "report.json", stdin="\n".join(texts))
    themes = json.loads((tmp_path / "report.json").read_bytes())["sections"][0]["themes"]
    assert {theme["name"]: theme["complaints"] for theme in themes} == {
        "soup": 1,
        "wifi": 1,
        "staff": 0,
        "breakfast": 0,
    }


def test_a_released_result_file_opens_whole(command, tmp_path):
    for record in RESULTS:
        analysis = aspectra.Analysis.from_dict(record).to_dict()
        assert all(analysis[key] == record[key] for key in ("text", "status", "aspects", "sentences", "topics"))
    examples = read_labelled([RELEASED / "results.jsonl"])
    assert sum(len(example.aspects) for example in examples) == sum(len(record["aspects"]) for record in RESULTS)

    copy = shutil.copy(RELEASED / "results.jsonl", tmp_path)
    command("report", copy, "-o", "report.json", "--by", "branch")
    assert (tmp_path / "results.jsonl").read_bytes() == (RELEASED / "results.jsonl").read_bytes()
    report = json.loads((tmp_path / "report.json").read_bytes())
    assert_holds(report, {key: REPORT[key] for key in ("format", "models", "reviews")})
    (new,), (old,) = report["sections"], REPORT["sections"]
    themes = {(theme["kind"], theme["name"]): theme for theme in new["themes"]}
    for theme in old["themes"]:
        if theme["kind"] == "topic" or theme["name"] in ("staff", "parking"):  # other terms may be grouped anew
            counts = {key: theme[key] for key in ("reviews", "positive", "negative")}
            assert_holds(themes[theme["kind"], theme["name"]], counts)
    assert (new["ratings"]["average"], new["trend"]["periods"]) == (old["ratings"]["average"], old["trend"]["periods"])
    assert key_paths(REPORT) - key_paths(report) == set()


def test_a_program_written_for_the_released_library_runs():
    analyzer, text = aspectra.load(threads=1), "Great pizza, but the service was slow."
    result = analyzer.analyze(text)
    found = [(a.term, a.sentiment, a.overall, [opinion.text for opinion in a.opinions]) for a in result.aspects]
    assert found == [("pizza", "positive", False, ["Great"]), ("service", "negative", False, ["slow"])]
    assert all(a.confidence == a.scores[a.sentiment] and text[a.start : a.end] == a.term for a in result.aspects)
    assert [(s.start, s.end, s.request) for s in result.sentences] == [(0, len(text), False)]
    assert aspectra.Analysis.from_dict(result.to_dict()) == result and "pizza" in str(result)
    assert [a.term for a in analyzer.analyze(text, aspects=["pizza", (21, 28)]).aspects] == ["pizza", "service"]
    topics = [aspectra.TopicQuery("meals", ("pizza",)), *aspectra.load_topics("shops")]
    assert "meals" in [topic.name for topic in analyzer.analyze(text, topics=topics).topics]
    assert [analysis.status for analysis in analyzer.analyze_many([text, None])] == ["ok", "empty"]
    with pytest.raises(aspectra.AspectraError):
        analyzer.analyze(text, aspects=[(5, 500)])

    reviews = pandas.Series([text], index=["a"])
    mentions = aspectra.mentions_frame(reviews, analyzer=analyzer)
    assert (list(mentions.index), list(mentions["term"])) == (["a", "a"], ["pizza", "service"])
    assert len(aspectra.summary_frame(reviews, analyzer=analyzer)) == 2
    assert callable(aspectra.train) and callable(aspectra.evaluate)


def test_a_script_written_for_the_released_command_runs(command, tmp_path):
    sample = pandas.DataFrame([record["fields"] | {"review": record["text"]} for record in RESULTS])
    sample.to_csv(tmp_path / "reviews.csv", index=False)
    reading = "--text-column review --encoding utf-8 --keep-columns date,branch,rating --topic breakfast --threads 1"
    reporting = "--by branch --date date --date-order dmy --rating rating --rating-scale 1-5 --no-quotes --title Hotel"
    command("analyze", "reviews.csv", "-o", "results.jsonl", *reading.split())
    command("report", "results.jsonl", "-o", "report.html", *reporting.split())
    written = json_lines((tmp_path / "results.jsonl").read_text("utf-8"))
    assert [(r["format"], r["row"], r["text"]) for r in written] == [(1, r["row"], r["text"]) for r in RESULTS]
    assert {path for path in key_paths(RESULTS) - key_paths(written) if not path.startswith(".fields")} == set()
    assert "Hotel" in (tmp_path / "report.html").read_text("utf-8")
