import asyncio
import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import httpx
import pytest
from conftest import COMMAND

import aspectra
from aspectra.files.reviews import Review
from aspectra.pipeline.recording import Asked
from aspectra.results import Stance
from aspectra.server.batching import Batcher, QueueFull
from aspectra.server.guard import Guard, Limits

MIXED = "Great pizza, but the service was slow."


@contextmanager
def serving(*arguments, **environment):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    process = subprocess.Popen(
        [*COMMAND, "serve", "--port", str(port), *arguments],
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    try:
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120, trust_env=False) as client:
            for _ in range(600):
                with suppress(httpx.TransportError):
                    client.get("/health")
                    break
                time.sleep(0.1)
            yield client, process
    finally:
        process.kill()
        process.wait()


@pytest.fixture(scope="module")
def client():
    with serving("--max-body", "200000", "--max-texts", "200", "--max-queue", "20000") as (client, _):
        yield client


def test_answers_equal_the_librarys(client, analyzer):
    one = client.post("/analyze", json={"text": MIXED, "topics": ["food", {"name": "speed", "hints": ["slow"]}]}).json()
    assert aspectra.Analysis.from_dict(one) == analyzer.analyze(
        MIXED, topics=["food", aspectra.TopicQuery("speed", ("slow",))]
    )
    texts = [MIXED, None, "pizza \ud83d"]
    body = json.dumps({"texts": texts, "aspects": ["pizza"]})
    many = client.post("/analyze", content=body, headers={"content-type": "application/json"}).json()["results"]
    assert list(map(aspectra.Analysis.from_dict, many)) == list(analyzer.analyze_many(texts, aspects=["pizza"]))
    assert 'aspectra_request_seconds_count{status="200"}' in client.get("/metrics").text


def test_a_question_goes_with_its_own_request(client, analyzer):
    def ask(options):
        return client.post("/analyze", json={"texts": ["The breakfast"]} | options).json()["results"][0]

    asked = [{"question": "What did you not like?"}, {"question": "And then?", "stance": "likes"}, {}] * 4
    with ThreadPoolExecutor(12) as pool:
        for options, result in zip(asked, pool.map(ask, asked), strict=True):
            question = Stance.LIKES if "stance" in options else options.get("question")
            assert aspectra.Analysis.from_dict(result) == analyzer.analyze("The breakfast", question=question)
            assert (result["question"], result["stance"]) == (options.get("question"), analyzer.stance(question))


def test_texts_are_routed_and_can_be_limited_by_language(client, analyzer):
    texts = ["The soup was cold.", "Die Suppe war kalt.", "La sopa estaba fría."]
    results = client.post("/analyze", json={"texts": texts, "languages": ["en", "de"]}).json()["results"]
    assert [result["status"] for result in results] == ["ok", "ok", "unsupported_language"]
    assert aspectra.Analysis.from_dict(results[1]) == analyzer.analyze(texts[1])
    assert client.post("/analyze", json={"text": "Fine", "languages": ["xx"]}).status_code == 422


