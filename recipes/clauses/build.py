"""Builds the shipped model from a sentence model. The same command resumes."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from aspectra.runtime.folder import OUTPUTS, SHIPPED, read_manifest
from aspectra.training.export import export_joint
from recipes.clauses.stages import Plan, sharpened_student, trained_student
from recipes.publishing import publish

TRAINING_DATA = [
    "Sentences from reviews of services, employers, cars and games (app stores, Trustpilot, Capterra, Glassdoor, "
    "Edmunds, Steam, Booking.com), labelled by the teacher models: no licence stated",
    "FABSA (Kontonatsios et al. 2023): no licence stated",
    "Model-labelled: 45,234 clauses of those reviews, each with the point that it makes",
    "Model-written: 1,828 paraphrase groups, typed queries, 2,530 hard sentences, 1,292 questions and 1,786 answers",
]


def main(
    data: Annotated[Path, typer.Option(help="The research data; docs/model.md gives the layout.")],
    start: Annotated[Path, typer.Option(help="A model folder without clauses, as recipes.build makes.")],
    work: Annotated[Path, typer.Option(help="For checkpoints: about 1 GB.")] = Path("out/clauses"),
    settled: Annotated[Path | None, typer.Option(help="A model with clauses: run only the last round.")] = None,
    output: Path = SHIPPED,
) -> None:
    plan, first = Plan(data, start, work), read_manifest(start)
    if settled is None:
        student, settled = trained_student(plan), work / "settled"
        export_joint(replace(student, manifest=replace(first, outputs=list(OUTPUTS))), settled)
    student = sharpened_student(plan, settled)
    manifest = replace(
        student.manifest,
        architecture=student.manifest.architecture | {"origin": f"{first.name} {first.hash}"},
        training_data=[*first.training_data, *TRAINING_DATA],
    )
    notes = Path(__file__).with_name("card_notes.md").read_text(encoding="utf-8")
    publish(replace(student, manifest=manifest), data, work, output, notes)


if __name__ == "__main__":
    typer.run(main)
