"""Writes docs/paper-results.md and its figures from the committed runs."""

import json
from pathlib import Path
from typing import Annotated

import typer

from aspectra.papers.cases import read_dataset
from aspectra.papers.published import DATASETS
from aspectra.papers.tables import claims_table, counts_table, draw_figures, results_tables

RESULTS = Path(__file__).with_name("results") / "papers.jsonl"
PAGE = Path(__file__).parent.parent / "docs" / "paper-results.md"
TITLES = {"miad": "MIAD", "sa-lstm": "SA-LSTM"}
OPENING = """# The papers' tables

Test accuracy in percent: the mean and standard deviation over three seeds (one for the head sweep), beside the
published figure. [The papers](papers.md) has the method and what to make of these. The general vectors are a stand-in
for GloVe, and the review corpora are smaller than the papers'.

`python -m benchmarks.paper_tables --data DATA` writes this page from `benchmarks/results/papers.jsonl`."""


def runs_of(paper: str) -> list[dict]:
    return [run for run in map(json.loads, RESULTS.read_bytes().splitlines()) if run["paper"] == paper]


def main(data: Annotated[Path, typer.Option()]) -> None:
    parts = [OPENING]
    for paper, title in TITLES.items():
        runs = runs_of(paper)
        sets = {f"{d} {split}": read_dataset(data, d, split) for d in DATASETS[paper] for split in ("train", "test")}
        parts += [f"## {title}", results_tables(paper, runs), claims_table(paper, runs)]
        parts += [f"![Accuracy by {path.stem.split('-')[-1]}]({path.name})" for path in draw_figures(runs, PAGE.parent)]
        parts += ["The aspects in each set (the paper's Table 1):", counts_table(paper, sets)]
    PAGE.write_text("\n\n".join(parts) + "\n", encoding="utf-8")


if __name__ == "__main__":
    typer.run(main)
