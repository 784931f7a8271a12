import json
import os
import shutil
import subprocess
import sys
from itertools import product
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import aspectra

ROOT = Path(__file__).parent.parent
COMMAND = [sys.executable, "-m", "aspectra"]

settings.register_profile(
    "quick", derandomize=True, max_examples=60, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def analyzer():
    return aspectra.load()


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("ASPECTRA_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("needs the research data: set ASPECTRA_DATA to its folder")
    return folder


@pytest.fixture
def command(tmp_path):
    """Runs aspectra in a scratch folder. A failure must be one line, with no traceback."""

    def run(*arguments, stdin="", fails=False):
        done = subprocess.run(
            [*COMMAND, *map(str, arguments)], input=stdin, capture_output=True, encoding="utf-8", cwd=tmp_path
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert (done.returncode != 0) == fails, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def browser():
    sync_playwright = pytest.importorskip("playwright.sync_api").sync_playwright
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("needs Chromium on PATH, or in CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """A page that records its requests, and fails the test on any console error."""
    opened, errors = browser.new_page(), []
    opened.requested = []
    opened.on("request", lambda request: opened.requested.append(request.url))
    opened.on("pageerror", lambda error: errors.append(error))
    opened.on("console", lambda message: message.type == "error" and errors.append(message.text))
    yield opened
    opened.close()
    assert not errors


def json_lines(text):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    return [json.loads(line, parse_constant=refuse) for line in text.splitlines()]


def write_json_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path


def jargon_labels():
    """Model-written: in this trade "sticky" is praise and "springy" a complaint, which no model could guess."""
    terms = ["flange", "gasket", "spindle", "sprocket", "bushing", "ferrule"]
    frames = ["The {} is {}.", "I found the {} rather {}.", "Their {} was {} again.", "This {} feels {} to me."]
    words = {"sticky": "positive", "springy": "negative"}
    return [
        {"text": frame.format(term, word), "aspects": [{"term": term, "sentiment": sentiment}]}
        for term, frame, (word, sentiment) in product(terms, frames, words.items())
    ]
