import csv
import json
import os
import pty
import resource
import shutil
import signal
import subprocess
import sys
import time

import openpyxl
import pandas as pd
import pytest
from conftest import COMMAND, json_lines

import aspectra
from aspectra.cli import expand_patterns
from aspectra.files import spreadsheets
from aspectra.labelled.formats import read_labelled

REVIEWS = 'id,text,status\n007,"Great pizza, but the service was slow.",new\n008,,old\n009,=) nice staff,=1+1\n'


@pytest.fixture
def reviews(tmp_path):
    (tmp_path / "reviews.csv").write_text(REVIEWS)
    return tmp_path / "reviews.csv"


@pytest.fixture
def many(tmp_path):
    (tmp_path / "many.txt").write_text("".join(f"Visit {n}: the soup was cold.\n" for n in range(3000)))
    return tmp_path / "many.txt"


def test_result_file(command, reviews, tmp_path, analyzer):
    done = command("analyze", "reviews.csv", "-o", "out.jsonl", "--topic", "price")
    first, blank, _ = json_lines((tmp_path / "out.jsonl").read_text("utf-8"))
    assert first == {
        "format": 1,
        "model": {"name": analyzer.manifest.name, "hash": analyzer.manifest.hash},
        "source": "reviews.csv",
        "row": 1,
        "column": "text",
        "question": None,
        "stance": "neutral",
        "asked": {"aspects": None, "topics": ["price"]},
        **analyzer.analyze(first["text"], topics=["price"]).to_dict(),
        "fields": {"id": "007", "status": "new"},
    }
    assert (blank["row"], blank["status"]) == (2, "empty")
    assert done.stdout == "" and "2 of 3 reviews" in done.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.jsonl", "out.jsonl.vectors", "reviews.csv"]


def test_a_pipe_gets_json_lines(command, reviews):
    lines = json_lines(command("analyze", "--aspect", "soup", stdin="Cold soup, bad wine\n\nFine\u2028soup\n").stdout)
    assert [[aspect["term"] for aspect in line["aspects"]] for line in lines] == [["soup"], [], ["soup"]]
    assert [line["row"] for line in json_lines(command("analyze", reviews, "-", stdin=REVIEWS).stdout)] == [1, 2, 3] * 2
    assert json.loads(command("analyze", "--text", "").stdout)["status"] == "empty"


def test_a_terminal_gets_a_summary(reviews):
    screen, terminal = pty.openpty()
    subprocess.run([*COMMAND, "analyze", reviews], stdout=terminal, stderr=terminal, check=True)
    shown = os.read(screen, 2**16).decode()
    assert "2 of 3 reviews" in shown and '"format"' not in shown


def test_broken_surrogates_survive_as_valid_json(command):
    text = "Great \ud83d pizza"
    assert json.loads(command("analyze", stdin=json.dumps({"text": text})).stdout)["text"] == text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.csv"], "no file missing.csv"),
        (["reviews.csv", "missing.csv"], "no file missing.csv"),
        (["reviews.csv", "--text-column", "body"], "choose from 'id', 'text', 'status'"),
        (["reviews.csv", "--model", "."], "not a model folder"),
        (["reviews.csv", "--report", "r.html", "--by", "shop"], "no column 'shop'"),
        (["reviews.csv", "--report", "r.pdf"], "end its name in"),
        (["reviews.csv", "--report", "out.jsonl"], "end its name in"),
        (["reviews.csv", "--encoding", "klingon"], "no encoding"),
        (["out.jsonl"], "would overwrite"),
        (["reviews.csv", "--report", "r.md", "--report", "./r.md"], "would overwrite"),
        (["reviews.csv", "--report", "reviews.csv"], "would overwrite"),
        (["reviews.csv", "--report", "r.md", "--since", "soon"], "soon"),
        (["reviews.csv", "--stance", "Cons=dislikes"], "no question 'Cons'"),
        (["reviews.csv", "--stance", "text=hates"], "one of neutral, likes"),
    ],
)
def test_a_failure_is_one_line_and_loses_nothing(command, reviews, tmp_path, arguments, message):
    (tmp_path / "out.jsonl").write_text("earlier")
    done = command("analyze", "-q", "-o", "out.jsonl", *arguments, fails=True)
    assert message in done.stderr and done.stderr.count("\n") == 1
    assert (tmp_path / "out.jsonl").read_text() == "earlier"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.jsonl", "reviews.csv"]


