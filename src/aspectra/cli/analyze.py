"""`aspectra analyze`"""

import errno
import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from aspectra.cli import options
from aspectra.cli.report_options import KINDS, with_report_options
from aspectra.cli.terminal import Terminal
from aspectra.errors import AspectraError
from aspectra.pipeline.reporting import Reporting

if TYPE_CHECKING:
    from aspectra.analyzer import Analyzer
    from aspectra.files.reviews import Review
    from aspectra.pipeline.questions import Questions
    from aspectra.query import Query

FILES = "CSV, TSV, a workbook, JSON, JSON Lines, Parquet or text; a zip or folder of them; - for standard input."


@with_report_options
def analyze(
    reporting: Reporting,
    files: Annotated[list[Path] | None, typer.Argument(metavar="FILE...", help=FILES)] = None,
    text: Annotated[
        str | None, typer.Option(help="Analyse this one text instead. --question is then what it answers.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write .jsonl, .csv, .xlsx or .parquet.")
    ] = None,
    append: Annotated[bool, typer.Option("--append", help="Add to -o's result file the rows that it lacks.")] = False,
    report: Annotated[list[Path] | None, typer.Option(metavar="FILE", help=f"Write {KINDS}")] = None,
    aspect: Annotated[list[str] | None, typer.Option(metavar="TERM", help="Judge only these terms.")] = None,
    languages: options.Languages = None,
    model: options.Model = None,
    threads: options.Threads = None,
    quiet: options.Quiet = False,
    text_column: options.TextColumns = None,
    stance: options.Stances = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    keep_columns: options.KeepColumns = None,
) -> None:
    """Find what people praise, complain about and ask for. A terminal gets a summary, a pipe gets JSON Lines."""
    from aspectra.analyzer import load
    from aspectra.files.reviews import ReadOptions
    from aspectra.files.text_files import STDIN, ignore
    from aspectra.pipeline.questions import Questions
    from aspectra.pipeline.sources import Files, Source, Texts

    if files and text is not None:
        raise AspectraError("Give either files or --text, not both.")
    if not files and text is None and sys.stdin.isatty():
        raise AspectraError('Name a file of reviews, or try: aspectra analyze --text "Great pizza, slow service."')
    source: Source
    if text is None:
        kept = keep_columns and [name for names in keep_columns for name in names.split(",") if name.strip()]
        source = Files(files or [STDIN], ReadOptions(text_column or (), sheet, encoding, kept))
    else:
        source = Texts([text], "--text", reporting.options.question)
        reporting = replace(reporting, options=replace(reporting.options, question=None))
    stances = {question: value for question, _, value in (given.rpartition("=") for given in stance or ())}
    questions = Questions.of(reporting.options.question, stances)
    analyzer = load(model, threads=threads)
    output = None if output == STDIN else output
    if text is not None and not (output or report or append):
        query = analyzer.query(aspect or None, reporting.options.topics, languages)
        _answer_one(analyzer, query, next(source.reviews(ignore)), questions)
        return

    from aspectra.cli.display import show_summary  # only now, so that --text answers sooner
    from aspectra.pipeline.run import Run

    terminal, reporting = Terminal(quiet), replace(reporting, reports=report or ())
    send = _send if output is None and not sys.stdout.isatty() else None
    run = Run(analyzer, source, reporting, terminal, aspect or None, questions, output, append, send, languages)
    summary = run.go("needed" if report else "no" if quiet else "if possible")
    if summary:
        with summary:
            if not quiet:
                show_summary(summary, to_stderr=not sys.stdout.isatty())
    terminal.wrote(output, *reporting.reports)


def _send(line: bytes) -> None:
    try:
        sys.stdout.buffer.write(line)
        sys.stdout.buffer.flush()
    except OSError as error:
        if error.errno != errno.EINVAL:  # which Windows says of a pipe whose reader has gone
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit fails too
        raise typer.Exit(1) from error


def _answer_one(analyzer: "Analyzer", query: "Query", review: "Review", questions: "Questions") -> None:
    from aspectra.files.records import json_bytes
    from aspectra.pipeline.recording import RecordMaker

    wording, stance = questions.understood(review, analyzer)
    questions.check(filter(None, (wording, review.column)))
    (analysis,) = analyzer.answer([review.text], query, [stance])
    if sys.stdout.isatty():
        from aspectra.cli.display import show_analysis

        show_analysis(analysis)
    else:
        _send(json_bytes(RecordMaker(analyzer.manifest, query)(review, analysis, wording, stance)) + b"\n")
