"""Reading's share of a run, for each kind of file: python -m benchmarks.reading DATA

A run reads its input twice, once to check and count it, so the share counts two passes. Times are CPU seconds.
"""

import csv
import gzip
import json
import resource
import sys
import tempfile
import time
from pathlib import Path

from aspectra.files.reviews import ReadOptions, read_reviews
from aspectra.files.spreadsheets import write_parquet, write_xlsx
from benchmarks.inputs import texts
from benchmarks.processes import run_command

ROWS = 5000
HEADER = ["id", "date", "branch", "rating", "review", *(f"How satisfied were you with part {n}?" for n in range(15))]


def write_files(folder: Path, reviews: list[str]) -> list[Path]:
    rows = [
        [str(n), f"2025-{n % 12 + 1:02}-15", f"Branch {n % 7}", str(n % 5 + 1), text, *["Very satisfied"] * 15]
        for n, text in enumerate(reviews)
    ]
    with (folder / "a.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([HEADER, *rows])
    (folder / "a.csv.gz").write_bytes(gzip.compress((folder / "a.csv").read_bytes()))
    (folder / "a.jsonl").write_text("".join(json.dumps(dict(zip(HEADER, row, strict=True))) + "\n" for row in rows))
    write_xlsx(folder / "a.xlsx", {"Reviews": (HEADER, rows)})
    write_parquet(folder / "a.parquet", dict.fromkeys(HEADER, str), rows)
    return sorted(folder.glob("a.*"))


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main(data: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        files = write_files(folder, texts(data, "short", ROWS))
        before = children_seconds()
        run_command("analyze", folder / "a.csv", "--report", folder / "report.html")
        run = children_seconds() - before
        print(f"{ROWS:,} rows of one sentence and {len(HEADER)} columns: the run takes {run:.1f} s")
        for path in files:
            started = time.process_time()
            for _ in range(2):
                assert sum(1 for _ in read_reviews(path, ReadOptions())) == ROWS
            seconds = time.process_time() - started
            print(f"{path.name.removeprefix('a.'):8} {seconds:.2f} s  {seconds / run:.1%}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