@pytest.mark.parametrize(
    ("module", "arguments", "extra"),
    [
        ("torch", ["train", "a.jsonl", "-o", "model"], "train"),
        ("torch", ["reproduce", "miad", "--data", "."], "train"),
        ("uvicorn", ["serve"], "serve"),
    ],
)
def test_a_missing_extra_is_named(tmp_path, module, arguments, extra):
    script = f"import sys; sys.modules[{module!r}] = None; from aspectra.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 1 and f"[{extra}]" in done.stderr and done.stderr.count("\n") == 1


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx", "out.parquet"])
def test_tables_have_a_row_for_each_mention_and_read_back_as_labels(command, reviews, tmp_path, name):
    command("analyze", reviews, "-o", name)
    read = {"out.csv": pd.read_csv, "out.xlsx": pd.read_excel}.get(name)
    table = read(tmp_path / name, dtype=str) if read else pd.read_parquet(tmp_path / name)
    assert table["id"].tolist() == ["007", "007", "008", "009"]
    assert table["term"].fillna("").tolist() == ["pizza", "service", "", "staff"]
    assert table["input_status"].tolist()[:3] == ["new", "new", "old"]
    example = read_labelled([tmp_path / name])[-1]
    assert (example.text, example.aspects[0].span) == ("=) nice staff", (8, 13))


def test_text_stays_text_in_a_spreadsheet(tmp_path):
    cells = ["=1+1", "'=1+1", "@x", "-5", "<r>a</r>", "http://example.com", "a_x000D_b", "'plain"]
    spreadsheets.write_csv(tmp_path / "a.csv", ["text"], [[cell] for cell in cells])
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        written = [row[0] for row in csv.reader(file)][1:]
    assert written[:4] == ["'=1+1", "''=1+1", "'@x", "-5"]
    assert list(map(spreadsheets.unguarded, written)) == cells
    spreadsheets.write_xlsx(tmp_path / "a.xlsx", {"Sheet": (["text"], [[cell] for cell in cells])})
    assert {row[0].data_type for row in openpyxl.load_workbook(tmp_path / "a.xlsx").active.rows} == {"s"}
    assert pd.read_excel(tmp_path / "a.xlsx", engine="calamine", dtype=str)["text"].tolist() == cells


def test_excels_limits_cut_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(spreadsheets, "EXCEL_ROWS", 3)
    texts = ["Good soup. " * 4000 + "Bad wine", "Bad wine!", "Bad wine?"]
    spreadsheets.write_xlsx(
        tmp_path / "a.xlsx", {"M": (["text", "term", "sentiment"], [[t, "wine", "neg"] for t in texts])}
    )
    assert openpyxl.load_workbook(tmp_path / "a.xlsx").sheetnames == ["M", "M 2"]
    assert [example.text for example in read_labelled([tmp_path / "a.xlsx"])] == texts


def running(tmp_path, *arguments):
    """A run that has saved some more of its results."""

    def saved():
        return sum(path.stat().st_size for path in tmp_path.glob(".*.partial/*/lines.jsonl"))

    before = saved()
    process = subprocess.Popen([*COMMAND, "analyze", *arguments], cwd=tmp_path, stderr=subprocess.PIPE, text=True)
    while process.poll() is None and saved() <= before:
        time.sleep(0.01)
    return process


@pytest.mark.parametrize("append", [[], ["--append"]])
def test_an_interrupted_run_goes_on_and_ends_the_same(command, many, reviews, tmp_path, append):
    def written(name):
        return [path.read_bytes() for path in sorted(tmp_path.glob(f"{name}.*"))]

    for name in ("whole.jsonl", "out.jsonl"):
        command("analyze", reviews, "-qo", name)
    earlier = written("out")
    command("analyze", "many.txt", "-qo", "whole.jsonl", *append)
    for stop in (signal.SIGKILL, signal.SIGINT, signal.SIGTERM):
        process = running(tmp_path, "many.txt", "-o", "out.jsonl", *append)
        process.send_signal(stop)
        assert "Traceback" not in process.communicate()[1]
        assert process.returncode and written("out") == earlier
    assert "Going on" in command("analyze", "many.txt", "-o", "out.jsonl", *append).stderr
    assert written("out") == written("whole") and not list(tmp_path.glob(".*"))


def test_a_full_disk_loses_nothing_and_a_changed_input_starts_afresh(command, reviews, tmp_path):
    piped = command("analyze", "-q", "reviews.csv").stdout

    def fill_up():
        limit = (piped.index("\n") + 50,) * 2
        arguments = [*COMMAND, "analyze", "reviews.csv", "-o", "out.jsonl"]
        done = subprocess.run(
            arguments,
            cwd=tmp_path,
            capture_output=True,
            text=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit),
        )
        assert done.returncode == 1 and "same command again" in done.stderr and "Traceback" not in done.stderr

    fill_up()
    assert "after 1 texts" in command("analyze", "reviews.csv", "-o", "out.jsonl").stderr
    assert (tmp_path / "out.jsonl").read_text("utf-8") == piped
    fill_up()
    reviews.write_text(REVIEWS.replace("pizza", "pasta"))
    assert "Going on" not in command("analyze", "reviews.csv", "-o", "out.jsonl").stderr
    assert "pizza" not in (tmp_path / "out.jsonl").read_text("utf-8")


