import csv
import json
import random
import shutil

import pytest
from conftest import ROOT, json_lines, write_json_lines
from hypothesis import given
from hypothesis import strategies as st

import aspectra
from aspectra.files.reviews import Review
from aspectra.pipeline.appending import Earlier

LONG = "We waited the whole evening for a table, and then the soup was cold, visit {}."


def reviews(source, rows):
    rows = [row if isinstance(row, tuple) else (row, {}) for row in rows]
    return [Review(source, number, "review", *row) for number, row in enumerate(rows, 1)]


@pytest.fixture(scope="module")
def added(tmp_path_factory):
    """The texts among `new` that a result file of `old` lacks."""
    path = tmp_path_factory.mktemp("appending") / "results.jsonl"
    blank = aspectra.Analysis("", "ok").to_dict() | {"format": 1, "model": {"hash": ""}}

    def lacking(old, new):
        write_json_lines(path, [blank | {"asked": {"aspects": None, "topics": []}} | r._asdict() for r in old])
        return [review.text for review, lacks in zip(new, Earlier(path).lacks(new), strict=True) if lacks]

    return lacking


def test_two_people_who_write_the_same_are_two(added):
    january, february = ["Great!", LONG.format(1), "Good"], ["Great!", LONG.format(2), "Good"]
    assert added(reviews("export.csv", january), reviews("export.csv", february)) == february


def test_rows_numbered_afresh_identify_nobody(added):
    january = [("Great!", {"id": "1"}), (LONG.format(1), {"id": "2"})]
    february = [("Great!", {"id": "1"}), ("Cold soup", {"id": "2"})]
    assert added(reviews("a.csv", january), reviews("b.csv", february)) == ["Great!", "Cold soup"]


def test_a_row_that_says_whose_it_is_is_known_under_any_header(added):
    old = [("Great!", {"user": "ann", "stars": "5"}), ("Fine", {"user": "bo", "stars": "3"})]
    new = [("Great!", {"Rating": 5, "User": "cy"}), ("Great!", {"Rating": 5, "User": "ann"})]
    assert added(reviews("a.csv", old), reviews("b.xlsx", new)) == ["Great!"]


def test_votes_and_replies_may_change_between_exports(added):
    texts = [LONG.format(1), "Great!", LONG.format(2), "Good"]
    old = [(text, {"user": f"u{n}", "votes": "0"}) for n, text in enumerate(texts[:3])]
    new = [(text, {"user": f"u{n}", "votes": "7", "reply": "Thanks"}) for n, text in enumerate(texts)]
    assert added(reviews("a.csv", old), reviews("b.csv", new)) == ["Good"]


def test_a_spreadsheet_program_may_respell_dates_and_ratings(added):
    old = [(LONG.format(day), {"date": f"2026-01-{day}", "stars": "5"}) for day in (11, 12)]
    new = [(LONG.format(day), {"Date": f"{day}/01/2026", "Stars": 5.0}) for day in (11, 12, 13)]
    assert added(reviews("a.csv", old), reviews("b.csv", new)) == [LONG.format(13)]


def test_the_same_words_about_another_branch_are_new(added):
    old, new = [(LONG, {"branch": "Leeds"})], [(LONG, {"branch": "York"})]
    assert added(reviews("a.csv", old), reviews("b.csv", new)) == [LONG]


def test_a_run_of_ratings_without_words_is_no_overlap(added):
    silent = [("", {"date": "2026-01-05", "stars": "5"})] * 15
    assert len(added(reviews("leeds.csv", [*silent, LONG]), reviews("york.csv", silent))) == 15


def history(seed, size):
    chance = random.Random(seed)
    return [LONG.format(n) if n % 4 == 0 else chance.choice(["Great!", "Good", "", "Too slow"]) for n in range(size)]


@given(st.integers(0, 99), st.integers(0, 16))
def test_an_overlap_is_left_out_with_its_short_rows(added, seed, start):
    rows = history(seed, 40)
    assert added(reviews("a.csv", rows[:20]), reviews("b.csv", rows[start:])) == rows[20:]


@given(st.integers(0, 99), st.integers(2, 20))
def test_a_whole_export_in_another_order_adds_only_the_rest(added, seed, known):
    rows = history(seed, known) + [f"New visit {n}" for n in range(5)]
    shuffled = random.Random(seed).sample(rows, len(rows))
    assert sorted(added(reviews("a.csv", rows[:known]), reviews("b.csv", shuffled))) == rows[known:]


