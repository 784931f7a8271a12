"""What labelled book reviews add, and what they cost on SemEval-2014. The models are thrown away."""

import random
import time
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

import aspectra

SEMEVAL = ("restaurants", "laptops")


def scores(data: Path, model: Path | None) -> dict[str, float]:
    books = aspectra.evaluate(data / "dmaste/book_test.txt", model, convention="targets")
    found = {"books F1": books["terms_with_polarity"]["f1"]}
    for name in SEMEVAL:
        scored = aspectra.evaluate(data / f"semeval/2014/{name}_test.xml", model)
        found |= {f"{name} F1": scored["terms_with_polarity"]["f1"], f"{name} accuracy": scored["polarity"]["accuracy"]}
    return found


def main(data: Annotated[Path, typer.Option()], seeds: int = 3) -> None:
    reviews = (data / "dmaste/book_dev.txt").read_text(encoding="utf-8").splitlines(keepends=True)
    print(0, scores(data, None), flush=True)
    for count in (25, 50, 100, len(reviews)):
        runs = []
        for seed in range(seeds):
            with TemporaryDirectory() as scratch:
                labels, model = Path(scratch, "labels.txt"), Path(scratch, "model")
                labels.write_text("".join(random.Random(seed).sample(reviews, count)), encoding="utf-8")
                started = time.perf_counter()
                aspectra.train(labels, model, seed=seed, quiet=True)
                runs.append({"seconds": time.perf_counter() - started} | scores(data, model))
        print(count, {name: round(fmean(run[name] for run in runs), 2) for name in runs[0]}, flush=True)


if __name__ == "__main__":
    typer.run(main)
