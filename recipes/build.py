"""Builds the shipped model. The same command resumes."""

from pathlib import Path
from typing import Annotated

import typer

from aspectra.runtime.folder import SHIPPED
from recipes.plan import Plan
from recipes.publishing import publish
from recipes.stages import trained_student


def main(
    data: Annotated[Path, typer.Option(help="The research data; docs/model.md gives the layout.")],
    work: Annotated[Path, typer.Option(help="For checkpoints and labels: about 20 GB.")] = Path("out/recipe"),
    output: Path = SHIPPED,
    teacher: Annotated[str, typer.Option(help="The teachers' encoder.")] = Plan.teacher,
    teachers: int = Plan.teachers,
    passes: Annotated[int, typer.Option(help="Of each teacher over the labelled sets.")] = Plan.passes,
    sentences: Annotated[int | None, typer.Option(help="Use only so many of the pool's sentences.")] = None,
    epochs: Annotated[int, typer.Option(help="Of the student.")] = Plan.epochs,
    batch_tokens: Annotated[int, typer.Option(help="In each of the student's batches.")] = Plan.batch_tokens,
) -> None:
    sizes = {"teachers": teachers, "passes": passes, "sentences": sentences, "epochs": epochs}
    plan = Plan(data, work, teacher, batch_tokens=batch_tokens, **sizes)
    publish(*trained_student(plan), plan, output)


if __name__ == "__main__":
    typer.run(main)
