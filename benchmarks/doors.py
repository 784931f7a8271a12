"""The library, the command, the service and Spark on the same texts."""

import asyncio
import os
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

import aspectra
from aspectra.runtime.session import available_cores
from benchmarks.client import connection
from benchmarks.inputs import texts, write_texts
from benchmarks.processes import peak_megabytes, run_command, serving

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
    async def client(requests: Iterator[list[str]]) -> None:
        async with connection(port) as post:
            for reviews in requests:
                if (status := (await post(reviews))[0]) != 200:
                    raise SystemExit(f"The service answered {status}.")

    async def send(reviews: list[str]) -> tuple[float, str]:
        requests = (reviews[start : start + request_texts] for start in range(0, len(reviews), request_texts))
        started = time.perf_counter()
        await asyncio.gather(*(client(requests) for _ in range(min(clients, len(reviews)))))
        return time.perf_counter() - started, f"{peak_megabytes(process):.0f} MB"

    with serving() as (port, process):
        yield lambda reviews: asyncio.run(send(reviews))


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
    "service-singly": lambda scratch: service(scratch, request_texts=1, clients=256),
    "spark": spark,
}


def _turn(name: str, run: Door, pool: list[str], count: int) -> tuple[float, str]:
    repeats = 1 if count > 1 else 5 if name in ("command", "spark") else 200
    seconds, remarks = zip(*(run(pool[start : start + count]) for start in range(repeats)), strict=True)
    return median(seconds), remarks[0]


def main(
    data: Annotated[Path, typer.Option()],
    door: Annotated[list[str] | None, typer.Option(help=", ".join(DOORS))] = None,
    short: Annotated[str, typer.Option(help="Numbers of single sentences.")] = "1,1000,100000",
    long: Annotated[str, typer.Option(help="Numbers of whole reviews.")] = "1,1000,100000",
    rounds: Annotated[int, typer.Option(min=1, help="The doors take turns, to even out a machine's drift.")] = 1,
) -> None:
    sizes = {kind: [int(n) for n in given.split(",") if n] for kind, given in (("short", short), ("long", long))}
    pools = {kind: texts(data, kind, max(200, *counts)) for kind, counts in sizes.items() if counts}
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(TemporaryDirectory()))
        doors = {name: stack.enter_context(DOORS[name](scratch)) for name in door or DOORS}
        for run in doors.values():
            run(next(iter(pools.values()))[:200])
        for kind, pool in pools.items():
            for count in sizes[kind]:
                turns = [{name: _turn(name, run, pool, count) for name, run in doors.items()} for _ in range(rounds)]
                for name in doors:
                    took = mean(turn[name][0] for turn in turns)
                    remark = turns[-1][name][1]
                    print(f"{name}, {count:,} {kind}: {took:.4g} s, {count / took:,.0f} texts/s {remark}", flush=True)


if __name__ == "__main__":
    typer.run(main)
