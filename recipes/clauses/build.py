"""Builds the shipped model from a sentence model. The same command resumes."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from aspectra.runtime.folder import OUTPUTS, SHIPPED
from recipes.clauses.stages import Plan, trained_student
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
    output: Path = SHIPPED,
) -> None:
    student = trained_student(Plan(data, start, work))
    manifest = replace(
        student.manifest,
        outputs=list(OUTPUTS),
        architecture=student.manifest.architecture | {"origin": f"{student.manifest.name} {student.manifest.hash}"},
        training_data=[*student.manifest.training_data, *TRAINING_DATA],
    )
    notes = Path(__file__).with_name("card_notes.md").read_text(encoding="utf-8")
    publish(replace(student, manifest=manifest), data, work, output, notes)


if __name__ == "__main__":
    typer.run(main)
