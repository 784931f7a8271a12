"""DuckDB, set up so that it stays off the network, within a memory limit and out of the working folder."""

import errno
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import duckdb

from aspectra.errors import AspectraError
from aspectra.scratch import scratch_folder

MEMORY = 140_000_000  # bytes; beyond them, DuckDB spills to the scratch folder
GROWTH, MOST_RAISES = 1.25, 25

Answer = TypeVar("Answer")


@contextmanager
def connect(threads: int = 1, memory: int = MEMORY) -> Iterator[duckdb.DuckDBPyConnection]:
    """An empty database for the length of the block."""
    with scratch_folder() as folder:
        settings: dict[str, str | bool | int | float | list[str]] = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "memory_limit": f"{memory}B",
            "temp_directory": str(folder),
            "threads": threads,
        }
        with explained_failures(), duckdb.connect(config=settings) as connection:
            connection.execute("SET enable_progress_bar = false")  # it draws on standard output
            yield connection


def with_enough_memory(connection: duckdb.DuckDBPyConnection, query: Callable[[], Answer]) -> Answer:
    """Not all that a query holds can spill, such as long texts. So the limit starts low, and grows when it must."""
    for _ in range(MOST_RAISES):
        try:
            return query()
        except duckdb.OutOfMemoryException:
            ((limit,),) = connection.execute("SELECT parse_formatted_bytes(current_setting('memory_limit'))").fetchall()
            connection.execute(f"SET memory_limit = '{int(GROWTH * limit)}B'")
    return query()


@contextmanager
def explained_failures() -> Iterator[None]:
    """A lack of disk or memory, in one line."""
    try:
        yield
    except (duckdb.IOException, duckdb.OutOfMemoryException) as error:
        full = os.strerror(errno.ENOSPC)
        cause = full if full in str(error) else str(error).partition("\n")[0]
        raise AspectraError(f"{cause}. Put that right, then run the same command again.") from error
