"""Writing rows as CSV, xlsx or Parquet, so that text stays text and nothing is cut."""

import csv
import glob
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from aspectra.errors import AspectraError
from aspectra.scratch import scratch_folder
from aspectra.text.markup import without_surrogates

EXCEL_ROWS, EXCEL_COLUMNS = 1_048_576, 16_384
EXCEL_CELL = 32_767 // 2  # Excel counts an emoji as two characters
EXCEL_DIGITS = 10**15
CONTINUED = " (continued {})"
PARQUET_GROUP = 10_000  # rows, which are held in memory together
_SQL_TYPES = {str: "VARCHAR", int: "BIGINT", float: "DOUBLE", bool: "BOOLEAN"}

# A spreadsheet runs a CSV cell that starts like a formula, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*(\s*[=+\-@]|[\t\r])")
_NUMBER = re.compile(r"-\d+([.,]\d+)?")

Rows = Iterable[Sequence[Any]]
Sheets = Mapping[str, tuple[Sequence[str], Rows]]  # title -> (header, rows)


def guarded(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and guarded(cell[1:]) == cell else cell


def flat_value(value: Any) -> Any:
    """A cell with no lists, objects or half surrogates in it."""
    if isinstance(value, dict | list):
        value = json.dumps(value, ensure_ascii=False)
    return without_surrogates(value) if isinstance(value, str) else value


def write_csv(path: Path, header: Sequence[str], rows: Rows, separator: str = ",") -> None:
    # Without the byte order mark, Excel reads the file in the local code page.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, delimiter=separator)
        for rows_ in ([header], rows):
            writer.writerows([guarded(v) if isinstance(v, str) else v for v in map(flat_value, row)] for row in rows_)


def write_xlsx(path: Path, sheets: Sheets) -> None:
    with new_workbook(path, streamed=True) as workbook:
        write_sheets(workbook, sheets)


@contextmanager
def new_workbook(path: Path, streamed: bool) -> Iterator[Any]:
    """A streamed one takes its rows in order, and keeps only the last in memory."""
    import xlsxwriter

    with scratch_folder(path.parent) as folder:
        # Not a `with` block, whose end would pack the whole workbook even after an interruption.
        workbook = xlsxwriter.Workbook(path, {"constant_memory": streamed, "tmpdir": folder, "use_zip64": True})
        yield workbook
        try:
            workbook.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None  # the OSError, such as a full disk


def write_sheets(workbook: Any, sheets: Sheets) -> None:
    """Rows past Excel's limit go on in a further sheet, and a cell past its limit in further columns."""
    bold = workbook.add_format({"bold": True})
    for title, (header, rows) in sheets.items():
        _write_table(workbook, title, list(header), rows, bold)


def longest_cells(rows: Rows) -> dict[int, int]:
    """For each column that needs them, how many cells its longest text takes in Excel."""
    needed: dict[int, int] = {}
    for row in rows:
        for index, value in enumerate(map(flat_value, row)):
            if isinstance(value, str) and len(value) > EXCEL_CELL:
                needed[index] = max(needed.get(index, 0), -(-len(value) // EXCEL_CELL))
    return needed


def _write_table(workbook: Any, title: str, header: list[str], rows: Rows, bold: Any) -> None:
    """`rows` is gone through twice."""
    extra = [(index, part) for index, parts in longest_cells(rows).items() for part in range(1, parts)]
    names = header + [header[index] + CONTINUED.format(part) for index, part in extra]
    if len(names) > EXCEL_COLUMNS:
        raise AspectraError(f"Excel holds at most {EXCEL_COLUMNS:,} columns: use --keep-columns, or write .jsonl.")

    def new_sheet(number: int) -> Any:
        sheet = workbook.add_worksheet(title if number == 1 else f"{title} {number}")
        sheet.freeze_panes(1, 0)
        for column, name in enumerate(names):
            sheet.set_column(column, column, 60 if name in ("text", "point") else max(12, min(len(name) + 2, 40)))
            write_cell(sheet, 0, column, flat_value(name), bold)
        return sheet

    sheet = new_sheet(1)
    for count, row in enumerate(rows):
        full_sheets, line = divmod(count, EXCEL_ROWS - 1)
        if full_sheets and not line:
            sheet = new_sheet(full_sheets + 1)
        values = list(map(flat_value, row))
        values += [values[i][part * EXCEL_CELL :] if isinstance(values[i], str) else None for i, part in extra]
        for column, value in enumerate(values):
            write_cell(sheet, line + 1, column, value[:EXCEL_CELL] if isinstance(value, str) else value)


def write_cell(sheet: Any, row: int, column: int, value: Any, style: Any = None) -> None:
    if value is None or value == "":
        return
    if isinstance(value, float) or (isinstance(value, int) and abs(value) < EXCEL_DIGITS):
        sheet.write(row, column, value, style)
    elif str(value).startswith("<r>") and value.endswith("</r>"):  # XlsxWriter would take it for its own markup
        sheet.write_rich_string(row, column, value[:1], value[1:2], value[2:])
    else:
        sheet.write_string(row, column, str(value), style)


def write_parquet(path: Path, kinds: Mapping[str, type], rows: Rows) -> None:
    """DuckDB takes rows from Python one statement at a time, so they reach it through a file."""
    from aspectra.database import connect

    types = {f"c{index}": _SQL_TYPES[kind] for index, kind in enumerate(kinds.values())}
    quoted = (flat_value(name).replace('"', '""') for name in kinds)
    columns = ", ".join(f'{key} AS "{name}"' for key, name in zip(types, quoted, strict=True))
    with scratch_folder(path.parent) as folder, connect() as database:
        longest = 0
        with (lines := folder / "rows.jsonl").open("w", encoding="ascii") as file:
            for row in rows:
                cells = zip(types, kinds.values(), row, strict=True)
                filled = {key: kind(flat_value(value)) for key, kind, value in cells if value is not None}
                longest = max(longest, file.write(json.dumps(filled) + "\n"))
        database.sql(
            f"SELECT {columns} FROM read_json(?, columns = ?, format = 'newline_delimited', maximum_object_size = ?)",
            params=[glob.escape(str(lines)), types, max(longest, 2**20)],
        ).write_parquet(str(path), row_group_size=PARQUET_GROUP)
