"""The service at ten times its capacity, for a bounded time, on loopback."""

import asyncio
import json
import time
from collections import Counter, defaultdict
from pathlib import Path
from statistics import median
from typing import Annotated

import typer

import aspectra
from benchmarks.client import connection
from benchmarks.inputs import texts
from benchmarks.processes import family_megabytes, serving

REQUEST_TEXTS = 200


async def post(port: int, reviews: list[str]) -> tuple[int, float]:
    """(status, seconds); an answer that is not the caller's own stops the benchmark."""
    started = time.perf_counter()
    async with connection(port) as send:
        status, answer = await send(reviews)
    if status == 200 and [result["text"] for result in json.loads(answer)["results"]] != reviews:
        raise SystemExit("An answer went to the wrong caller.")
    return status, time.perf_counter() - started


async def flood(port: int, pool: list[str], texts_per_second: float, seconds: int) -> None:
    calls, started = defaultdict(list), time.perf_counter()
    for number in range(int(seconds * texts_per_second / REQUEST_TEXTS)):
        await asyncio.sleep(max(0, started + number * REQUEST_TEXTS / texts_per_second - time.perf_counter()))
        first = number * 97 % (len(pool) - REQUEST_TEXTS)
        for size in (REQUEST_TEXTS, 1)[: 1 + (number % 10 == 0)]:
            calls[size].append(asyncio.create_task(post(port, pool[first : first + size])))
    for size, tasks in calls.items():
        answers = await asyncio.gather(*tasks)
        for status, count in sorted(Counter(status for status, _ in answers).items()):
            took = median(seconds for found, seconds in answers if found == status)
            print(f"requests of {size}: {count:,} answered {status}, median {1000 * took:,.0f} ms")


def main(data: Annotated[Path, typer.Option()], seconds: Annotated[int, typer.Option(max=120)] = 20) -> None:
    pool, analyzer = texts(data, "short", 20_000), aspectra.load()
    started = time.perf_counter()
    capacity = len(list(analyzer.analyze_many(pool[:5000]))) / (time.perf_counter() - started)
    print(f"Offering {10 * capacity:,.0f} texts/s for {seconds} s")
    with serving() as (port, process):
        asyncio.run(flood(port, pool, 10 * capacity, seconds))
        print(f"peak memory {family_megabytes(process.pid):.0f} MB")


if __name__ == "__main__":
    typer.run(main)
