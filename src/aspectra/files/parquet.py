"""Parquet files, read through DuckDB."""

import glob
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

import duckdb

from aspectra.database import connect
from aspectra.errors import AspectraError
from aspectra.files.columns import distinct_names
from aspectra.files.json_tables import parse_json, plain_value
from aspectra.files.table import Row, Table
from aspectra.scratch import scratch_folder

GIGABYTES = 2  # a row group is read whole, and cannot spill


@contextmanager
def parquet_table(name: str, file: Path | IO[bytes]) -> Iterator[Table]:
    with ExitStack() as stack:
        if not isinstance(file, Path):  # DuckDB reads only from a path
            copy = stack.enter_context(scratch_folder()) / "input.parquet"
            with copy.open("wb") as target:
                shutil.copyfileobj(file, target)
            file = copy
        connection = stack.enter_context(connect(memory=GIGABYTES * 10**9))
        yield Table.of(name, _rows(name, connection, file))


def _rows(name: str, connection: duckdb.DuckDBPyConnection, path: Path) -> Iterator[Row]:
    try:
        connection.execute("SET TimeZone = 'UTC'")
        # DuckDB takes the path for a pattern, and folders such as year=2026 for further columns.
        source, pattern = "read_parquet(?, hive_partitioning = false)", [glob.escape(str(path.resolve()))]
        described = connection.execute(f"DESCRIBE FROM {source}", pattern).fetchall()
        names, kinds = distinct_names(column[0] for column in described), [column[1] for column in described]
        selected = ", ".join(_selected(number, kind) for number, kind in enumerate(kinds, 1))
        connection.execute(f"SELECT {selected} FROM {source}", pattern)
        number = 0
        while batch := connection.fetchmany(2048):
            for values in batch:
                number += 1
                cells = (_cell(value, kind, name) for value, kind in zip(values, kinds, strict=True))
                yield Row(number, dict(zip(names, cells, strict=True)))
    except duckdb.OutOfMemoryException as error:
        raise AspectraError(f"{name} has a row group of over {GIGABYTES}GB: export it in smaller ones.") from error
    except (duckdb.Error, UnicodeError) as error:
        raise AspectraError(f"{name} is a damaged Parquet file: export it again.") from error


def _selected(number: int, kind: str) -> str:
    """DuckDB hands Python a time with a zone only through pytz, so those travel as text."""
    if kind == "TIMESTAMP WITH TIME ZONE":
        return f"to_json(replace(#{number}::TIMESTAMP::VARCHAR, ' ', 'T') || '+00:00')"
    return f"to_json(#{number})" if "TIME ZONE" in kind else f"#{number}"


def _cell(value: Any, kind: str, name: str) -> Any:
    return parse_json(value, name) if value is not None and "TIME ZONE" in kind else plain_value(value)
