"""Labelled files of any supported kind."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import tee
from pathlib import Path

from aspectra.errors import AspectraError
from aspectra.files.kinds import PARQUET_START, WORKBOOK_STARTS
from aspectra.files.reviews import ReadOptions, file_kind, open_tables
from aspectra.files.table import Table
from aspectra.files.text_files import ignore, open_bytes, text_lines
from aspectra.labelled.annotation_tools import SPAN_FIELDS, is_from_tool, tool_examples
from aspectra.labelled.checking import Problems, example_from_record
from aspectra.labelled.example import Example
from aspectra.labelled.points_table import is_points_table, points_examples
from aspectra.labelled.semeval import read_semeval
from aspectra.labelled.tabular import label_columns, table_examples
from aspectra.labelled.tokenised import examples_of, three_line_sentences, triplet_sentences

_LIST_FIELDS = {"aspects", "topics", "sentences", "annotations", *SPAN_FIELDS}


def read_labelled(paths: Iterable[Path]) -> list[Example]:
    """The examples of all the files. Any faulty label is an error that lists them all by line."""
    examples = []
    for path in paths:
        problems = Problems(str(path))
        found = _read(path, problems)
        problems.raise_any()
        if not any(example.aspects or example.topics or example.sentences for example in found):
            raise AspectraError(f"{path} has no labels: docs/training.md shows the formats that are read.")
        # A topic that the file names anywhere was looked for everywhere.
        names = tuple(sorted({topic.name for example in found for topic in example.topics or ()}))
        examples += [e if e.topics is None else replace(e, topics_checked=e.topics_checked or names) for e in found]
    return examples


def _read(path: Path, problems: Problems) -> list[Example]:
    with open_bytes(path) as stream:
        start = stream.peek(4)[:4]
        is_text = start not in (*WORKBOOK_STARTS, PARQUET_START)
        ahead, lines = tee(line.rstrip("\r\n") for line in (text_lines(path, stream, None, ignore) if is_text else ()))
        first = next(filter(None, map(str.strip, ahead)), "")
        if file_kind(path) == ".xml" or first.startswith(("<?xml", "<sentences", "<Reviews")):
            return read_semeval(path)
        if not first.startswith(("{", "[{")):
            if "####" in first:
                return examples_of(triplet_sentences(list(lines), problems))
            if "$T$" in first:
                return examples_of(three_line_sentences(list(lines), problems))
    with open_tables(path, ReadOptions(text_columns=["text"])) as tables:
        guarded = is_text and not first.startswith(("{", "["))
        if points := [table for table in tables.values() if is_points_table(table)]:
            return [example for table in points for example in points_examples(table, guarded, problems)]
        nested = [table for table in tables.values() if _holds_records(table)]
        if not nested:
            return table_examples(tables.values(), guarded, problems)
        unit = "line" if first.startswith("{") and first.endswith("}") else "record"
        records = [(f"{unit} {number}", cells) for table in nested for number, cells in table.rows]
    ours = (example_from_record(record, problems, place) for place, record in records if not is_from_tool(record))
    return [*filter(None, ours), *tool_examples([found for found in records if is_from_tool(found[1])], problems)]


def _holds_records(table: Table) -> bool:
    nested = any(isinstance(row.get(name), list) for row in table.sample for name in _LIST_FIELDS)
    return nested or (bool({"aspects", "annotation_id"} & {*table.columns}) and not label_columns(table))
