"""Excel workbooks and Parquet files."""

import base64
import datetime
import io
import math
import re
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, Any

from aspectra.errors import AspectraError, require_extra
from aspectra.files.columns import distinct_names
from aspectra.files.table import Cells, Row, Table, grid_table
from aspectra.files.text_files import Notice, check_unpacked_size, shown_name

WORKBOOK_STARTS, PARQUET_START = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"), b"PAR1"
MOST_CELLS = 50_000_000  # in the rectangle around a sheet's cells, all of which the reader holds in memory
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?r="([A-Z]{1,3})(\d+)"[^>]*(?<!/)>')


def plain_value(value: Any) -> Any:
    """A cell as something that JSON can hold."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, dict):
        return {str(key): plain_value(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [plain_value(inner) for inner in value]
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return value.isoformat() if isinstance(value, datetime.date | datetime.time) else str(value)


def workbook_tables(path: Path, data: bytes, wanted: Sequence[str], notice: Notice) -> dict[str, Table]:
    from python_calamine import CalamineError, CalamineWorkbook

    name = shown_name(path)
    try:
        if data.startswith(b"PK"):
            _check_size(path, data)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [workbook.get_sheet_by_name(sheet) for sheet in workbook.sheet_names]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise AspectraError(f"{name} is not a workbook that can be read: save it as xlsx, with no password.") from error
    return {
        sheet.name: grid_table(f"{name} (sheet {sheet.name!r})", _grid(sheet), wanted, notice)
        for sheet in sheets
        if sheet.height
    }


def _grid(sheet: Any) -> Iterator[Cells]:
    for line, values in enumerate(sheet.iter_rows(), 1):
        # Excel has no integers: 5 comes back as 5.0.
        yield Cells(line, [int(v) if isinstance(v, float) and v.is_integer() else plain_value(v) for v in values])


def _check_size(path: Path, data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_unpacked_size(path, len(data), sum(member.file_size for member in archive.infolist()))
        for member in archive.namelist():
            if member.startswith("xl/worksheets/"):
                rows = columns = 0
                for cell in _FILLED_CELL.finditer(archive.read(member)):
                    rows, columns = max(rows, int(cell[2])), max(columns, 26 ** (len(cell[1]) - 1) * (cell[1][0] - 64))
                if rows * columns > MOST_CELLS:
                    raise AspectraError(
                        f"{shown_name(path)} has a sheet that spans over {MOST_CELLS:,} cells: save it as CSV."
                    )


def parquet_table(path: Path, stream: IO[bytes]) -> Table:
    require_extra("parquet", "pyarrow")
    import pyarrow
    from pyarrow import parquet

    def rows() -> Iterator[Row]:
        number = 0
        try:
            file = parquet.ParquetFile(stream)
            names = distinct_names(file.schema_arrow.names)
            for batch in file.iter_batches(2048):
                for values in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                    number += 1
                    yield Row(number, dict(zip(names, map(plain_value, values), strict=True)))
        except (pyarrow.ArrowException, OSError) as error:
            raise AspectraError(f"{shown_name(path)} is a damaged Parquet file: export it again.") from error

    return Table.of(shown_name(path), rows())