def write_export(path, numbers, header=("user", "review")):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([header, *((f"u{n}", f"The wifi was slow in room {n}.") for n in numbers)])


def test_appending_gives_what_one_run_gives(command, tmp_path):
    write_export(tmp_path / "jan.csv", range(10))
    write_export(tmp_path / "feb.csv", range(6, 16), ("User", "Comment"))
    write_export(tmp_path / "all.csv", range(16))
    (tmp_path / "topics.txt").write_text("internet: wifi\n")
    command("analyze", "all.csv", "-qo", "whole.jsonl", "--topics", "topics.txt")
    command("analyze", "jan.csv", "-qo", "out.jsonl", "--topics", "topics.txt", "--append")
    before = (tmp_path / "out.jsonl").read_bytes()
    done = command("analyze", "feb.csv", "-o", "out.jsonl", "--append", "--report", "r.json")
    assert "has 4 of the 10 texts; adding 6" in done.stderr and "once more" not in done.stderr
    after = (tmp_path / "out.jsonl").read_bytes()
    assert after.startswith(before)
    assert json.loads((tmp_path / "r.json").read_text("utf-8"))["reviews"]["analysed"] == 16
    whole = json_lines((tmp_path / "whole.jsonl").read_text("utf-8"))
    assert [(r["text"], r["topics"]) for r in json_lines(after.decode())] == [(r["text"], r["topics"]) for r in whole]
    vectors = [(tmp_path / name).read_bytes()[256:] for name in ("out.jsonl.vectors", "whole.jsonl.vectors")]
    assert vectors[0] == vectors[1]
    piped = command("analyze", "-o", "out.jsonl", "--append", stdin=(tmp_path / "feb.csv").read_text())
    assert "adding 0" in piped.stderr and (tmp_path / "out.jsonl").read_bytes() == after


def test_a_question_keeps_its_stance(analyzer, tmp_path):
    options = {"output": tmp_path / "out.jsonl", "append": True, "question": "Anything else?", "analyzer": analyzer}
    aspectra.summarize(["A kettle"], stance="wishes", **options)
    aspectra.summarize(["More towels"], **options)
    assert [record["stance"] for record in json_lines(options["output"].read_text())] == ["wishes", "wishes"]


def test_an_older_models_results_get_their_trends_back_when_analysed_again(command, tmp_path):
    shutil.copy(ROOT / "tests" / "released" / "results.jsonl", tmp_path / "old.jsonl")
    rows = "".join(f"2027-01-{day:02},The wifi was slow in room {day}.\n" for day in range(1, 29))
    (tmp_path / "next.csv").write_text(f"date,review\n{rows}")
    done = command("analyze", "next.csv", "-o", "old.jsonl", "--append")
    assert "aspectra analyze RESULTS.jsonl -o NEW.jsonl" in " ".join(done.stderr.split())
    command("analyze", "old.jsonl", "-qo", "new.jsonl", "--report", "r.md")
    assert "worse since" in (tmp_path / "r.md").read_text("utf-8")
    old, new = (json_lines((tmp_path / name).read_text("utf-8")) for name in ("old.jsonl", "new.jsonl"))
    for key in ("source", "row", "column", "text", "fields", "asked"):
        assert [record[key] for record in new] == [record[key] for record in old]


def test_analysing_results_again_keeps_what_each_writer_was_asked(analyzer, tmp_path):
    (tmp_path / "in.csv").write_text("asked,answer\nAnything else?,A kettle\nWhat did you like?,The kettle\n")
    first, again = tmp_path / "first.jsonl", tmp_path / "again.jsonl"
    options = {"question": "asked", "stance": {"Anything else?": "wishes"}, "text_columns": "answer"}
    aspectra.summarize(tmp_path / "in.csv", output=first, analyzer=analyzer, aspects=["kettle"], **options)
    aspectra.summarize(first, output=again, analyzer=analyzer)
    assert again.read_bytes() == first.read_bytes()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "name one with -o"),
        ({"output": "table.csv"}, "name one with -o"),
        ({"output": "notes.jsonl"}, "line 1 is not a result"),
        ({"output": "out.jsonl", "aspects": ["wifi"]}, "other aspects"),
    ],
)
def test_only_a_like_result_file_is_added_to(analyzer, tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    aspectra.summarize(["Cold soup"], output="out.jsonl", analyzer=analyzer)
    write_json_lines(tmp_path / "notes.jsonl", [{"text": "mine"}])
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(aspectra.AspectraError, match=message):
        aspectra.summarize(["Slow wifi"], append=True, analyzer=analyzer, **options)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
