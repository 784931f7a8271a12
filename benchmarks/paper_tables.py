"""Writes docs/paper-results.md and its figures from the committed runs."""

import json
from collections import defaultdict
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import Annotated

import typer

from aspectra.papers.cases import read_dataset
from aspectra.papers.catalogue import default_settings
from aspectra.papers.published import DATASETS
from aspectra.papers.runs import Run
from aspectra.papers.tables import claims_table, counts_table, draw_figures, markdown, results_tables

RESULTS = Path(__file__).with_name("results")
PAGE = Path(__file__).parent.parent / "docs" / "paper-results.md"
LAST_EPOCHS = 6  # their mean is steadier than the best one

OPENING = """# The papers' tables

Test accuracy in percent: the mean and standard deviation over seeds, beside the published figure.
[The papers](papers.md) has the method and what to make of these. The general vectors are a stand-in for GloVe, and the
review corpora are smaller than the papers'. What is blank or missing has not been run.

`python -m benchmarks.paper_tables --data DATA` writes this page from the runs in `benchmarks/results/`.
`aspectra reproduce PAPER --data DATA -o DIR` goes on from a copy of that folder's `papers.jsonl` in `DIR`."""
MIAD = """## MIAD

SA and MA are sentences with a single aspect and with several. "Told apart" takes the pairs of aspects in one sentence
whose labels differ, and counts those whose answers differ. "Total if the test set chose the epoch" is each seed's best
epoch on the test set, as many papers of that time reported. **It is not a fair score**, and chooses nothing here."""
READINGS = f"""### Readings of MIAD, on development data

Accuracy on a fifth of the training sentences, after training on the rest: the mean of the last {LAST_EPOCHS} epochs and
of both sets, with one seed for each fold. Each row names what differs from `miad`. Run one with
`python -m benchmarks.miad_readings gate_softmax=aspects,gate_target=true --data DATA --fold 0`."""


def runs_in(name: str) -> list[Run]:
    return [json.loads(line) for line in (RESULTS / f"{name}.jsonl").read_bytes().splitlines()]


def readings_table(runs: list[Run]) -> str:
    readings = defaultdict(list)
    for run in runs:
        chosen = asdict(default_settings("miad", run["dataset"]))
        changes = [f"`{name}={str(value).lower()}`" for name, value in run["settings"].items() if value != chosen[name]]
        readings[", ".join(changes) or "`miad`"].append(run)

    def accuracy(reading: list[Run], folds: list[int]) -> str:
        scores = [fmean(run["accuracies"][-LAST_EPOCHS:]) for run in reading if run["fold"] in folds]
        return f"{fmean(scores):.1f}" if len(scores) == len(folds) * len(DATASETS["miad"]) else ""

    folds = sorted({run["fold"] for run in runs})
    rows = [
        [name, *(accuracy(reading, [fold]) for fold in folds), accuracy(reading, folds)]
        for name, reading in sorted(readings.items(), key=lambda item: (-len(item[1]), item[0]))
    ]
    return markdown(["Reading", *(f"Fold {fold}" for fold in folds), "Mean"], rows)


def results(figures: Path) -> dict[str, list[str]]:
    """The parts of each paper's section."""

    def tables(paper: str) -> list[str]:
        runs = [run for run in runs_in("papers") if run["paper"] == paper]
        images = [f"![Accuracy by {path.stem.split('-')[-1]}]({path.name})" for path in draw_figures(runs, figures)]
        return [results_tables(paper, runs), claims_table(paper, runs), *images]

    return {
        "miad": [MIAD, *tables("miad"), READINGS, readings_table(runs_in("miad_readings"))],
        "sa-lstm": ["## SA-LSTM", *tables("sa-lstm")],
    }


def main(data: Annotated[Path, typer.Option()]) -> None:
    parts = [OPENING]
    for paper, section in results(PAGE.parent).items():
        sets = {f"{d} {split}": read_dataset(data, d, split) for d in DATASETS[paper] for split in ("train", "test")}
        parts += [*section, "### The aspects in each set (the paper's Table 1)", counts_table(paper, sets)]
    PAGE.write_text("\n\n".join(filter(None, parts)) + "\n", encoding="utf-8")


if __name__ == "__main__":
    typer.run(main)
