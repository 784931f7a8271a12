"""Remakes the README's picture from the report that `make demo` writes."""

import shutil
from pathlib import Path

import typer
from playwright.sync_api import sync_playwright


def main(report: Path = Path("out/demo.html"), picture: Path = Path("docs/report.png")) -> None:
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser,
    ):
        page = browser.new_page(viewport={"width": 1280, "height": 720}, device_scale_factor=1.5)
        page.goto(report.resolve().as_uri())
        height = page.eval_on_selector(".first", "screen => screen.getBoundingClientRect().bottom")
        page.screenshot(path=picture, full_page=True, clip={"x": 0, "y": 0, "width": 1280, "height": height})


if __name__ == "__main__":
    typer.run(main)
