"""`aspectra report`"""

from pathlib import Path
from typing import Annotated

import typer

from aspectra.cli import options
from aspectra.cli.report_options import with_report_options
from aspectra.errors import AspectraError
from aspectra.insights.options import ReportOptions


@with_report_options
def report(
    reporting: ReportOptions,
    results: Annotated[
        list[Path], typer.Argument(metavar="RESULTS...", help="Written by aspectra analyze -o results.jsonl.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="Write .html, .json or .xlsx.")],
    quiet: options.Quiet = False,
) -> None:
    """Make a report from saved results."""
    from collections.abc import Iterator

    from aspectra.cli.display import show_summary
    from aspectra.files.records import Record, read_records
    from aspectra.insights.report import check_report, summarise, write_report

    def records() -> Iterator[Record]:
        return (record for path in results for record in read_records(path))

    if pipes := [path for path in results if str(path) == "-" or path.is_fifo()]:
        raise AspectraError(f"A report reads its results twice, so {pipes[0]} must be a file: save it with -o first.")
    check_report(output, reporting, [*results, *filter(None, [reporting.themes])])
    summary = summarise(records(), reporting)
    write_report(summary, records, output)
    if not quiet:
        show_summary(summary.figures, to_stderr=True)
        options.say(f"Wrote {output}")
