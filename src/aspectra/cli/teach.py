"""`aspectra pick`, `aspectra train` and `aspectra evaluate`"""

import json
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from aspectra.cli import options

Labelled = Annotated[list[Path], typer.Argument(metavar="LABELLED...", help="docs/training.md lists the formats.")]


def pick(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Reviews, as for analyze.")],
    output: Annotated[Path, typer.Option("--output", "-o", help=".xlsx, .csv, .jsonl, or .json for Label Studio.")],
    count: Annotated[int, typer.Option("--count", "-n", min=1, max=10_000, help="How many reviews.")] = 100,
    model: options.Model = None,
    text_column: options.TextColumns = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
) -> None:
    """Pick the reviews that are most worth labelling, with the model's answers filled in."""
    from aspectra.analyzer import load
    from aspectra.cli.display import progress
    from aspectra.files.mentions import check_result_kind
    from aspectra.files.reviews import ReadOptions, read_reviews
    from aspectra.files.safe_output import check_output
    from aspectra.labelled.picking import worth_labelling, write_for_labelling
    from aspectra.pipeline.recording import analysed
    from aspectra.scratch import replacing

    if output.suffix.lower() != ".json":
        check_result_kind(output)
    check_output(output, files, may_exist=False)  # it may hold hours of someone's corrections
    analyzer, reading = load(model), ReadOptions(text_column or (), sheet, encoding, keep_columns=())
    reviews = (review for path in files for review in read_reviews(path, reading, options.say))
    chosen = worth_labelling(progress(analysed(analyzer, analyzer.query(None, None), reviews), None), count)
    with replacing(output) as scratch:
        write_for_labelling(chosen, scratch)
    options.say(f"Wrote {len(chosen)} reviews to {output}. Correct them, then: aspectra train {output} -o my-model")


def train(
    labelled: Labelled,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The model folder to write.")],
    base: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Start from this folder, reviews-en or reviews-multi. Default: by the texts' language."
        ),
    ] = None,
    encoder: Annotated[
        str | None, typer.Option(metavar="NAME", help="Start from a Hugging Face encoder or folder.")
    ] = None,
    arch: Annotated[str, typer.Option(metavar="NAME", help="A paper's network, such as miad or sa-lstm.")] = "joint",
    vectors: options.Vectors = None,
    domain_vectors: options.DomainVectors = None,
    documents: options.Documents = None,
    language: Annotated[
        list[str] | None, typer.Option(metavar="CODE", help="What the model reads, such as es.")
    ] = None,
    epochs: Annotated[int | None, typer.Option(min=1, help="The most epochs.")] = None,
    learning_rate: float | None = None,
    seed: int = 0,
    int8: Annotated[bool, typer.Option("--int8/--float32", help="The precision of a joint model's folder.")] = True,
    device: options.Device = None,
    quiet: options.Quiet = False,
) -> None:
    """Train a model on your own labels. After an interruption, the same command goes on."""
    from aspectra import custom_models
    from aspectra.cli.display import console, table

    outcome = custom_models.train(
        labelled,
        output,
        arch=arch,
        base=base,
        encoder=encoder,
        vectors=vectors,
        domain_vectors=domain_vectors,
        documents=documents,
        languages=language or (),
        epochs=epochs,
        learning_rate=learning_rate,
        seed=seed,
        int8=int8,
        device=device,
        quiet=quiet,
    )
    screen = console()
    rows = ((measure, outcome.before.get(measure), score) for measure, score in outcome.after.items())
    first = "Shipped model" if encoder or arch != "joint" else "Before"
    screen.print(table(f"On {outcome.held_out} held-out texts", "", first, "After", rows=rows, numbers=[1, 2]))
    screen.print(outcome.verdict, soft_wrap=True)
    options.say(f"Wrote {output}. Use it with --model {output}")


def evaluate(
    labelled: Labelled,
    model: options.Model = None,
    against: Annotated[str | None, typer.Option(metavar="DIR", help="Compare with this model, or 'shipped'.")] = None,
    convention: Annotated[
        Literal["features", "targets", "all"] | None,
        typer.Option(help="Which terms the files mark: features (SemEval-2014, ASTE), opinion targets, or all."),
    ] = None,
    topic: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Score only these topics.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the scores as JSON.")] = False,
) -> None:
    """Score a model on labelled files."""
    from aspectra import custom_models

    scores = custom_models.evaluate(labelled, model, against=against, convention=convention, topics=topic or ())
    for scored in filter(None, (scores, scores.get("against"))):
        if seen := scored["seen_in_training"]:
            options.say(
                f"{scored['model']} was trained on {seen:,} of these {scores['examples']:,} texts, which flatters it."
            )
    if as_json:
        print(json.dumps(scores, indent=2))
    else:
        _show_scores(scores)


def _show_scores(scores: dict[str, Any]) -> None:
    from aspectra.cli.display import console, table

    screen = console()
    measures = {name: value for name, value in scores.items() if isinstance(value, dict) and "count" in value}
    rows = (
        [name.replace("_", " "), *map(found.get, ("count", "accuracy", "precision", "recall", "f1"))]
        for name, found in measures.items()
    )
    title = f"{scores['model']} on {scores['examples']:,} texts"
    screen.print(table(title, "", "Labels", "Accuracy", "Precision", "Recall", "F1", rows=rows, numbers=range(1, 6)))
    if polarity := scores.get("polarity"):
        names = ("macro_f1", "single_aspect_accuracy", "multi_aspect_accuracy", "calibration_error")
        figures = (f"{name.replace('_', ' ')} {polarity[name]}" for name in names if polarity[name] is not None)
        screen.print(f"Polarity with the term given: {', '.join(figures)}\n")
        rows = (
            [gold, *row.values(), *map(polarity["per_class"][gold].get, ("precision", "recall", "f1"))]
            for gold, row in polarity["confusion"].items()
        )
        columns = ("Label \\ answer", *polarity["confusion"], "Precision", "Recall", "F1")
        screen.print(table("Confusion matrix", *columns, rows=rows, numbers=range(1, 7)))
    if errors := scores["worst_errors"]:
        rows = ([e["term"], e["gold"], f"{e['predicted']} {e['confidence']:.2f}", e["text"][:200]] for e in errors)
        screen.print(table("Worst errors", "Term", "Label", "Answer", "Text", rows=rows))
    if against := scores.get("against"):
        rows = (
            [name.replace("_", " "), f"{gain['difference']:+.2f}", f"{gain['low']:+.2f} to {gain['high']:+.2f}"]
            for name, gain in against["gain"].items()
        )
        screen.print(
            table(f"Gain over {against['model']}", "", "Points", "95% paired interval", rows=rows, numbers=[1, 2])
        )
