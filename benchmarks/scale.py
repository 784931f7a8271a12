"""How time grows with the length of one text, and a report on 100,000 reviews."""

import shutil
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer
from playwright.sync_api import sync_playwright

import aspectra
from benchmarks.inputs import texts, write_texts
from benchmarks.processes import run_command
from benchmarks.saved_results import multiplied


def one_long_text(reviews: list[str]) -> None:
    analyzer, joined = aspectra.load(), " ".join(reviews)
    for name, text in (("prose", joined), ("no full stops", joined.translate(str.maketrans(".!?\n", "    ")))):
        for length in (10_000, 100_000, 1_000_000):
            started = time.perf_counter()
            analyzer.analyze(text[:length])
            print(f"one text, {name}, {length:,} characters: {time.perf_counter() - started:.2f} s")


def large_report(reviews: list[str], scratch: Path, rows: int = 100_000) -> None:
    run_command("analyze", write_texts(scratch / "in.jsonl", reviews), "-o", scratch / "some.jsonl")
    multiplied(scratch / "some.jsonl", scratch / "all.jsonl", rows)
    seconds, megabytes = run_command(
        "report", scratch / "all.jsonl", "-o", page := scratch / "report.html", "--by", "branch"
    )
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        started = time.perf_counter()
        tab.goto(page.as_uri())
        tab.wait_for_selector("#list li")
        opening = time.perf_counter() - started
    size = page.stat().st_size / 1e6
    print(
        f"report on {rows:,}: {seconds:.1f} s and {megabytes:.0f} MB to build, {size:.1f} MB, opens in {opening:.2f} s"
    )


def main(data: Annotated[Path, typer.Option()]) -> None:
    reviews = texts(data, "long", 5000)
    one_long_text(reviews)
    with TemporaryDirectory() as scratch:
        large_report(reviews, Path(scratch))


if __name__ == "__main__":
    typer.run(main)
