"""`aspectra report`"""

from pathlib import Path
from typing import Annotated

import typer

from aspectra.cli import options
from aspectra.errors import AspectraError


def report(
    results: Annotated[
        list[Path], typer.Argument(metavar="RESULTS...", help="Written by aspectra analyze -o results.jsonl.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="Write .html, .json or .xlsx.")],
    quiet: options.Quiet = False,
    by: options.By = None,
    date: options.Date = None,
    rating: options.Rating = None,
    id_column: options.Id = None,
    question: options.Question = None,
    rating_scale: options.RatingScale = None,
    date_order: options.DateOrder = None,
    themes: options.Themes = None,
    watch: options.Watch = None,
    no_quotes: options.NoQuotes = False,
    title: options.Title = None,
) -> None:
    """Make a report from saved results."""
    from collections.abc import Iterator

    from aspectra.cli.display import show_summary
    from aspectra.files.records import Record, read_records
    from aspectra.insights.options import ReportOptions
    from aspectra.insights.report import check_report, summarise, write_report

    def records() -> Iterator[Record]:
        return (record for path in results for record in read_records(path))

    if pipes := [path for path in results if str(path) == "-" or path.is_fifo()]:
        raise AspectraError(f"A report reads its results twice, so {pipes[0]} must be a file: save it with -o first.")
    settings = ReportOptions(
        by, date, rating, id_column, question, rating_scale, date_order, themes, watch or (), not no_quotes, title
    )
    check_report(output, settings, [*results, *filter(None, [themes])])
    summary = summarise(records(), settings)
    write_report(summary, records, output)
    if not quiet:
        show_summary(summary.figures, to_stderr=True)
        options.say(f"Wrote {output}")
