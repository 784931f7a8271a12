"""Builds the multilingual model from the English one. The same command resumes."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

import aspectra
from aspectra.labelled.evaluation import seen_file
from aspectra.runtime.folder import SHIPPED, read_manifest
from aspectra.training.export import calibrated, export_joint
from benchmarks.inputs import in_many_languages
from recipes.multilingual import scoring
from recipes.multilingual.curriculum import labelled_texts
from recipes.multilingual.stages import Plan, pool_of, trained_student

OUTPUT = SHIPPED.with_name("reviews-multi")
TRAINING_DATA = [
    "SemEval-2016 restaurants in Spanish, French, Dutch, Russian and Turkish, and hotels in Arabic (Pontiki et al. "
    "2016): no licence stated",
    "M-ABSA (Wu et al. 2025), machine-translated: no licence stated",
    "OpeNER Spanish hotels (Agerri et al. 2013), IndoLEGO-ABSA hotels and ABSAPT 2024 hotels: no licence stated",
    "Translations from Tatoeba (CC BY 2.0 FR) and NusaX (CC BY-SA), and machine-translated French insurance reviews",
    "Public reviews in 14 languages, with their star ratings: most state no licence",
    "The English model's training sentences, with its answers: see its card",
    "Model-labelled: sentences of those reviews, with their terms, clauses and an English gist",
    "Model-written: sentences, questions, answers, topics and names of points in each language",
    "The vocabulary was chosen with the word frequencies of Robyn Speer's wordfreq (CC BY-SA 4.0)",
]


def main(
    data: Annotated[Path, typer.Option(help="The research data; docs/model.md gives the layout.")],
    teacher: Annotated[Path, typer.Option(help="The English model, whose space of vectors this one shares.")] = SHIPPED,
    work: Annotated[Path, typer.Option(help="For checkpoints: about 1 GB.")] = Path("out/multilingual"),
    output: Path = OUTPUT,
) -> None:
    plan, draft = Plan(data, work, teacher), work / "int8"
    student = trained_student(plan)
    student.network.cpu()
    student = calibrated(student, in_many_languages(data, "short", pool_of(plan)[:1000]))
    export_joint(student, draft)
    thresholds = scoring.tuned_thresholds(aspectra.load(draft), data, read_manifest(teacher).thresholds)
    manifest = replace(student.manifest, thresholds=thresholds, training_data=TRAINING_DATA)
    export_joint(replace(student, manifest=manifest), draft)
    found = scoring.scores(aspectra.load(draft), data, test=True)
    scores = {f"{name}: {measure}": score for name, row in found.items() for measure, score in row.items()}
    parts = replace(student, manifest=replace(manifest, scores=scores), seen=seen_file(labelled_texts(data)))
    export_joint(parts, output, notes=Path(__file__).with_name("card_notes.md").read_text(encoding="utf-8"))


if __name__ == "__main__":
    typer.run(main)