def test_two_runs_cannot_mix(command, many, reviews, tmp_path):
    first = running(tmp_path, "many.txt", "-o", "out.jsonl")
    first.send_signal(signal.SIGSTOP)
    try:
        assert "Another run" in command("analyze", reviews, "-o", "out.jsonl", fails=True).stderr
    finally:
        first.send_signal(signal.SIGCONT)
    assert first.wait() == 0
    assert len((tmp_path / "out.jsonl").read_bytes().splitlines()) == 3000


def test_head_ends_quietly(many):
    process = subprocess.Popen([*COMMAND, "analyze", "-q", many], stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    assert json.loads(process.stdout.readline())["row"] == 1
    process.stdout.close()
    assert process.stderr.read() == b""


def test_a_closed_pipe_as_windows_reports_it_ends_quietly(reviews):
    script = """
import errno, io, sys
from aspectra.cli import main
class Closed(io.FileIO):
    def write(self, data):
        raise OSError(errno.EINVAL, "Invalid argument")
sys.stdout = io.TextIOWrapper(Closed(1, "w"))
main()"""
    done = subprocess.run([sys.executable, "-c", script, "analyze", "-q", reviews], capture_output=True)
    assert (done.returncode, done.stderr) == (1, b"")


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_analysis_opens_no_socket_and_leaves_nothing_at_home(reviews, tmp_path):
    (home := tmp_path / "home").mkdir()
    environment = {"HOME": str(home), "PATH": os.environ["PATH"]}
    trace = ["strace", "-f", "-qq", "-e", "trace=socket,connect", "-o", tmp_path / "calls"]
    subprocess.run([*trace, *COMMAND, "analyze", reviews, "--report", tmp_path / "r.html"], env=environment, check=True)
    assert "AF_INET" not in (tmp_path / "calls").read_text()
    assert not list(home.iterdir())


def test_a_report_that_stops_to_ask_keeps_the_analysis_and_the_earlier_result(command, tmp_path):
    rows = [f"1,Lovely room number {n}\n5,Filthy room number {n}\n" for n in range(10)]
    (tmp_path / "reviews.csv").write_text("rating,text\n" + "".join(rows))
    (tmp_path / "out.jsonl").write_text("earlier")
    arguments = ["analyze", "reviews.csv", "-o", "out.jsonl", "--report", "report.json"]
    assert "--rating-scale 5-1" in command(*arguments, fails=True).stderr
    assert (tmp_path / "out.jsonl").read_text() == "earlier"
    assert "after 20 texts" in command(*arguments, "--rating-scale", "5-1").stderr
    assert json.loads((tmp_path / "report.json").read_text())["sections"][0]["ratings"]["losses"][0]["gap"] == -4


def test_one_text_and_the_library_do_without_duckdb():
    script = (
        "import sys; sys.modules['duckdb'] = None; import aspectra; aspectra.load().analyze('Cold soup');"
        "from aspectra.cli import main; main()"
    )
    arguments = ["analyze", "--text", "Soup", "--question", "Why?", "--stance", "dislikes"]
    done = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, check=True)
    assert [json.loads(done.stdout)[key] for key in ("question", "stance")] == ["Why?", "dislikes"]


def test_windows_expands_file_names_and_nothing_else(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a.csv", "b.csv", "[a].csv"):
        (tmp_path / name).touch()
    kept = ["--text", "*", "--title=*", "--topic", "$$$ %% %PATH%", "[a].csv", "-qo", "*.csv"]
    assert expand_patterns(["analyze", *kept, "-q", "?.csv"]) == ["analyze", *kept, "-q", "a.csv", "b.csv"]


def test_a_summary_survives_a_code_page(tmp_path):
    (tmp_path / "a.txt").write_text("The 寿司 was cold 😡\n" * 5, encoding="utf-8")
    aspectra.summarize(tmp_path / "a.txt", output=tmp_path / "a.jsonl")
    arguments = [*COMMAND, "report", tmp_path / "a.jsonl", "--watch", "寿司"]
    done = subprocess.run(arguments, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True, check=True)
    assert rb"\u5bff" in done.stdout


def test_a_folder_may_hold_its_own_outputs_but_no_export_is_overwritten(command, reviews, tmp_path):
    for _ in range(2):
        command("analyze", ".", "-o", "out.jsonl", "--append", "--report", "r.json", "--report", "points.csv")
    assert len((tmp_path / "out.jsonl").read_bytes().splitlines()) == 3
    assert "would overwrite" in command("analyze", ".", "-o", "reviews.csv", fails=True).stderr
