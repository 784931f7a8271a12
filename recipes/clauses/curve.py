"""What more labelled clauses add: the teacher is tuned on each amount, and its vectors are scored.

A student takes hours for each amount, so the shipped model only says which clauses are problems.
"""

from functools import partial
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Annotated, NamedTuple

import numpy as np
import torch
import typer
from sklearn.metrics import average_precision_score

import aspectra
from aspectra.points import grouping
from aspectra.runtime.clauses import stored
from aspectra.runtime.folder import SHIPPED
from aspectra.runtime.joint import read_tokenizer
from benchmarks.labelled_problems import LabelledSet, labelled_sets, matched_f1
from recipes.clauses.examples import Examples, clause_texts, read_examples
from recipes.clauses.stages import Plan
from recipes.clauses.teacher import Teacher, context_of
from recipes.clauses.tuning import tune
from recipes.stages import kept


class Complaints(NamedTuple):
    labelled: LabelledSet
    rows: np.ndarray  # of each clause's review
    texts: tuple[str, ...]


def complaints_in(analyzer: aspectra.Analyzer, labelled: LabelledSet) -> Complaints:
    found = [
        (row, analysis.text[clause.start : clause.end])
        for row, analysis in enumerate(analyzer.analyze_many(labelled.texts), 1)
        for clause in analysis.clauses
        if clause.kind == "problem"
    ]
    rows, texts = zip(*found, strict=True)
    return Complaints(labelled, np.array(rows), texts)


def with_real_clauses(examples: Examples, count: int) -> Examples:
    """Whole sentences, in one order for every count, so that each amount holds the smaller ones."""
    shuffled = Random(0).sample(examples.real, len(examples.real))
    real = shuffled[: np.searchsorted(np.cumsum([len(labels) for _, labels in shuffled]), count, "right")]
    stated = {label.statement for _, labels in real + examples.written for label in labels}
    return Examples(real, examples.written, [x for x in examples.statements if x[0].text in stated])


def crowds_f1(complaints: Complaints, vectors: np.ndarray) -> float:
    """Matched F1 of the crowds, before they are named."""
    vectors = grouping.centred(stored(vectors), grouping.common_part(stored(vectors)))
    centres = grouping.find_centres(vectors, complaints.rows, vectors[:0])
    nearest = grouping.nearest(vectors, centres)[0]
    crowds = [set(complaints.rows[nearest == index].tolist()) for index in range(len(centres))]
    return matched_f1(sorted(crowds, key=len, reverse=True), complaints.labelled.problems)


def query_precision(complaints: Complaints, vectors: np.ndarray, teacher: Teacher) -> float:
    """Average precision when reviews are ranked by their clause nearest to what an analyst would type."""
    problems, rows = complaints.labelled.problems, np.arange(1, len(complaints.labelled.texts) + 1)
    nearest = np.full((len(rows), len(problems)), -1.0)
    np.maximum.at(nearest, complaints.rows - 1, vectors @ teacher.read([x.query for x in problems]).numpy().T)
    pairs = zip(problems, nearest.T, strict=True)
    return 100 * fmean(average_precision_score(np.isin(rows, list(x.rows)), found) for x, found in pairs)


def scored(examples: Examples, count: int | None, sets: list[Complaints], work: Path) -> dict[str, float]:
    """With a `count` of None, the teacher is not tuned at all."""
    torch.manual_seed(0)
    teacher = Teacher(Plan.teacher)
    if count is None:
        teacher.centre_on(clause_texts(examples.lessons)[::8])
    else:
        some = with_real_clauses(examples, count)
        tune(teacher, clause_texts(some.lessons), some.labels, context_of(some.lessons), work / f"{count}.checkpoint")
    read = [(complaints, teacher.eval().read(complaints.texts).numpy()) for complaints in sets]
    return {
        "Matched F1": fmean(crowds_f1(*each) for each in read),
        "Average precision": fmean(query_precision(*each, teacher) for each in read),
    }


def main(
    data: Annotated[Path, typer.Option(help="The research data; docs/model.md gives the layout.")],
    work: Path = Path("out/curve"),
    counts: Annotated[str, typer.Option(help="Numbers of real clauses.")] = "0,5000,15000,45000",
) -> None:
    analyzer, examples = aspectra.load(SHIPPED), read_examples(data, read_tokenizer(SHIPPED))
    sets = [complaints_in(analyzer, labelled) for labelled in labelled_sets(data)]
    for count in (None, *map(int, counts.split(","))):
        name = "untuned" if count is None else f"written and {count} real"
        found = kept(work / f"{name}.json", partial(scored, examples, count, sets, work))
        print(f"{name}:", "; ".join(f"{title} {score:.1f}" for title, score in found.items()), flush=True)


if __name__ == "__main__":
    typer.run(main)
