"""How many of the ten main problems stay when a tenth more reviews are added."""

from collections import defaultdict
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

import aspectra
from benchmarks.inputs import reviews_in, write_texts
from benchmarks.labelled_problems import f1
from benchmarks.points import problem_rows_of

CORPORA = """mix_steam mix_fashion_tok mix_grocery_tok mix_home_tok mix_book_tok mix_apps_tok mix_health_products_tok
mix_healthcare_nhs electronics_mcauley_tok electronics_hatn"""
MAIN = 10
SAME = 60  # the F1 between two points' reviews

Problems = dict[str, set[int]]


def problems(reviews: list[str], scratch: Path) -> Problems:
    """The largest first. Reviews that the results in `scratch` have are not analysed again."""
    export, results = write_texts(scratch / "export.jsonl", reviews), scratch / "results.jsonl"
    found = defaultdict(set)
    with aspectra.summarize(export, output=results, append=results.exists(), quiet=True) as summary:
        for row in problem_rows_of(summary):
            found[row["point"]].add(int(row["row"]))
    return found


def kept(before: Problems, after: Problems, count: int) -> float:
    """Scaled to ten, for a file that has fewer. `count` is the number of reviews that both have."""
    later = {name: {row for row in rows if row <= count} for name, rows in [*after.items()][:MAIN]}
    return MAIN * fmean(
        name in later or any(f1(rows, other) >= SAME for other in later.values())
        for name, rows in [*before.items()][:MAIN]
    )


def main(data: Annotated[Path, typer.Option()], sizes: str = "300,1000") -> None:
    counts, table = sorted(map(int, sizes.split(","))), []
    for corpus in CORPORA.split():
        reviews = reviews_in([data / "corpora" / f"{corpus}.jsonl.gz"])
        with TemporaryDirectory() as scratch:
            pairs = [[problems(reviews[:n], Path(scratch)) for n in (count, count + count // 10)] for count in counts]
        table.append([kept(*pair, count) for pair, count in zip(pairs, counts, strict=True)])
        print(corpus, *(f"{figure:.1f}" for figure in table[-1]), flush=True)
    print("Mean", *(f"{fmean(column):.1f}" for column in zip(*table, strict=True)))


if __name__ == "__main__":
    typer.run(main)
