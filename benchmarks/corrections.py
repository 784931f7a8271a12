"""What training on a corrected table of points adds, on reviews that were not in it. The models are thrown away."""

import csv
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

import aspectra
from benchmarks.labelled_problems import LabelledSet, Problem, f1, labelled_sets, matched_f1, topic_scores
from benchmarks.points import our_points, problem_rows

RELATED = 15  # the F1 between a point's reviews and a problem's, below which a quote is not taken to be about it


def half(labelled: LabelledSet, first: int) -> LabelledSet:
    """Every second review, from row `first`, and the problems that they have."""
    rows = {old: new for new, old in enumerate(range(first, len(labelled.texts) + 1, 2), 1)}
    problems = [Problem(x.query, {rows[row] for row in x.rows & rows.keys()}) for x in labelled.problems]
    return LabelledSet(labelled.name, labelled.texts[first - 1 :: 2], [x for x in problems if x.rows])


def corrected(table: list[dict[str, str]], problems: list[Problem]) -> list[dict[str, str]]:
    """Labels are of whole reviews, so a quote gets the problem of its review that is most like its point, or none."""
    reviews = defaultdict(set)
    for row in table:
        reviews[row["rank"]].add(int(row["row"]))

    def name(row: dict[str, str]) -> str:
        likeness = {x.query: f1(reviews[row["rank"]], x.rows) for x in problems if int(row["row"]) in x.rows}
        return max((query for query in likeness if likeness[query] >= RELATED), key=likeness.get, default="")

    return [row | {"point": name(row)} for row in table]


def scores(analyzer: aspectra.Analyzer, labelled: LabelledSet) -> tuple[float, float]:
    return topic_scores(analyzer, labelled)[0], matched_f1(our_points(analyzer, labelled), labelled.problems)


def main(data: Annotated[Path, typer.Option()], sets: int = 6) -> None:
    shipped, found = aspectra.load(), []
    print("Rows corrected; topic F1 and matched F1 before; the same after")
    for labelled in labelled_sets(data)[:sets]:
        taught, unseen = half(labelled, 1), half(labelled, 2)
        table = corrected(problem_rows(shipped, taught.texts), taught.problems)
        with TemporaryDirectory() as scratch:
            with (labels := Path(scratch, "points.csv")).open("w", encoding="utf-8", newline="") as file:
                writer = csv.DictWriter(file, table[0])
                writer.writeheader()
                writer.writerows(table)
            aspectra.train(labels, Path(scratch, "model"), quiet=True)
            found.append([len(table), *scores(shipped, unseen), *scores(aspectra.load(Path(scratch, "model")), unseen)])
        print(labelled.name, *(f"{figure:.1f}" for figure in found[-1]), flush=True)
    print("Mean", *(f"{fmean(column):.1f}" for column in zip(*found, strict=True)))


if __name__ == "__main__":
    typer.run(main)
