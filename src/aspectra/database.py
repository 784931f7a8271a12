"""DuckDB, set up so that it stays off the network, within a memory limit and out of the working folder."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from aspectra.errors import AspectraError
from aspectra.scratch import scratch_folder

MEMORY_LIMIT = "256MB"  # beyond it, DuckDB spills to the scratch folder


@contextmanager
def connect(threads: int = 1, memory_limit: str = MEMORY_LIMIT) -> Iterator[duckdb.DuckDBPyConnection]:
    """An empty database for the length of the block."""
    with scratch_folder() as folder:
        settings: dict[str, str | bool | int | float | list[str]] = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "memory_limit": memory_limit,
            "temp_directory": str(folder),
            "threads": threads,
        }
        try:
            with duckdb.connect(config=settings) as connection:
                connection.execute("SET enable_progress_bar = false")  # it draws on standard output
                yield connection
        except (duckdb.IOException, duckdb.OutOfMemoryException) as error:
            full = os.strerror(errno.ENOSPC)
            cause = full if full in str(error) else str(error).partition("\n")[0]
            raise AspectraError(f"{cause}. Put that right, then run the same command again.") from error
