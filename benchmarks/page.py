"""The HTML report of many reviews: its size, and how long a browser takes to open and to filter it."""

import shutil
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer
from playwright.sync_api import sync_playwright

from benchmarks.inputs import texts, write_texts
from benchmarks.processes import run_command
from benchmarks.saved_results import multiplied

# Milliseconds from following a link until its view is painted.
FOLLOW = """async (href) => {
  const started = performance.now();
  document.body.appendChild(Object.assign(document.createElement("a"), { href })).click();
  await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
  return performance.now() - started;
}"""


def measure(path: Path) -> None:
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser,
    ):
        page = browser.new_page()
        started = time.perf_counter()
        page.goto(path.as_uri())
        page.wait_for_selector("body[data-ready]")
        print(f"{path.stat().st_size / 1e6:.2f} MB, ready in {time.perf_counter() - started:.2f} s")
        for name, address in {
            "every review": "#view=list",
            "the largest point": page.locator(".ranked .amount").first.get_attribute("href"),
            "any complaint": "#view=list&about=-1",
            "a search": '#view=list&search=the "didn\'t work"',
            "a search for one letter in any complaint": "#view=list&about=-1&search=a",
        }.items():
            print(f"{name}: {page.evaluate(FOLLOW, address):.0f} ms ({page.inner_text('#found')})")


def main(
    data: Annotated[Path | None, typer.Option()] = None,
    kind: str = "long",
    rows: int = 100_000,
    distinct: int = 20_000,
    results: Annotated[Path | None, typer.Option(help="A result file to use in place of --data.")] = None,
) -> None:
    with TemporaryDirectory() as folder:
        if data:
            some, results, export = (Path(folder, f"{name}.jsonl") for name in ("some", "many", "export"))
            run_command("analyze", write_texts(export, texts(data, kind, distinct)), "-qo", some)
            multiplied(some, results, rows)
        for report in (Path(folder, "report.json"), Path(folder, "report.html")):
            seconds, megabytes = run_command("report", results, "-o", report)
            print(f"writing {report.name}: {seconds:.1f} s, {megabytes:.0f} MB")
        measure(report)


if __name__ == "__main__":
    typer.run(main)
