"""The `aspectra` command. Each command imports what it needs when it runs, so that starting is quick."""

import gc
import os
import sys
from typing import Annotated

import typer

from aspectra.cli import analyze, papers, report, serve, teach
from aspectra.errors import AspectraError
from aspectra.highlight import printable

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
for command in (
    analyze.analyze,
    report.report,
    teach.pick,
    teach.train,
    teach.evaluate,
    serve.serve,
    papers.reproduce,
    papers.vectors,
    papers.download,
):
    app.command()(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(version("aspectra"))
        raise typer.Exit


@app.callback()
def _aspectra(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """What do people praise, what do they complain about, and is it getting worse? Fast and offline."""


def main() -> None:
    # By default a worker waits 5 ms for its turn while results are written, and its core idles.
    sys.setswitchinterval(0.00005)
    gc.set_threshold(10_000)  # results hold no cycles, and the default looks for some every few texts
    try:
        app()
    except AspectraError as error:
        sys.exit(f"aspectra: {printable(str(error))}")
    except OSError as error:
        where = f"{os.fsdecode(error.filename)}: " if error.filename else ""
        sys.exit(f"aspectra: {where}{error.strerror or error}. Put that right, then run the same command again.")
