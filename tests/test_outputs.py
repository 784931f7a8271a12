import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import duckdb
import pytest
from conftest import COMMAND

from aspectra import AspectraError
from aspectra.files.safe_output import check_output
from aspectra.files.spreadsheets import write_parquet
from aspectra.scratch import replacing, scratch_folder


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize("inside", ["", "model.onnx"])
def test_a_file_or_folder_is_replaced_whole_or_not_at_all(tmp_path, inside):
    def write(path, content):
        (path / inside).parent.mkdir(exist_ok=True)
        (path / inside).write_text(content)

    write(target := tmp_path / "out", "old")
    target.chmod(0o700)
    with pytest.raises(KeyboardInterrupt), replacing(target) as scratch:
        write(scratch, "half")
        raise KeyboardInterrupt
    assert (target / inside).read_text() == "old"
    with replacing(target) as scratch:
        write(scratch, "new")
    assert ((target / inside).read_text(), target.stat().st_mode & 0o777, names(tmp_path)) == ("new", 0o700, ["out"])


def test_the_next_run_removes_what_a_killed_one_left_but_not_a_living_ones(tmp_path):
    script = (
        "import os, pathlib; from aspectra.scratch import scratch_folder\n"
        "with scratch_folder(pathlib.Path.cwd()) as folder: (folder / 'text').touch(); os._exit(9)"
    )
    with scratch_folder(tmp_path) as living:
        subprocess.run([sys.executable, "-c", script], cwd=tmp_path)
        assert list(tmp_path.glob("*/text"))
        check_output(tmp_path / "another.html", ())
        assert living.exists() and not list(tmp_path.glob("*/text"))
    assert not names(tmp_path)


def test_an_output_that_cannot_be_written_is_refused(tmp_path):
    (tmp_path / "kept.html").touch(0o444)
    with pytest.raises(AspectraError, match="read-only"):
        check_output(tmp_path / "kept.html", ())
    if Path("/proc").is_dir():  # where even root cannot write
        with pytest.raises(AspectraError, match="Cannot write"):
            check_output(Path("/proc/report.html"), ())


def test_parquet_keeps_any_name_and_text(tmp_path):
    (folder := tmp_path / "it's [a] *").mkdir()
    rows = [["a\x00\n'😍\ud83d", 2**52, 1, None], ["x" * 2**21, None, 0.5, True]]
    write_parquet(folder / "a.parquet", {'"; x': str, "n": int, "é": float, "ok": bool}, rows)
    assert names(folder) == ["a.parquet"]
    table = duckdb.read_parquet(str((folder / "a.parquet").rename(tmp_path / "a.parquet")))
    assert table.columns == ['"; x', "n", "é", "ok"]
    assert table.fetchall() == [("a\x00\n'😍\ufffd", 2**52, 1.0, None), ("x" * 2**21, None, 0.5, True)]


@pytest.fixture
def wide(tmp_path):
    """Quick to analyse and slow to write as a workbook."""
    header, cells = (",".join(f"{name}{n}" for n in range(100)) for name in ("note", "x"))
    (tmp_path / "wide.csv").write_text(f"review,{header}\n" + f"Cold soup and slow staff,{cells}\n" * 600)
    return [*COMMAND, "analyze", "wide.csv", "-qo", "out.xlsx"]


def test_a_workbook_that_is_terminated_leaves_only_the_folder_to_resume(wide, tmp_path):
    process = subprocess.Popen(wide, cwd=tmp_path, stderr=subprocess.PIPE)
    while process.poll() is None and not any(files for _, _, files in os.walk(tmp_path) if files and "tmp" in files[0]):
        time.sleep(0.01)
    process.terminate()
    assert (process.communicate()[1], process.returncode) == (b"", 128 + signal.SIGTERM)
    assert names(tmp_path) == [".out.xlsx.partial", "wide.csv"]


def test_a_workbook_that_does_not_fit_is_one_line(wide, tmp_path):
    def limit():  # above the journal's size, and below the sheet's
        resource.setrlimit(resource.RLIMIT_FSIZE, (3_000_000, 3_000_000))

    done = subprocess.run(wide, cwd=tmp_path, capture_output=True, text=True, preexec_fn=limit)
    assert done.returncode == 1 and done.stderr.count("\n") == 1 and "same command again" in done.stderr
    assert names(tmp_path) == [".out.xlsx.partial", "wide.csv"]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_during_a_query_ends_quietly(tmp_path, stop):
    script = """
from aspectra import cli, database
@cli.app.command()
def slow():
    with database.connect() as connection:
        print(flush=True)
        connection.execute("SELECT sum(hash(range)) FROM range(100_000_000_000)").fetchall()
cli.main()
"""
    arguments, environment = [sys.executable, "-c", script, "slow"], os.environ | {"TMPDIR": str(tmp_path)}
    process = subprocess.Popen(arguments, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    process.stdout.readline()
    time.sleep(0.2)
    process.send_signal(stop)
    assert (process.communicate()[1], process.returncode, names(tmp_path)) == (b"", 128 + stop, [])