def test_the_schema_names_every_key_of_an_answer(client):
    described = client.get("/openapi.json").json()["components"]["schemas"]
    result = client.post("/analyze", json={"text": MIXED}).json()
    assert result.keys() == described["Result"]["properties"].keys() and result["language"] == "en"
    assert result["clauses"][0].keys() == described["Clause"]["properties"].keys()


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({"text": "a" * 200_001}, 413, "200,000 bytes"),
        ({"texts": ["a"] * 201}, 413, "200 texts"),
        ({"texts": [1] * 50_000}, 413, "200 texts"),
        ({"text": "a", "other": [[[[{}]]]] * 5000}, 413, "200 texts"),
        ({"text": 5}, 422, "text: Input should be a valid string"),
        ({"texts": ["a", 5]}, 422, "texts.1: Input should be a valid string"),
        ({"text": "a", "texts": ["a"]}, 422, "either"),
        (["a"], 422, "either"),
        ({"text": "a", "aspects": [[0, 9]]}, 422, "outside the text"),
        ({"text": "a", "aspects": ["a" * 201]}, 422, "at most 200 characters"),
        ({"text": "a", "topics": "price"}, 422, "topics: Input should be a valid list"),
        ({"text": "a", "topics": ["price"] * 101}, 422, "at most 100 items"),
        ({"text": "a", "question": "?" * 1001}, 422, "question: "),
        (b'{"text": "Great piz', 400, "not JSON"),
        (b"", 400, "not JSON"),
        (b'{"text": "caf\xe9"}', 400, ""),
        ('{"text": "a"}'.encode("utf-16"), 400, "UTF-8"),
        (b'{"text": "' + b'\\"' * 90_000, 400, "not JSON"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_refusals(client, body, status, cause):
    content = body if isinstance(body, bytes) else json.dumps(body)
    response = client.post("/analyze", content=content, headers={"content-type": "application/json"})
    assert response.status_code == status and cause in response.json()["detail"]


def test_a_form_is_not_json(client):
    response = client.post("/analyze", content='{"text": "a"}', headers={"content-type": "text/plain"})
    assert response.status_code == 400 and "Content-Type" in response.json()["detail"]


def test_the_fullest_request_is_not_taken_for_a_malformed_one(client):
    topics = [{"name": f"topic {n}", "hints": ["a"] * 20} for n in range(100)]
    body = {"texts": ['[{",\\' * 50] * 200, "aspects": [[0, 1]] * 100, "topics": topics, "question": "?"}
    assert "topics and hints" in client.post("/analyze", json=body).json()["detail"]  # the library's own limit


def test_a_body_of_unstated_length_is_limited_too(client):
    chunks = (b" " * 50_000 for _ in range(5))
    assert client.post("/analyze", content=chunks, headers={"content-type": "application/json"}).status_code == 413


def test_under_overload_each_caller_gets_its_own_answer_or_429(client):
    def call(caller):
        texts = [f"Caller {caller} found soup {n} cold." for n in range(100 if caller % 2 else 1)]
        response = client.post("/analyze", json={"texts": texts})
        if response.status_code == 200:
            assert [result["text"] for result in response.json()["results"]] == texts
        return response.status_code

    with ThreadPoolExecutor(40) as pool:
        assert set(pool.map(call, range(160))) == {200, 429}


def test_requests_share_batches_and_a_large_one_takes_turns():
    def asked(text):
        return Asked(Review("request", 1, "text", text, {}), None, None)

    analyzer, sizes, go = aspectra.load(threads=1), [], threading.Event()
    batcher = Batcher(analyzer, 100_000, lambda size: (sizes.append(size), go.wait()))
    query, finished = analyzer.query(None, None), []
    large = batcher.submit([asked(f"Soup {n} was cold.") for n in range(2000)], query)
    small = [batcher.submit([asked(f"Wine {n} was good.")], query) for n in range(20)]
    with pytest.raises(QueueFull):
        batcher.submit([asked("word " * 9000)], query)
    for future in (large, *small):
        future.add_done_callback(finished.append)
    go.set()
    batcher.close()
    assert finished[-1] is large and len(sizes) < 10 and batcher.queued == 0
    assert [json.loads(future.result()[0])["text"] for future in small] == [f"Wine {n} was good." for n in range(20)]


def test_the_key_the_log_and_sigterm():
    with serving(ASPECTRA_API_KEY="sesame", WEB_CONCURRENCY="2") as (client, process), ThreadPoolExecutor() as pool:
        assert client.post("/analyze?text=Zebedee", json={"text": "Zebedee"}).status_code == 401
        assert client.get("/metrics", headers={"authorization": "Bearer wrong"}).status_code == 401
        assert client.get("/metrics", headers={"authorization": "Basic sesame"}).status_code == 401
        client.headers["authorization"] = "bearer sesame"
        text = " ".join(f"Zebedee left soup {n}." for n in range(1000))
        answer = pool.submit(client.post, "/analyze", json={"text": text})
        while "aspectra_queued_characters 0.0" in client.get("/metrics").text and not answer.done():
            time.sleep(0.01)
        process.send_signal(signal.SIGTERM)
        assert answer.result().json()["text"] == text
        assert "Zebedee" not in process.communicate()[0]


def test_it_stops_in_time_whatever_its_callers_do():
    with serving("--stop-timeout", "2", "--threads", "1") as (client, process), ThreadPoolExecutor() as pool:
        stalled = socket.create_connection(("127.0.0.1", client.base_url.port))
        stalled.sendall(b'POST /analyze HTTP/1.1\r\nHost: localhost\r\nContent-Length: 100\r\n\r\n{"text')
        minutes_of_work = [" ".join(f"Soup {n}-{m} was cold." for m in range(40_000)) for n in range(8)]
        answer = pool.submit(client.post, "/analyze", json={"texts": minutes_of_work})
        while "aspectra_queued_characters 0.0" in client.get("/metrics").text and not answer.done():
            time.sleep(0.01)
        process.send_signal(signal.SIGTERM)
        assert "Traceback" not in process.communicate(timeout=15)[0] and process.returncode == 143
        # On a busy machine the last second may not be enough to say so.
        assert isinstance(answer.exception(), httpx.TransportError) or answer.result().status_code == 503
        stalled.close()


@pytest.mark.parametrize(("silence", "stopped_after", "status"), [(0.01, 60, 408), (60, 0.01, 503)])
def test_a_stalled_upload_is_told_why_it_is_given_up(silence, stopped_after, status):
    sent = []

    async def send(message):
        sent.append(message)

    guard = Guard(None, Limits(silence=silence), None, lambda status, seconds: None)
    scope = {"type": "http", "path": "/analyze", "method": "POST", "headers": []}

    async def serve():
        asyncio.get_running_loop().call_later(stopped_after, asyncio.current_task().cancel)
        await guard(scope, asyncio.Event().wait, send)

    with ThreadPoolExecutor(1) as thread:  # the browser tests leave a loop running on this one
        thread.submit(asyncio.run, serve()).result()
    assert sent[0]["status"] == status


def test_another_address_needs_a_key(command, monkeypatch):
    monkeypatch.delenv("ASPECTRA_API_KEY", raising=False)
    # The missing model would stop the command too, so this never listens.
    assert "ASPECTRA_API_KEY" in command("serve", "--host", "0.0.0.0", "--model", "none", fails=True).stderr


def test_the_service_keeps_to_its_openapi(client, tmp_path):
    # A well-formed request may still be refused: a span can lie outside its text.
    options = ["--max-examples", "40", "--seed", "1", "--exclude-checks", "positive_data_acceptance"]
    arguments = [sys.executable, "-m", "schemathesis.cli", "run", f"{client.base_url}/openapi.json", *options]
    done = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0 and "passed" in done.stdout, done.stdout + done.stderr
