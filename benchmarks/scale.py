"""How time grows with the length of one text."""

import time
from pathlib import Path
from typing import Annotated

import typer

import aspectra
from benchmarks.inputs import texts


def one_long_text(reviews: list[str]) -> None:
    analyzer, joined = aspectra.load(), " ".join(reviews)
    for name, text in (("prose", joined), ("no full stops", joined.translate(str.maketrans(".!?\n", "    ")))):
        for length in (10_000, 100_000, 1_000_000):
            started = time.process_time()
            analyzer.analyze(text[:length])
            print(f"one text, {name}, {length:,} characters: {time.process_time() - started:.2f} s")


def main(data: Annotated[Path, typer.Option()]) -> None:
    one_long_text(texts(data, "long", 5000))


if __name__ == "__main__":
    typer.run(main)
