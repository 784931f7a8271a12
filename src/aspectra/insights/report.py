"""Writing a summary as an HTML page, JSON or a workbook."""

import base64
import hashlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from aspectra.errors import AspectraError
from aspectra.files.records import Record, json_bytes
from aspectra.files.safe_output import check_output
from aspectra.files.spreadsheets import write_xlsx
from aspectra.highlight import SIGNS
from aspectra.insights.collector import Collector
from aspectra.insights.evidence import REQUESTS, UNCOVERED, add_evidence
from aspectra.insights.options import ReportOptions
from aspectra.insights.ratings import parse_scale
from aspectra.insights.summary import Summary
from aspectra.insights.themes import read_rules
from aspectra.insights.workbook import summary_sheets
from aspectra.scratch import replacing
from aspectra.text.markup import without_surrogates

KINDS = (".html", ".htm", ".json", ".xlsx")
PAGE = Path(__file__).with_name("page")
SKIP_REASONS = {
    "empty": "blank",
    "placeholder": "with only a placeholder such as N/A",
    "duplicate": "duplicated",
    "unsupported_language": "in another language",
    "too_long": "too long",
}


def check_report(path: Path, options: ReportOptions, inputs: Iterable[Path]) -> None:
    """Refuse, before any work, what would stop the report at the end."""
    if path.suffix.lower() not in KINDS:
        raise AspectraError(f"Cannot write the report {path}: end its name in .html, .json or .xlsx.")
    check_output(path, inputs)
    if options.rating_scale:
        parse_scale(options.rating_scale)
    if options.themes:
        read_rules(options.themes)


def summarise(records: Iterable[Record], options: ReportOptions) -> Summary:
    collected = Collector(options)
    for number, record in enumerate(records, 1):
        try:
            collected.add(record)
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise AspectraError(
                f"Result {number} lacks a field or has a wrong value ({error}): analyse it again."
            ) from error
    return Summary(collected)


def write_report(summary: Summary, records: Callable[[], Iterable[Record]], path: Path) -> None:
    """`records` makes another pass over the results that the summary was made from, for the quotes."""
    kind = path.suffix.lower()
    reviews = add_evidence(summary, records(), kind.startswith(".htm")) if summary.options.quotes else []
    with replacing(path) as scratch:
        if kind == ".xlsx":
            write_xlsx(scratch, summary_sheets(summary.figures))
        elif kind == ".json":
            scratch.write_bytes(json_bytes(summary.figures))
        else:
            scratch.write_text(without_surrogates(_page(summary, reviews)), encoding="utf-8", newline="\n")


def _page(summary: Summary, reviews: list[dict[str, Any]]) -> str:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(PAGE), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.filters["n"] = "{:,}".format
    environment.filters["signed"] = lambda value, digits=0: f"{round(value, digits) + 0:+.{digits}f}".replace("-", "−")
    script = (PAGE / "report.js").read_text(encoding="utf-8")
    environment.globals |= {
        "summary": summary.figures,
        "unit": summary.figures["unit"],
        "browsable": bool(reviews),
        "signs": SIGNS,
        "skip_reasons": SKIP_REASONS,
        "REQUESTS": REQUESTS,
        "UNCOVERED": UNCOVERED,
    }
    return environment.get_template("report.html").render(
        reviews=reviews,
        texts_analysed=sum(int(section.texts.sum()) for section in summary.sections),
        style=(PAGE / "report.css").read_text(encoding="utf-8"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
