"""`aspectra analyze`"""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from aspectra.cli import options
from aspectra.cli.report_options import with_report_options
from aspectra.errors import AspectraError
from aspectra.insights.options import ReportOptions


@with_report_options
def analyze(
    reporting: ReportOptions,
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="FILE...", help="CSV, TSV, xlsx, JSON, JSON Lines, Parquet or text; - for standard input."
        ),
    ] = None,
    text: Annotated[str | None, typer.Option(help="Analyse this one text instead.")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write .jsonl, .csv, .xlsx or .parquet.")
    ] = None,
    report: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a report: .html, .json or .xlsx.")] = None,
    aspect: Annotated[list[str] | None, typer.Option(metavar="TERM", help="Judge only these terms.")] = None,
    topic: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Also look for this theme.")] = None,
    topics: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FILE", help="A list of topics, or: restaurants, hotels, electronics, apps, shops, healthcare."
        ),
    ] = None,
    model: options.Model = None,
    threads: options.Threads = None,
    quiet: options.Quiet = False,
    text_column: options.TextColumns = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    keep_columns: options.KeepColumns = None,
) -> None:
    """Find every aspect and its sentiment. A terminal gets a summary, a pipe gets JSON Lines."""
    from aspectra.analyzer import load
    from aspectra.cli.run import Run
    from aspectra.files.reviews import ReadOptions
    from aspectra.files.text_files import STDIN
    from aspectra.topics import TopicQuery, load_topics

    if files and text is not None:
        raise AspectraError("Give either files or --text, not both.")
    if not files and text is None and sys.stdin.isatty():
        raise AspectraError('Name a file of reviews, or try: aspectra analyze --text "Great pizza, slow service."')
    listed = [query for source in topics or () for query in load_topics(source)]
    known = {query.name.casefold() for query in listed}
    asked = listed + [TopicQuery(name) for name in [*(topic or ()), *reporting.watch] if name.casefold() not in known]
    kept = keep_columns and [name for names in keep_columns for name in names.split(",") if name.strip()]
    analyzer = load(model, threads=threads)
    run = Run(
        analyzer,
        analyzer.query(aspect or None, asked),
        text if text is not None else files or [STDIN],
        ReadOptions(text_column or (), sheet, encoding, kept),
        replace(reporting, find_columns=bool(report)),
        None if output == STDIN else output,
        report,
        quiet,
    )
    del analyzer  # so that the run can free it
    run.go()
