"""The forms in which a summary is written."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from aspectra.errors import AspectraError
from aspectra.files.ratings import parse_scale
from aspectra.files.records import json_bytes
from aspectra.files.safe_output import check_output
from aspectra.files.spreadsheets import write_csv
from aspectra.insights.options import ReportOptions
from aspectra.insights.theme_rules import read_rules
from aspectra.scratch import replacing
from aspectra.text.markup import without_surrogates
from aspectra.topics import topics_file

if TYPE_CHECKING:
    from aspectra.insights.summary import Summary

KINDS = (".html", ".htm", ".json", ".xlsx", ".csv", ".md", ".txt")
POINT_COLUMNS = ("kind", "rank", "point", "source", "row", "quote")


def check_report(path: Path, options: ReportOptions, inputs: Iterable[Path]) -> None:
    """Refuse, before any work, what would stop the report at the end."""
    _check_path(path, inputs)
    if options.rating_scale:
        parse_scale(options.rating_scale)
    options.since_day()
    read_rules(options.themes)


def _check_path(path: Path, inputs: Iterable[Path]) -> None:
    if path.suffix.lower() not in KINDS:
        raise AspectraError(f"Cannot write the report {path}: end its name in .html, .json, .xlsx, .csv, .md or .txt.")
    check_output(path, inputs)


def write_report(summary: "Summary", path: Path) -> None:
    _check_path(path, map(Path, summary.tables.column("SELECT path FROM names")))
    with replacing(path) as scratch:
        match path.suffix.lower():
            case ".json":
                scratch.write_bytes(json_bytes(summary.to_dict()))
            case ".csv":
                write_csv(scratch, POINT_COLUMNS, _point_rows(summary))
            case ".md":
                scratch.write_text(without_surrogates(summary.written), encoding="utf-8")
            case ".txt":
                scratch.write_text(topics_file(summary.topics), encoding="utf-8")
            case ".xlsx":
                from aspectra.insights.workbook import write_workbook

                write_workbook(summary, scratch)
            case _:
                from aspectra.insights.page import write_page

                write_page(summary, scratch)


def _point_rows(summary: "Summary") -> Iterator[tuple[Any, ...]]:
    """One row for each point and review, with the sentence that makes the point best."""
    from aspectra.insights.quotes import best_of_each_review

    points = {point.id: point for point in summary.points}
    for subject, path, hit in best_of_each_review(summary.tables, list(points)):
        point = points[subject]
        yield point.kind, point.rank, point.name, path, hit.row, hit.quote().text if summary.options.quotes else ""
