"""The command's peak memory as the rows grow, with its summary and without a report."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from benchmarks.inputs import texts, write_texts
from benchmarks.processes import run_command

WORDS = 8


def main(data: Annotated[Path, typer.Option()]) -> None:
    rows = list(dict.fromkeys(" ".join(text.split()[:WORDS]) for text in texts(data, "short", 1_100_000)))
    with TemporaryDirectory() as scratch:
        for count in (10_000, 100_000, 1_000_000):
            source = write_texts(Path(scratch, "in.jsonl"), rows[:count])
            _, megabytes = run_command("analyze", source, "-o", Path(scratch, "out.jsonl"))
            print(f"{len(rows[:count]):,} distinct rows: {megabytes:.0f} MB", flush=True)


if __name__ == "__main__":
    typer.run(main)
