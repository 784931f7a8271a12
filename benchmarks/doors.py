"""The library, the command, the service and Spark, each behind one call that times an analysis."""

import asyncio
import os
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import aspectra
from aspectra.runtime.session import available_cores
from benchmarks.client import send_all
from benchmarks.inputs import write_texts
from benchmarks.processes import family_megabytes, run_command, serving

# Takes texts, and `topics` or a `question`. Gives the seconds and a remark.
Door = Callable[..., tuple[float, str]]
CLIENTS, REQUEST_TEXTS = 8, 100


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


@contextmanager
def library(_: Path) -> Iterator[Door]:
    analyzer = aspectra.load()

    def run(texts: list[str], **options: Any) -> tuple[float, str]:
        if len(texts) == 1:
            return seconds(lambda: analyzer.analyze(texts[0], **options)), ""
        return seconds(lambda: deque(analyzer.analyze_many(texts, **options), maxlen=0)), ""

    yield run


@contextmanager
def command(scratch: Path) -> Iterator[Door]:
    def run(texts: list[str], topics: tuple[str, ...] = (), question: str | None = None) -> tuple[float, str]:
        given = [write_texts(scratch / "in.jsonl", texts, question or "text"), "-qo", scratch / "out.jsonl"]
        if len(texts) == 1:
            given = ["--text", texts[0], *(["--question", question] if question else [])]
        took, megabytes = run_command("analyze", *given, *(f"--topic={topic}" for topic in topics))
        return took, f"{megabytes:.0f} MB"

    yield run


@contextmanager
def service(_: Path, request_texts: int = REQUEST_TEXTS, clients: int = CLIENTS) -> Iterator[Door]:
    def run(texts: list[str], **options: Any) -> tuple[float, str]:
        took = asyncio.run(send_all(port, texts, request_texts, clients, **options))
        return took, f"{family_megabytes(process.pid):.0f} MB"

    with serving() as (port, process):
        yield run


@contextmanager
def spark(scratch: Path, saves: bool = False) -> Iterator[Door]:
    from pyspark.sql import SparkSession

    from aspectra.spark import analyze, save

    os.environ |= {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    cores = available_cores()
    settings = {"spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false"}
    session = SparkSession.builder.master(f"local[{cores}]").config(map=settings).getOrCreate()

    def run(texts: list[str], **options: Any) -> tuple[float, str]:
        source = str(write_texts(scratch / "spark.jsonl", texts))
        frame = session.read.json(source, "text string").repartition(cores).localCheckpoint()
        if saves:
            return seconds(lambda: save(analyze(frame, **options), scratch / "saved.jsonl")), ""
        return seconds(lambda: analyze(frame, **options).write.format("noop").mode("overwrite").save()), ""

    yield run
    session.stop()


DOORS = {
    "library": library,
    "command": command,
    "service": service,
    "service-singly": partial(service, request_texts=1, clients=256),
    "spark": spark,
    "spark-saving": partial(spark, saves=True),
}
