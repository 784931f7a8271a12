"""The library, the command, the service and Spark on the same texts."""

import http.client
import json
import os
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

import aspectra
from aspectra.runtime.session import available_cores
from benchmarks.inputs import texts, write_texts
from benchmarks.processes import run_command, serving

# Takes texts, and gives the seconds for them and a remark.
Door = Callable[[list[str]], tuple[float, str]]
CLIENTS, REQUEST_TEXTS = 8, 100


@contextmanager
def library(_: Path) -> Iterator[Door]:
    analyzer = aspectra.load()

    def run(reviews: list[str]) -> tuple[float, str]:
        started = time.perf_counter()
        deque(analyzer.analyze_many(reviews) if reviews[1:] else [analyzer.analyze(reviews[0])], maxlen=0)
        return time.perf_counter() - started, ""

    yield run


@contextmanager
def command(scratch: Path) -> Iterator[Door]:
    def run(reviews: list[str]) -> tuple[float, str]:
        given = [write_texts(scratch / "in.jsonl", reviews), "-o", scratch / "out.jsonl"]
        seconds, megabytes = run_command("analyze", *(given if reviews[1:] else ["--text", reviews[0]]))
        return seconds, f"{megabytes:.0f} MB"

    yield run


@contextmanager
def service(_: Path, request_texts: int = REQUEST_TEXTS, clients: int = CLIENTS) -> Iterator[Door]:
    local = threading.local()
    with serving() as (port, _), ThreadPoolExecutor(clients) as pool:

        def post(body: bytes) -> None:
            if time.monotonic() - getattr(local, "used", -60) > 4:  # the server closes idle connections
                local.connection = http.client.HTTPConnection("127.0.0.1", port)
            local.connection.request("POST", "/analyze", body, {"Content-Type": "application/json"})
            response = local.connection.getresponse()
            if not response.read() or response.status != 200:
                raise SystemExit(f"The service answered {response.status}.")
            local.used = time.monotonic()

        def run(reviews: list[str]) -> tuple[float, str]:
            starts = range(0, len(reviews), request_texts)
            bodies = [json.dumps({"texts": reviews[start : start + request_texts]}).encode() for start in starts]
            started = time.perf_counter()
            list(pool.map(post, bodies))
            return time.perf_counter() - started, f"{clients} clients, up to {request_texts} texts a request"

        yield run


@contextmanager
def spark(scratch: Path) -> Iterator[Door]:
    from pyspark.sql import SparkSession

    from aspectra.spark import analyze

    os.environ |= {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    cores = available_cores()
    settings = {"spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false"}
    session = SparkSession.builder.master(f"local[{cores}]").config(map=settings).getOrCreate()

    def run(reviews: list[str]) -> tuple[float, str]:
        source = str(write_texts(scratch / "spark.jsonl", reviews))
        frame = session.read.json(source, "text string").repartition(cores).localCheckpoint()
        started = time.perf_counter()
        analyze(frame).write.format("noop").mode("overwrite").save()
        return time.perf_counter() - started, ""

    yield run
    session.stop()


DOORS = {
    "library": library,
    "command": command,
    "service": service,
    "service-singly": lambda scratch: service(scratch, request_texts=1, clients=64),
    "spark": spark,
}


def main(
    data: Annotated[Path, typer.Option()],
    door: Annotated[list[str] | None, typer.Option(help=", ".join(DOORS))] = None,
    short: Annotated[str, typer.Option(help="Numbers of single sentences.")] = "1,1000,100000",
    long: Annotated[str, typer.Option(help="Numbers of whole reviews.")] = "1,1000,100000",
) -> None:
    sizes = {kind: [int(n) for n in given.split(",") if n] for kind, given in (("short", short), ("long", long))}
    pools = {kind: texts(data, kind, max(200, *counts)) for kind, counts in sizes.items() if counts}
    for name in door or DOORS:
        with ExitStack() as stack:
            run = stack.enter_context(DOORS[name](Path(stack.enter_context(TemporaryDirectory()))))
            run(next(iter(pools.values()))[:200])
            for kind, pool in pools.items():
                for count in sizes[kind]:
                    repeats = 1 if count > 1 else 5 if name in ("command", "spark") else 200
                    seconds, remarks = zip(*(run(pool[start : start + count]) for start in range(repeats)), strict=True)
                    took = median(seconds)
                    print(
                        f"{name}, {count:,} {kind}: {took:.4g} s, {count / took:,.0f} texts/s {remarks[0]}", flush=True
                    )


if __name__ == "__main__":
    typer.run(main)
