"""Builds the sentence model, from which `recipes.clauses.build` makes the shipped one. The same command resumes."""

from pathlib import Path
from typing import Annotated

import typer

from recipes.plan import Plan
from recipes.publishing import publish, sentence_model
from recipes.stages import trained_student


def main(
    data: Annotated[Path, typer.Option(help="The research data; docs/model.md gives the layout.")],
    work: Annotated[Path, typer.Option(help="For checkpoints and labels: about 20 GB.")] = Path("out/recipe"),
    output: Path = Path("out/sentence-model"),
    teacher: Annotated[str, typer.Option(help="The teachers' encoder.")] = Plan.teacher,
    teachers: int = Plan.teachers,
    passes: Annotated[int, typer.Option(help="Of each teacher over the labelled sets.")] = Plan.passes,
    sentences: Annotated[int | None, typer.Option(help="Use only so many of the pool's sentences.")] = None,
    epochs: Annotated[int, typer.Option(help="Of the student.")] = Plan.epochs,
    batch_tokens: Annotated[int, typer.Option(help="In each of the student's batches.")] = Plan.batch_tokens,
) -> None:
    sizes = {"teachers": teachers, "passes": passes, "sentences": sentences, "epochs": epochs}
    plan = Plan(data, work, teacher, batch_tokens=batch_tokens, **sizes)
    publish(sentence_model(*trained_student(plan), plan), data, work, output)


if __name__ == "__main__":
    typer.run(main)
