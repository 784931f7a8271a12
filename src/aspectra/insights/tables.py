"""The database that a summary's figures are asked of.

| Table | A row for each | Made in |
|---|---|---|
| sentences, mentions, clauses, topic_hits | Finding of the model | `loading` |
| reviews | Review that counts, with its day, period, group and rating | `reviews` |
| texts | Text of those reviews: a title, a body or an answer | `reviews` |
| subjects | Theme or point that the report shows, and the kinds of sentence below | `evidence` |
| hits | Stretch of a text that is about a subject | `evidence` |
| members | Section, subject and review: whatever a figure counts | `evidence` |
"""

import weakref
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import islice
from typing import Any

import numpy as np
from duckdb import DuckDBPyConnection, Statement
from numpy.typing import NDArray

from aspectra.database import with_enough_memory

Array = NDArray[Any]
Row = Any  # a tuple of whatever the query selects

COMPLAINT, NEUTRAL, PRAISE, REQUEST = 1, 2, 4, 8  # bits, since a review can do several at once
ANY_COMPLAINT, REQUESTS, UNCOVERED, COVERED, EVERYONE = -1, -2, -3, -4, -5  # subjects beside themes and points
ALL_TEXTS = -1  # the section that takes every question
BLOCK, STREAMED = 20_000, 2048  # rows fetched at once


class Tables:
    """Queries take their values as `$name` parameters."""

    def __init__(self, connection: DuckDBPyConnection) -> None:
        self._connection, self._resources = connection, ExitStack()
        self.close = weakref.finalize(self, self._resources.close)

    def own(self, resources: ExitStack) -> None:
        """They are released on `close`, when the tables are dropped, or when the program ends."""
        self._resources.push(resources)

    def rows(self, sql: str | Statement, **values: Any) -> list[Row]:
        return with_enough_memory(self._connection, lambda: self._connection.execute(sql, values).fetchall())

    def run(self, sql: str, **values: Any) -> None:
        for statement in self._connection.extract_statements(sql):  # only the one that fails may be tried again
            self.rows(statement, **values)

    def one(self, sql: str, **values: Any) -> Row:
        (row,) = self.rows(sql, **values)
        return row

    def column(self, sql: str, **values: Any) -> list[Any]:
        return [value for (value,) in self.rows(sql, **values)]

    def arrays(self, sql: str, **values: Any) -> list[Array]:
        columns = with_enough_memory(self._connection, lambda: self._connection.execute(sql, values).fetchnumpy())
        return list(map(np.asarray, columns.values()))

    @contextmanager
    def alongside(self) -> Iterator["Tables"]:
        """The same tables, for another thread, or with temporary ones beside them."""
        with self._connection.cursor() as cursor:
            yield Tables(cursor)

    def blocks(self, sql: str, size: int | None = None, /, **values: Any) -> Iterator[list[Row]]:
        """A long answer in parts. Other queries may run between them."""
        size = size or BLOCK
        with self.alongside() as own:
            own.run(f"CREATE TEMP TABLE answer AS {sql}", **values)
            for first in range(0, own.one("SELECT count(*) FROM answer")[0], size):
                yield own.rows(f"FROM answer WHERE rowid >= {first} AND rowid < {first + size}")

    def excerpts(self, spans: Sequence[tuple[int, int, int]]) -> list[str]:
        """For each (text, start, stop). Cut in Python, as a query would copy a long text for each of its spans."""
        wanted, found = defaultdict(list), [""] * len(spans)
        for index, (text, start, stop) in enumerate(spans):
            wanted[text].append((index, start, stop))

        def cut() -> list[str]:
            bodies = self._connection.execute(
                "SELECT text, body FROM records WHERE text BETWEEN $1 AND $2 AND text IN (SELECT unnest($3::INT[]))",
                [min(wanted, default=0), max(wanted, default=0), list(wanted)],
            )
            for text, body in iter(bodies.fetchone, None):
                for index, start, stop in wanted[text]:
                    found[index] = body[start:stop]
            return found

        return with_enough_memory(self._connection, cut)

    def stream(self, sql: str, **values: Any) -> Iterator[Row]:
        return (row for block in self.blocks(sql, STREAMED, **values) for row in block)

    def create(self, table: str, columns: str, rows: Iterable[Sequence[Any]] = ()) -> None:
        self.run(f"CREATE OR REPLACE TABLE {table} ({columns})")
        self.insert(table, rows)

    def insert(self, table: str, rows: Iterable[Sequence[Any]]) -> None:
        rows = iter(rows)
        while block := list(islice(rows, BLOCK)):
            values = {f"c{index}": list(column) for index, column in enumerate(zip(*block, strict=True))}
            self.run(f"INSERT INTO {table} SELECT {', '.join(f'unnest(${name})' for name in values)}", **values)

    def insert_arrays(self, table: str, *columns: Array) -> None:
        """Far quicker than `insert`, for numbers."""
        self._connection.register("arrays", {f"c{index}": column for index, column in enumerate(columns)})
        self.run(f"INSERT INTO {table} FROM arrays")
        self._connection.unregister("arrays")

    def drop(self, *tables: str) -> None:
        for table in tables:
            self.run(f"DROP TABLE {table}")
