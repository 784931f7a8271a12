"""Builds the shipped model from a sentence model. The same command resumes."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from aspectra.runtime.folder import OUTPUTS, SHIPPED, read_manifest
from aspectra.training.export import calibrated, export_joint
from recipes.clauses.stages import Plan, mended_student, pool_of, sharpened_student, trained_student
from recipes.publishing import publish

TRAINING_DATA = [
    "Sentences from reviews of services, employers, cars and games (app stores, Trustpilot, Capterra, Glassdoor, "
    "Edmunds, Steam, Booking.com), labelled by the teacher models: no licence stated",
    "FABSA (Kontonatsios et al. 2023): no licence stated",
    "Model-labelled: 45,234 clauses of those reviews, each with the point that it makes; 11,312 clauses and phrases "
    "as saying too much or too little of something, or neither; the clauses and terms of 29,944 further sentences",
    "Model-written: 1,828 paraphrase groups, typed queries, 2,530 hard sentences, 1,348 questions, 1,786 answers, "
    "opposite complaints and the wordings of points",
]


def main(
    data: Annotated[Path, typer.Option(help="The research data; docs/model.md gives the layout.")],
    start: Annotated[Path, typer.Option(help="A model folder without clauses, as recipes.build makes.")],
    work: Annotated[Path, typer.Option(help="For checkpoints: about 1 GB.")] = Path("out/clauses"),
    settled: Annotated[Path | None, typer.Option(help="A model with clauses, to go on from.")] = None,
    sharpened: Annotated[Path | None, typer.Option(help="A model that parts opposites, to go on from.")] = None,
    output: Path = SHIPPED,
) -> None:
    plan, first = Plan(data, start, work), read_manifest(start)
    calibrating = [text for _, text in pool_of(plan)[:500]]
    if settled is None and sharpened is None:
        student, settled = trained_student(plan), work / "settled"
        export_joint(replace(student, manifest=replace(first, outputs=list(OUTPUTS))), settled)
    if sharpened is None:
        export_joint(calibrated(sharpened_student(plan, settled), calibrating), sharpened := work / "sharpened")
    student = calibrated(mended_student(plan, sharpened), calibrating)
    manifest = replace(
        student.manifest,
        architecture=student.manifest.architecture | {"origin": f"{first.name} {first.hash}"},
        training_data=[*first.training_data, *TRAINING_DATA],
    )
    notes = Path(__file__).with_name("card_notes.md").read_text(encoding="utf-8")
    publish(replace(student, manifest=manifest), data, work, output, notes)


if __name__ == "__main__":
    typer.run(main)
