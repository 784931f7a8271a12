"""`aspectra report`"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from aspectra.cli import options
from aspectra.cli.report_options import KINDS, with_report_options
from aspectra.cli.terminal import Terminal
from aspectra.pipeline.reporting import Reporting


@with_report_options
def report(
    reporting: Reporting,
    results: Annotated[
        list[Path],
        typer.Argument(metavar="RESULTS...", help="Written by aspectra analyze -o results.jsonl."),
    ],
    output: Annotated[
        list[Path] | None, typer.Option("--output", "--report", "-o", metavar="FILE", help=f"Write {KINDS}")
    ] = None,
    model: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The model that made the results, if not the shipped one.")
    ] = None,
    threads: options.Threads = None,
    quiet: options.Quiet = False,
) -> None:
    """Make a report from saved results, or ask them about new topics, without analysing again."""
    from aspectra.analyzer import load
    from aspectra.cli.display import show_summary
    from aspectra.pipeline.summarising import summarise_saved

    terminal, reporting = Terminal(quiet), replace(reporting, reports=output or ())
    with summarise_saved(results, reporting, load(model, threads=threads), terminal) as summary:
        if not quiet:
            show_summary(summary, to_stderr=bool(output))
    terminal.wrote(*reporting.reports)
