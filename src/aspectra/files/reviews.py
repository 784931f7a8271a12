"""Review files of any supported kind, as rows with their text columns found."""

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from aspectra.errors import AspectraError
from aspectra.files.binary_tables import PARQUET_START, WORKBOOK_STARTS, parquet_table, workbook_tables
from aspectra.files.columns import Wording, find_column, flattened, listed, match_column, names_text
from aspectra.files.delimited import delimited_table
from aspectra.files.json_tables import json_tables
from aspectra.files.roles import OWN_COLUMNS, cell
from aspectra.files.table import Row, Table
from aspectra.files.text_columns import text_candidates, title_columns
from aspectra.files.text_files import STDIN, Notice, ignore, open_bytes, shown_name, text_lines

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
    """The paths, with each folder replaced by the files in it and in its folders. Hidden ones are left out."""
    files = []
    for path in paths:
        if path.is_dir():
            found = (file for file in path.rglob("*") if file.is_file())
            files += sorted(file for file in found if not _is_hidden(file.relative_to(path)))
        else:
            files.append(path)
    return files


def _is_hidden(path: PurePath) -> bool:
    return any(part.startswith((".", "~$", "__MACOSX")) for part in path.parts)


def file_kind(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def open_tables(path: Path, options: ReadOptions, notice: Notice = ignore) -> Iterator[dict[str, Table]]:
    """The file's tables by name: sheets, or lists in a JSON document. Its content tells its kind."""
    name, kind = shown_name(path), file_kind(path)
    with open_bytes(path) as stream:
        magic = stream.peek(4)[:4]
        if magic in WORKBOOK_STARTS:
            yield workbook_tables(path, stream.read(), options.text_columns, notice)
        elif magic == PARQUET_START:
            yield {"": parquet_table(path, stream if stream.seekable() else io.BytesIO(stream.read()))}
        else:
            lines = text_lines(path, stream, options.encoding, notice)
            head = [next(lines, "")]
            while head[-1].isspace() and len(head) < 100:
                head.append(next(lines, ""))
            lines = chain(filter(None, head), lines)
            if kind in (".json", ".jsonl", ".ndjson") or (head[-1] and _JSON_START.match(head[-1])):
                yield json_tables(name, lines, one_per_line=kind in (".jsonl", ".ndjson"))
            else:
                plain = kind not in (".csv", ".tsv", ".tab", ".psv")
                yield {"": delimited_table(name, lines, plain, options.text_columns, notice)}


def read_reviews(path: Path, options: ReadOptions, notice: Notice = ignore) -> Iterator[Review]:
    """Every text cell of the file, in order, streaming where the format allows."""
    with open_tables(path, options, notice) as tables:
        table = _chosen_table(shown_name(path), tables, options)
        if not table.columns:
            notice(f"{table.name} is empty.")
            return
        if table.sample and not _has_text(table, options):
            table = Table.of(table.name, (Row(line, flattened(cells)) for line, cells in table.rows))
        texts = _text_columns(table, options, notice)
        kept = options.keep_columns and [find_column(name, table.columns, table.name) for name in options.keep_columns]
        source = "stdin" if path == STDIN else str(path)
        for number, (line, cells) in enumerate(table.rows, 1):
            found = [_text(cells, column, table.name, line) for column in texts]
            fields = cells if kept is None else {column: cells[column] for column in kept if column in cells}
            for column, text in zip(texts, found, strict=True):
                yield Review(source, number, column, text, fields)


def _text(cells: dict[str, Any], column: str, name: str, line: int) -> str:
    """Takes the cell out of the row. Records in JSON may differ in the letter case of their keys."""
    if column not in cells:
        column = next((key for key in cells if key.casefold() == column.casefold()), column)
    value = cells.pop(column, None)
    if isinstance(value, dict | list):
        raise AspectraError(f"{name}, line {line}: {column!r} holds a {type(value).__name__}, not text.")
    return "" if value is None else str(value)


def _has_text(table: Table, options: ReadOptions) -> bool:
    if options.text_columns:
        return {name.strip().casefold() for name in options.text_columns} <= {c.casefold() for c in table.columns}
    return bool(table.sample) and bool(text_candidates(table.columns, table.sample))


def _chosen_table(name: str, tables: dict[str, Table], options: ReadOptions) -> Table:
    if options.sheet is not None and list(tables) != [""]:
        matches = [table for key, table in tables.items() if key.casefold() == options.sheet.casefold()]
        if not matches:
            raise AspectraError(
                f"There is no sheet or list {options.sheet!r} in {name}: choose from {listed(list(tables))}."
            )
        return matches[0]
    candidates = tables
    if len(candidates) > 1:
        candidates = {key: table for key, table in tables.items() if _has_text(table, options)} or tables
    if len(candidates) > 1:
        # A sheet of notes has text too, but no header that says so.
        named = {key: t for key, t in candidates.items() if any(names_text(c, options.text_columns) for c in t.columns)}
        wide = {key: table for key, table in named.items() if len(table.columns) > 1}
        others = [table for key, table in candidates.items() if key not in wide]
        if len(wide) == 1 and all(len(table.columns) == 1 and len(table.sample) < 20 for table in others):
            candidates = wide
    if len(candidates) > 1:
        raise AspectraError(f"{name} has several tables, {listed(list(candidates))}: choose one with --sheet.")
    return next(iter(candidates.values()), Table.of(name, iter(())))


def _text_columns(table: Table, options: ReadOptions, notice: Notice) -> list[str]:
    if options.text_columns:
        return list(dict.fromkeys(find_column(name, table.columns, table.name) for name in options.text_columns))
    found = text_candidates(table.columns, table.sample)
    if len({column.casefold() for column in found}) > 1 or any(
        sum(c in row for c in found) > 1 for row in table.sample
    ):
        raise AspectraError(
            f"{table.name} has several columns of text, {listed(found)}: pass --text-column for each that you want."
        )
    if not found:
        raise AspectraError(
            f"No column of {table.name} looks like reviews: pass --text-column with one of {listed(table.columns)}."
        )
    titles = [column for column in title_columns(table.columns) if column != found[0]]
    hint = f" (to read {titles[0]!r} too, pass --text-column for both)" if titles else ""
    notice(f"{table.name}: reading the column {found[0]!r}{hint}.")
    return found[:1]
