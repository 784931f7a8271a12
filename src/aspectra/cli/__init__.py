"""The `aspectra` command. Each command imports what it needs when it runs, so that starting is quick."""

import gc
import io
import os
import signal
import sys
from glob import glob
from itertools import pairwise
from pathlib import Path
from typing import Annotated

import typer

from aspectra.cli import analyze, papers, report, serve, teach
from aspectra.errors import AspectraError
from aspectra.highlight import printable

_terminated_by: int | None = None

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


def expand_patterns(arguments: list[str]) -> list[str]:
    """Windows' shells leave *.csv to the program. Typer's own expansion would also rewrite `--text "$$$ *"`."""
    command = getattr(typer.main.get_command(app), "commands", {}).get(arguments[0]) if arguments else None
    options = [option for option in command.params if not getattr(option, "is_flag", True)] if command else []
    take_values = {name for option in options for name in option.opts}
    expanded = []
    for before, argument in pairwise(["", *arguments]):
        option = before if before.startswith("--") or not before.startswith("-") else f"-{before[-1]}"  # as in -qo
        is_file = option not in take_values and not argument.startswith("-") and not Path(argument).exists()
        matches = sorted(glob(os.path.expanduser(argument), recursive=True)) if is_file else []  # noqa: PTH111, PTH207
        expanded += matches or [argument]
    return expanded


def _terminate(number: int, frame: object) -> None:
    """Unwind as Ctrl-C does, so that temporary files go and what can be resumed is saved."""
    global _terminated_by
    _terminated_by = number
    signal.signal(number, signal.SIG_IGN)
    sys.exit(128 + number)


def main() -> None:
    for name in ("SIGTERM", "SIGHUP", "SIGBREAK"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:  # nohup stays in force
            signal.signal(getattr(signal, name), _terminate)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # redirected on Windows, it is in a code page with no emoji
    # By default a worker waits 5 ms for its turn while results are written, and its core idles.
    sys.setswitchinterval(0.00005)
    gc.set_threshold(10_000)  # results hold no cycles, and the default looks for some every few texts
    try:
        app(expand_patterns(sys.argv[1:]) if sys.platform == "win32" else None)
    except AspectraError as error:
        sys.exit(f"aspectra: {printable(str(error))}")
    except OSError as error:
        sys.unraisablehook = lambda _: None  # a library's half-written file fails once more as it is collected
        where = f"{os.fsdecode(error.filename)}: " if error.filename else ""
        sys.exit(f"aspectra: {where}{error.strerror or error}. Put that right, then run the same command again.")
    except RuntimeError as error:
        if str(error) != "Query interrupted":  # which DuckDB raises in place of what a signal's handler raised
            raise
        sys.exit(128 + (_terminated_by or signal.SIGINT))
