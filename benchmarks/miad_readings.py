"""MIAD under readings of its equations, on folds of the training data. The test sets are never read."""

import time
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from aspectra.labelled.example import fingerprint
from aspectra.papers.answers import figures_of
from aspectra.papers.cases import read_dataset
from aspectra.papers.catalogue import default_settings, overridden
from aspectra.papers.learner import Learner
from aspectra.papers.published import DATASETS
from aspectra.papers.runs import ResultsFile, Run, identity_of
from aspectra.papers.sources import Sources
from aspectra.papers.trainer import vectors_for

RESULTS = Path(__file__).with_name("results") / "miad_readings.jsonl"


def fold_of(text: str) -> int:
    """One of five. The first is the development set of `aspectra reproduce`."""
    return fingerprint(text) % 1000 // 200


def main(
    readings: Annotated[list[str], typer.Argument(help="Each is settings, as in gate_softmax=slots,gate_target=true")],
    data: Annotated[Path, typer.Option()],
    fold: Annotated[list[int], typer.Option(min=0, max=4)],
    results: Path = RESULTS,
) -> None:
    done = ResultsFile(results)
    vectors = vectors_for(default_settings("miad"), Sources(data).general_vectors, None, None)
    for reading in readings:
        for dataset in DATASETS["miad"]:
            cases = read_dataset(data, dataset, "train")
            settings = overridden(default_settings("miad", dataset), reading.split(","))
            for held_fold in fold:
                run: Run = {"dataset": dataset, "fold": held_fold, "settings": asdict(settings)}
                run["id"] = identity_of([run], [])
                if done.find(run["id"]):
                    continue
                started = time.process_time()
                training = [case for case in cases if fold_of(case.text) != held_fold]
                held = [case for case in cases if fold_of(case.text) == held_fold]
                by_epoch = Learner("miad", settings, vectors, cases, held_fold).answers_by_epoch(training, held)
                figures = [figures_of(held, predictions, "development") for predictions in by_epoch]
                run["accuracies"] = [found["development_accuracy"] for found in figures]
                done.add(
                    run | {"told_apart": figures[-1]["told_apart"], "seconds": round(time.process_time() - started)}
                )


if __name__ == "__main__":
    typer.run(main)
