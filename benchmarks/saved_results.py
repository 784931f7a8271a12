"""What saved results cost: a report on a warm cache, a later topic, and adding an export that is mostly known."""

import json
import random
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated
from unittest.mock import patch

import typer

import aspectra
from aspectra.files.journal import journal_for
from aspectra.files.records import read_records
from aspectra.files.vector_cache import open_cache
from aspectra.insights import summary
from aspectra.pipeline.outputs import add_cache, write_output
from aspectra.results import VECTOR_SIZE
from benchmarks.inputs import texts, write_texts
from benchmarks.processes import run_command


def multiplied(some: Path, many: Path, rows: int) -> None:
    """Real results and vectors, repeated with a number appended, so that none is a copy, under made-up details."""
    model = aspectra.load().manifest.hash
    records, vectors = list(read_records(some)), b"".join(open_cache(some, model).vectors())
    chance = random.Random(0)
    with journal_for(many, None) as journal:
        with journal.writing():
            for row in range(rows):
                record = records[row % len(records)]
                if row % len(records) == 0:
                    end = 0
                start, end = end, end + VECTOR_SIZE * len(record["clauses"])
                fields = {"user": f"u{row}", "date": f"2026-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}"}
                fields |= {"rating": chance.randint(1, 5), "branch": f"Branch {chance.randint(1, 8)}"}
                changed = {"row": row + 1, "text": f"{record['text']} {row}", "fields": fields}
                journal.add(record | changed, vectors[start:end])
        add_cache(journal, model)
        write_output(journal.lines, many)


def figures_and_points(results: Path) -> None:
    """A summary's time, split into finding and assigning points, and all the rest."""
    assign, taken = summary.assign_points, []

    def timed(*arguments: object) -> object:
        started = time.perf_counter()
        points = assign(*arguments)
        taken.append(time.perf_counter() - started)
        return points

    analyzer, started = aspectra.load(), time.perf_counter()
    with patch.object(summary, "assign_points", timed), aspectra.summarize(results, analyzer=analyzer, by="branch"):
        print(f"figures: {time.perf_counter() - started - taken[0]:.1f} s; points: {taken[0]:.1f} s")


def main(data: Annotated[Path, typer.Option()], kind: str = "long", rows: int = 100_000, distinct: int = 5000) -> None:
    with TemporaryDirectory() as folder:
        some, many, export = (Path(folder, f"{name}.jsonl") for name in ("some", "many", "export"))
        run_command("analyze", write_texts(export, texts(data, kind, distinct)), "-qo", some)
        multiplied(some, many, rows)
        figures_and_points(many)
        with export.open("w") as file:
            for record in read_records(many):
                print(json.dumps({"text": record["text"], **record["fields"]}), file=file)
            print(json.dumps({"text": "One more review.", "user": "new"}), file=file)
        for name, arguments in {
            "report": ["report", many, "-o", Path(folder, "report.json")],
            "page, by branch": ["report", many, "-o", Path(folder, "report.html"), "--by", "branch"],
            "page, with ids": ["report", many, "-o", Path(folder, "report.html"), "--by", "branch", "--id", "user"],
            "table and workbook": ["report", many, "-o", Path(folder, "r.csv"), "-o", Path(folder, "r.xlsx")],
            "report with a later topic": ["report", many, "-o", Path(folder, "report.json"), "--topic", "price"],
            "appending the same export with one more row": ["analyze", export, "-qo", many, "--append"],
        }.items():
            seconds, megabytes = run_command(*arguments)
            print(f"{name}, {rows:,} {kind} texts: {seconds:.1f} s, {megabytes:.0f} MB")


if __name__ == "__main__":
    typer.run(main)
