"""Each door on all cores beside one independent process for each core, and the share that no worker can take."""

import asyncio
import atexit
import json
import os
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

import aspectra
from aspectra import cli
from aspectra.runtime.session import available_cores
from benchmarks.client import send_all
from benchmarks.doors import CLIENTS, REQUEST_TEXTS, seconds
from benchmarks.inputs import texts, write_texts
from benchmarks.processes import serving

Program = Sequence[str]


def program(*calls: str) -> Program:
    return [sys.executable, "-c", "; ".join(["from benchmarks.cores import *", *(f"{call}()" for call in calls)])]


def analyse_file() -> None:
    """The library's door, as a program."""
    with Path(sys.argv[2]).open(encoding="utf-8") as lines:
        deque(aspectra.load(threads=int(sys.argv[-1])).analyze_many(json.loads(line)["text"] for line in lines), 0)


def run_command() -> None:
    cli.main()


def leave_all_to_a_worker() -> None:
    """Then the CPU time that this process takes after loading is what any number of workers would leave to it."""
    build = aspectra.Analyzer.__init__

    def with_worker(analyzer: aspectra.Analyzer, *arguments: object) -> None:
        build(analyzer, *arguments)
        analyzer.workers.most = analyzer.workers._busy_here = 1
        analyzer.workers.start(analyzer)
        while not analyzer.workers.idle:
            time.sleep(0.01)
        atexit.register(report, analyzer, time.process_time())

    def report(analyzer: aspectra.Analyzer, loaded: float) -> None:
        own = time.process_time() - loaded
        analyzer.workers.stop()
        workers = os.times().children_user + os.times().children_system - loaded  # it had to load too
        print(f"  serial share {own / (own + workers):.1%}", flush=True)

    for module in ("aspectra.pipeline.run", "aspectra.cli.display"):
        import_module(module)
    aspectra.Analyzer.__init__ = with_worker


def run_files(command: Program, shares: list[list[str]], threads: int, scratch: Path) -> float:
    def run(path: Path) -> None:
        options = ["-qo", path.with_suffix(".out.jsonl"), "--threads", str(threads)]
        subprocess.run([*command, "analyze", path, *options], check=True)

    paths = [write_texts(scratch / f"{index}.jsonl", share) for index, share in enumerate(shares)]
    with ThreadPoolExecutor(len(paths)) as pool:
        return seconds(lambda: list(pool.map(run, paths)))


def run_services(command: Program, shares: list[list[str]], threads: int, _: Path) -> float:
    async def send() -> float:
        each = (
            send_all(port, share, REQUEST_TEXTS, CLIENTS * threads) for port, share in zip(ports, shares, strict=True)
        )
        return max(await asyncio.gather(*each))

    with ExitStack() as stack:
        ports = [stack.enter_context(serving("--threads", str(threads), command=command))[0] for _ in shares]
        return asyncio.run(send())


DOORS: dict[str, tuple[Callable[..., float], str]] = {
    "library": (run_files, "analyse_file"),
    "command": (run_files, "run_command"),
    "service": (run_services, "run_command"),
}


def main(
    data: Annotated[Path, typer.Option()],
    sentences: int = 40_000,
    rounds: Annotated[int, typer.Option(help="Ours and the independent processes take turns.")] = 2,
    serial: Annotated[bool, typer.Option(help="Also measure the serial share, by CPU time.")] = True,
) -> None:
    cores, pool = available_cores(), texts(data, "short", sentences)
    ways = [([pool], cores), ([pool[first::cores] for first in range(cores)], 1)]
    with TemporaryDirectory() as scratch:
        for name, (run, entry) in DOORS.items():
            print(f"{name}, {sentences:,} sentences:", flush=True)
            turns = [[sentences / run(program(entry), *way, Path(scratch)) for way in ways] for _ in range(rounds)]
            if turns:
                ours, theirs = map(fmean, zip(*turns, strict=True))
                print(f"  {cores} cores {ours:,.0f}/s; independent {theirs:,.0f}/s; {ours / theirs:.1%}", flush=True)
            if serial:
                run(program("leave_all_to_a_worker", entry), [pool], 1, Path(scratch))


if __name__ == "__main__":
    typer.run(main)
