"""Worker processes change no answer, whatever becomes of them, and outlive nobody."""

import json
import os
import shutil
import subprocess
import sys
import time
from functools import partial
from itertools import chain
from types import SimpleNamespace

import pytest
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st

import aspectra
from aspectra.runtime import workers
from aspectra.runtime.chunks import TEXT_OVERHEAD, chunks

TEXTS = [f"Soup {n} was cold, but the staff were kind. \ud83d" if n % 9 else None for n in range(150)]
# No `__main__` guard, as people write scripts.
SCRIPT = """
import time
import aspectra
print("started", flush=True)
analyzer = aspectra.load(threads=2)
analyzer.workers.start(analyzer)
while not analyzer.workers.idle:
    time.sleep(0.01)
print(len(list(analyzer.analyze_many(f"Soup {n} was cold." for n in range(200)))), flush=True)
print(analyzer.workers.running[0].pid, flush=True)
input()
"""


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def with_worker(*model):
    analyzer = aspectra.load(*model, threads=2)
    analyzer.workers.start(analyzer)
    until(lambda: analyzer.workers.idle)
    return analyzer


def beside_another(analyzer, job):
    """While this process is busy, a job goes to a worker."""
    return analyzer.workers.run(analyzer, lambda _: analyzer.workers.run(analyzer, job))


def process_id(_):
    return os.getpid()


def answers(analyzer):
    return [
        (result, result.vectors) for result in analyzer.analyze_many(TEXTS, topics=["food"], question="Any faults?")
    ]


def test_a_worker_gives_the_same_answers_and_its_death_loses_none(analyzer):
    shared, expected = with_worker(), answers(analyzer)
    (worker,) = shared.workers.running
    assert beside_another(shared, process_id) not in (os.getpid(), None)
    assert beside_another(shared, answers) == answers(shared) == expected
    worker.kill()
    assert answers(shared) == expected
    until(lambda: worker not in shared.workers.running)


def test_an_error_in_a_worker_reaches_the_caller():
    job = partial(aspectra.Analyzer.analyze, text="Short", aspects=[(0, 99)])
    with pytest.raises(aspectra.AspectraError, match="outside the text"):
        beside_another(with_worker(), job)


def test_a_folder_that_has_changed_since_it_was_loaded_gets_no_worker(tmp_path):
    path = shutil.copytree(ROOT / "tests/released/model", tmp_path / "model") / "manifest.json"
    analyzer, manifest = aspectra.load(path.parent, threads=2), json.loads(path.read_bytes())
    manifest["thresholds"]["term"] += 1
    path.write_text(json.dumps(manifest))
    analyzer.workers.start(analyzer)
    until(lambda: not analyzer.workers.running)
    assert analyzer.workers.most == 0 and beside_another(analyzer, process_id) == os.getpid()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_leaves_its_parents_workers_alone():
    analyzer = with_worker(ROOT / "tests/released/model")
    if (child := os.fork()) == 0:
        own = beside_another(analyzer, process_id) == os.getpid()
        analyzer.workers.stop()
        os._exit(0 if own else 1)
    assert os.waitpid(child, 0)[1] == 0
    assert beside_another(analyzer, process_id) == analyzer.workers.running[0].pid


def test_workers_end_with_their_analyzer_and_before_a_summary():
    analyzer = with_worker()
    (worker,) = analyzer.workers.running
    with aspectra.summarize(texts=TEXTS, analyzer=analyzer, quiet=True):
        assert worker.poll() is not None
    analyzer = with_worker(ROOT / "tests/released/model")
    (worker,) = analyzer.workers.running
    del analyzer
    assert worker.poll() is not None


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_plain_script_runs_once_and_killing_it_ends_its_workers(tmp_path):
    def has_ended():
        try:
            with open(f"/proc/{worker}/stat") as status:  # noqa: PTH123
                return status.read().split()[2] == "Z"
        except (FileNotFoundError, ProcessLookupError):
            return True

    (tmp_path / "script.py").write_text(SCRIPT)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen([sys.executable, tmp_path / "script.py"], text=True, **pipes) as script:
        started, results, worker = (script.stdout.readline().strip() for _ in range(3))
        assert (started, results) == ("started", "200") and not has_ended()
        script.kill()
        until(has_ended)
        assert script.stdout.read() == ""


def test_a_notebooks_kernel_gets_a_worker_and_shows_nothing_of_it():
    manager, client = pytest.importorskip("jupyter_client.manager").start_new_kernel()
    messages = []
    try:
        cell = SCRIPT.removesuffix("input()\n")
        reply = client.execute_interactive(cell, output_hook=messages.append, timeout=120)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    shown = "".join(message["content"].get("text", "") for message in messages).split()
    assert reply["content"]["status"] == "ok" and shown[:-1] == ["started", "200"]


@pytest.mark.parametrize(("cores_got", "start_after", "started"), [(2, 1e-4, 1), (2, 1000, 0), (1, 1e-4, 0)])
def test_only_a_long_job_that_gets_several_cores_starts_a_worker(monkeypatch, cores_got, start_after, started):
    clocks = SimpleNamespace(perf_counter=time.perf_counter, process_time=lambda: cores_got * time.perf_counter())
    monkeypatch.setattr(workers, "time", clocks)
    monkeypatch.setattr(workers, "START_AFTER", start_after)
    analyzer = aspectra.load(threads=2)
    beside_another(analyzer, answers)
    assert len(analyzer.workers.running) == started


def test_workers_keep_within_a_containers_memory(tmp_path, monkeypatch):
    (tmp_path / "memory.max").write_text(f"{3 * 2**30}\n")
    monkeypatch.setattr(workers, "available_memory", partial(workers.available_memory, tmp_path / "memory.max"))
    assert [workers.Workers(cores, str).most for cores in (1, 2, 64)] == [0, 1, 3]


@given(st.lists(st.integers(0, 5000), max_size=60), st.integers(1, 5))
def test_chunks_keep_every_text_in_order(lengths, cores):
    made = list(chunks(lengths, int, cores))
    assert list(chain.from_iterable(made)) == lengths and all(made)


def test_the_last_chunks_are_equal():
    assert [len(chunk) for chunk in chunks([100 - TEXT_OVERHEAD] * 100, int, 2)] == [20, 20, 30, 30]
