"""What reading fifteen languages costs, by CPU time on one core."""

import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Annotated

import typer

import aspectra
from aspectra.query import Query
from aspectra.runtime.folder import MULTILINGUAL, SHIPPED
from benchmarks.inputs import in_many_languages, texts


def cpu_seconds(work: Callable[[list[str]], object], chunk: list[str]) -> float:
    started = time.process_time()
    work(chunk)
    return time.process_time() - started


def main(data: Annotated[Path, typer.Option()], turns: int = 7) -> None:
    english, multilingual, both = (aspectra.load(model) for model in (SHIPPED, MULTILINGUAL, None))
    ways = [lambda chunk, own=own: own.answer(chunk, Query()) for own in (english, multilingual, both)]
    ways.append(lambda chunk: list(map(both.models.route, chunk)))
    for kind, size in (("short", 400), ("long", 50)):
        pool = texts(data, kind, size * turns)
        foreign = in_many_languages(data, kind, pool)[1::2][:size]
        ways[2](foreign[:20])  # opens the second model
        # Each turn has new texts, so that the language check has not seen their words.
        times = [[cpu_seconds(way, pool[turn::turns]) for way in ways[::-1]] for turn in range(turns)]
        check, pair, multi, alone = zip(*times, strict=True)
        print(f"{kind}, in English:")
        for name, first, second in (
            ("the multilingual model's speed against the English one's", alone, multi),
            ("the time with both against the English one's", pair, alone),
            ("the language check's share", check, pair),
        ):
            print(f"  {name}: {median(a / b for a, b in zip(first, second, strict=True)):.1%}")
        checking, reading = cpu_seconds(ways[3], foreign), cpu_seconds(ways[2], foreign)
        print(f"{kind}, in other languages: {size / reading:,.0f} texts/s, check {checking / reading:.1%}")


if __name__ == "__main__":
    typer.run(main)
