"""Workbooks: xlsx, xlsm, xls and ods."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import IO, Any
from xml.etree.ElementTree import ParseError

from aspectra.errors import AspectraError
from aspectra.files.header_rows import Cells
from aspectra.files.json_tables import plain_value
from aspectra.files.table import Table, grid_table
from aspectra.files.text_files import Notice, check_unpacked_size

MOST_CELLS = 50_000_000  # in the rectangles around the sheets' cells, all of which the reader holds in memory
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?r="([A-Z]{1,3})(\d+)"[^>]*(?<!/)>')
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def is_workbook(members: list[str]) -> bool:
    """Whether a zip file is an office document, rather than an archive of files."""
    return any(member in ("[Content_Types].xml", "content.xml") or member.startswith("xl/") for member in members)


def workbook_tables(name: str, data: bytes, wanted: Sequence[str], notice: Notice) -> dict[str, Table]:
    """The sheets with anything in them. Those that Excel never lists, "very hidden", belong to macros and add-ins."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        if data.startswith(b"PK"):
            _check_size(name, data)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [
            (workbook.get_sheet_by_name(sheet.name), sheet.visible == SheetVisibleEnum.Hidden)
            for sheet in workbook.sheets_metadata
            if sheet.visible != SheetVisibleEnum.VeryHidden
        ]
    except (CalamineError, zipfile.BadZipFile, zlib.error, ParseError, ValueError) as error:
        raise AspectraError(f"{name} is not a workbook that can be read: save it as xlsx, with no password.") from error
    return {
        sheet.name: replace(grid_table(f"{name} (sheet {sheet.name!r})", _grid(sheet), wanted, notice), hidden=hidden)
        for sheet, hidden in sheets
        if sheet.height
    }


def _grid(sheet: Any) -> Iterator[Cells]:
    for line, values in enumerate(sheet.iter_rows(), 1):
        yield Cells(line, [value if isinstance(value, str) else _plain(value) for value in values])


def _plain(value: Any) -> Any:
    # Excel has no integers: 5 comes back as 5.0.
    return int(value) if isinstance(value, float) and value.is_integer() else plain_value(value)


def _check_size(name: str, data: bytes) -> None:
    """An xls sheet needs no check: the format ends at 65,536 rows of 256 cells."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.namelist()
        check_unpacked_size(name, len(data), sum(member.file_size for member in archive.infolist()))
        cells = sum(_xlsx_span(archive.read(member)) for member in members if member.startswith("xl/worksheets/"))
        characters = 0
        if "content.xml" in members:
            with archive.open("content.xml") as content:
                cells, characters = _ods_span(content)
    if cells > MOST_CELLS:
        raise AspectraError(f"{name} has sheets that span over {MOST_CELLS:,} cells: save it as CSV.")
    check_unpacked_size(name, len(data), characters)


def _xlsx_span(sheet: bytes) -> int:
    rows, letters = 0, set()
    for cell in _FILLED_CELL.finditer(sheet):
        rows = max(rows, int(cell[2]))
        letters.add(cell[1])
    columns = (sum((letter - 64) * 26**place for place, letter in enumerate(reversed(name))) for name in letters)
    return rows * max(columns, default=0)


def _ods_span(content: IO[bytes]) -> tuple[int, int]:
    """(cells, characters), once the rows and cells that the file says to repeat are written out."""
    from defusedxml.ElementTree import iterparse

    cells = characters = row = last_row = last_column = 0
    for _, element in iterparse(content):
        if element.tag == f"{_ODS}table-row":
            rows, column = int(element.get(f"{_ODS}number-rows-repeated", 1)), 0
            row += rows
            for cell in element:
                columns = int(cell.get(f"{_ODS}number-columns-repeated", 1))
                column += columns
                if len(cell) or any(attribute.endswith("value") for attribute in cell.attrib):
                    last_row, last_column = row, max(last_column, column)
                    characters += rows * columns * sum(map(len, cell.itertext()))
            element.clear()
        elif element.tag == f"{_ODS}table":
            cells += last_row * last_column
            row = last_row = last_column = 0
    return cells, characters
