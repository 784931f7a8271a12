"""Review files of any supported kind, and folders and zips of them, as rows with their text columns found."""

import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from aspectra.errors import AspectraError
from aspectra.files.choosing import chosen_columns, chosen_table, plainly_has_text
from aspectra.files.columns import (
    Wording,
    flattened,
    match_column,
)
from aspectra.files.delimited import delimited_table
from aspectra.files.folders import files_in, is_own_output, zip_members
from aspectra.files.json_tables import json_tables
from aspectra.files.kinds import PARQUET_START, WORKBOOK_STARTS, NotReviews, check_first_line, check_start
from aspectra.files.roles import OWN_COLUMNS, cell
from aspectra.files.table import Table
from aspectra.files.text_files import STDIN, File, Notice, ignore, open_bytes, shown_name, text_lines
from aspectra.files.workbooks import workbook_tables

_JSON_START = re.compile(r'\s*(\{\s*("|$)|\[\s*([{"\]]|$))')


@dataclass(frozen=True)
class ReadOptions:
    text_columns: Sequence[str] = ()
    sheet: str | None = None  # or, in a JSON document, the key of the list
    encoding: str | None = None
    keep_columns: Sequence[str] | None = None


class Review(NamedTuple):
    """One text cell, with the rest of its row."""

    source: str
    row: int
    column: str
    text: str
    fields: dict[str, Any]
    wording: Wording = {}  # noqa: RUF012 (never changed)
    earlier_question: str | None = None  # these two are a result's that is analysed again
    earlier_stance: str | None = None

    @property
    def question(self) -> str:
        return self.wording.get(self.column, self.column)

    def has(self, name: str) -> bool:
        return self._column(name) is not None

    def cell(self, name: str) -> str:
        """The cell that the user means by `name`, blank if there is none."""
        return cell(self._asdict(), self._column(name) or name)

    def _column(self, name: str) -> str | None:
        return match_column(name, list(dict.fromkeys([*flattened(self.fields), *OWN_COLUMNS])), self.wording)


def input_files(paths: Sequence[Path]) -> list[Path]:
    """The paths, with each folder replaced by the files in it."""
    return [file for path in paths for file in (files_in(path) if path.is_dir() else [path])]


def file_kind(path: File) -> str:
    return PurePath(path.name.lower().removesuffix(".gz")).suffix


class _Archive(NotReviews):
    """Opened as one file, it turned out to hold several."""

    def __init__(self, name: str, members: Sequence[File]) -> None:
        super().__init__(f"{name} is a zip archive: unpack it first.")
        self.members = members


@contextmanager
def open_tables(path: File, options: ReadOptions, notice: Notice = ignore) -> Iterator[dict[str, Table]]:
    """The file's tables by name: sheets, or lists in a JSON document. Its content tells its kind."""
    name, kind = shown_name(path), file_kind(path)
    with open_bytes(path) as stream:
        start = stream.peek(512)[:512]
        check_start(name, kind, start)
        if start.startswith(WORKBOOK_STARTS):
            data = stream.read()
            if (members := zip_members(name, kind, data)) is not None:
                raise _Archive(name, members)
            yield workbook_tables(name, data, options.text_columns, notice)
        elif start.startswith(PARQUET_START):
            from aspectra.files.parquet import parquet_table

            on_disk = path if isinstance(path, Path) and path != STDIN and stream.seekable() else None
            with parquet_table(name, on_disk or stream) as table:
                yield {"": table}
        else:
            lines = text_lines(path, stream, options.encoding, notice)
            head = [next(lines, "")]
            while head[-1].isspace() and len(head) < 100:
                head.append(next(lines, ""))
            check_first_line(name, kind, head[-1])
            lines = chain(filter(None, head), lines)
            if kind in (".json", ".jsonl", ".ndjson") or (head[-1] and _JSON_START.match(head[-1])):
                yield json_tables(name, lines, one_per_line=kind in (".jsonl", ".ndjson"))
            else:
                plain = kind not in (".csv", ".tsv", ".tab", ".psv")
                yield {"": delimited_table(name, lines, plain, options.text_columns, notice)}


def read_reviews(path: Path, options: ReadOptions, notice: Notice = ignore) -> Iterator[Review]:
    """Every text cell of the file, folder or zip, in order, streaming where the format allows."""
    if path != STDIN and path.is_dir():
        yield from _read_all(str(path), files_in(path), options, notice)
        return
    try:
        with open_tables(path, options, notice) as tables:
            yield from _read_table(
                path, chosen_table(shown_name(path), tables, options.sheet, options.text_columns), options, notice
            )
    except _Archive as archive:
        yield from _read_all(shown_name(path), archive.members, options, notice)


def _read_all(name: str, files: Sequence[File], options: ReadOptions, notice: Notice) -> Iterator[Review]:
    """Exports come with other files: a read-me, a summary, last month's report. Those are named and passed over."""
    any_read, passed_over = False, []
    # Any text passes for a review on each line, so such files count only where there is nothing better.
    bare: list[File] = []
    for file in files:
        try:
            with open_tables(file, options, notice) as tables:
                if is_own_output(tables):
                    raise NotReviews(f"{file} is one of aspectra's outputs.")
                table = chosen_table(str(file), tables, options.sheet, options.text_columns)
                if table.bare_lines:
                    bare.append(file)
                    continue
                if len(files) > 1 and not options.text_columns and not plainly_has_text(table):
                    raise NotReviews(f"No column of {table.name} looks like reviews.")
                yield from _read_table(file, table, options, notice)
        except NotReviews as error:
            if not isinstance(error, _Archive) or isinstance(file, zipfile.Path):
                notice(f"Passed over: {error}")
                passed_over.append(str(error))
                continue
            yield from _read_all(str(file), error.members, options, notice)
        any_read = True
    for file in bare:
        if any_read or file.name.lower().startswith(("readme", "licen")):
            notice(f"Passed over: {file} is plain text; name it to read a review from each line.")
        else:
            with open_tables(file, options) as tables:
                yield from _read_table(file, tables[""], options, notice)
    if not any_read and not bare:
        raise AspectraError(" ".join([f"{name} holds no file of reviews.", *passed_over[:3]]))


def _read_table(path: File, table: Table, options: ReadOptions, notice: Notice) -> Iterator[Review]:
    if not table.columns:
        notice(f"{table.name} is empty.")
        return
    texts = chosen_columns(table, options.text_columns, notice)
    kept = options.keep_columns and [table.column(name) for name in options.keep_columns]
    wording = {c: words for c, words in table.wording.items() if kept is None or c in texts or c in kept}
    source = "stdin" if path == STDIN else str(path)
    for number, (line, cells) in enumerate(table.rows, 1):
        found = [_text(cells, column, table.name, line) for column in texts]
        fields = cells if kept is None else {column: cells[column] for column in kept if column in cells}
        for column, text in zip(texts, found, strict=True):
            yield Review(source, number, column, text, fields, wording)


def _text(cells: dict[str, Any], column: str, name: str, line: int) -> str:
    """Takes the cell out of the row. Records in JSON may differ in the letter case of their keys."""
    if column not in cells:
        column = next((key for key in cells if key.casefold() == column.casefold()), column)
    value = cells.pop(column, None)
    if isinstance(value, dict | list):
        raise AspectraError(f"{name}, line {line}: {column!r} holds a {type(value).__name__}, not text.")
    return "" if value is None else str(value)
