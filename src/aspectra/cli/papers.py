"""`aspectra reproduce`, `aspectra vectors` and `aspectra download`"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from aspectra.cli import options
from aspectra.errors import require_extra

OwnFile = Annotated[Path | None, typer.Option(metavar="FILE", help="Your own labelled file, instead of SemEval's.")]


def reproduce(
    paper: Literal["miad", "sa-lstm"],
    data: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Holds semeval/, and maybe vectors/ and corpora/.")
    ] = None,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="For results and predictions.")] = Path(
        "out/papers"
    ),
    model: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only these models.")] = None,
    dataset: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only these sets.")] = None,
    seeds: Annotated[int, typer.Option(min=1)] = 3,
    train: OwnFile = None,
    dev: OwnFile = None,
    test: OwnFile = None,
    vectors: options.Vectors = None,
    domain_vectors: options.DomainVectors = None,
    documents: options.Documents = None,
    setting: Annotated[list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Change a setting.")] = None,
    development: Annotated[
        bool, typer.Option("--development", help="Score on development data, for choosing settings.")
    ] = False,
    device: options.Device = None,
) -> None:
    """Run a paper's table, and print it beside the published figures. The same command resumes."""
    require_extra("train", "torch")
    from aspectra.papers.experiments import Experiment
    from aspectra.papers.sources import Sources
    from aspectra.papers.tables import claims_table, counts_table, draw_figures, results_tables

    sources = Sources(data, train, dev, test, vectors, domain_vectors, documents)
    experiment = Experiment(
        paper,
        output,
        sources,
        options.say,
        models=model or (),
        datasets=dataset or (),
        seeds=seeds,
        overrides=setting or (),
        development_only=development,
        device=device,
    )
    sets = {
        f"{name} {split}": sources.cases(name, split)
        for name in experiment.dataset_names
        for split in ("train", "test")
    }
    runs = list(experiment.runs())
    tables = (counts_table(paper, sets), results_tables(paper, runs), claims_table(paper, runs))
    print(*filter(None, tables), sep="\n\n")
    for path in draw_figures(runs, output):
        options.say(f"Wrote {path}")


def vectors(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Reviews, as for analyze.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A text file in GloVe's format.")],
    epochs: Annotated[int, typer.Option(min=1)] = 5,
    text_column: options.TextColumns = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
) -> None:
    """Train 100-d fastText vectors on your reviews, as SA-LSTM's domain embedding."""
    from aspectra.files.reviews import ReadOptions
    from aspectra.files.safe_output import check_output
    from aspectra.papers.vectors import train_vectors

    check_output(output, files)
    count = train_vectors(files, ReadOptions(text_column or (), sheet, encoding), output, epochs)
    options.say(f"Wrote {count:,} words to {output}")


def download(data: Annotated[Path, typer.Option(metavar="DIR", help="The folder to fill.")]) -> None:
    """Download the SemEval sets that the papers use, and verify them."""
    from aspectra.papers.download import download_sets

    for path in download_sets(data):
        options.say(f"Verified {path}")
