"""Choosing a file's table and its text columns, and telling the user. `wanted` are the columns that they named."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from aspectra.errors import AspectraError
from aspectra.files.columns import flattened, listed, match_column, names_text
from aspectra.files.kinds import NotReviews
from aspectra.files.table import Row, Table
from aspectra.files.text_columns import Likely, TextColumns
from aspectra.files.text_files import Notice


def _text_rank(table: Table, wanted: Sequence[str]) -> Likely:
    if wanted:
        found = all(match_column(name, table.columns, table.wording) for name in wanted)
        return Likely.PLAINLY_NAMED if found else Likely.NO
    return TextColumns(table).best if table.sample else Likely.NO


def plainly_has_text(table: Table) -> bool:
    found = TextColumns(table)
    return found.best >= Likely.PROSE and not all(
        "description" in c.lower() for c in found.questions or found.likeliest
    )


def _unnested(table: Table, wanted: Sequence[str]) -> Table:
    """The table with nested JSON spread into columns, if that is where the text is."""
    if not any(isinstance(value, dict) for row in table.sample for value in row.values()):
        return table
    rank = _text_rank(table, wanted)
    sample = [flattened(row) for row in table.sample]
    rows = (Row(line, flattened(cells)) for line, cells in table.rows)
    flat = replace(table, columns=list(dict.fromkeys(chain(*sample))), sample=sample, rows=rows)
    return flat if rank == Likely.NO or rank < Likely.PROSE <= _text_rank(flat, wanted) else table


def chosen_table(name: str, tables: dict[str, Table], sheet: str | None, wanted: Sequence[str]) -> Table:
    tables = {key: _unnested(table, wanted) for key, table in tables.items()}
    if sheet is not None and list(tables) != [""]:
        key = match_column(sheet, list(tables))
        if key is None:
            raise AspectraError(f"There is no sheet or list {sheet!r} in {name}: choose from {listed(list(tables))}.")
        return tables[key]
    if len(tables) > 1:
        ranks = {key: _text_rank(table, wanted) for key, table in tables.items()}
        least = min(Likely.PROSE, max(ranks.values()))
        tables = {key: table for key, table in tables.items() if ranks[key] >= least}
        tables = {key: table for key, table in tables.items() if not table.hidden} or tables
        # A sheet of notes has text too, but no header that says so.
        headed = {key: t for key, t in tables.items() if len(t.columns) > 1 and _is_headed(t, ranks[key])}
        others = [table for key, table in tables.items() if key not in headed]
        if len(headed) == 1 and all(len(table.columns) <= 2 and len(table.sample) < 20 for table in others):
            tables = headed
        if len(tables) > 1:
            problem = NotReviews if least < Likely.PROSE else AspectraError
            raise problem(f"{name} has several tables, {listed(list(tables))}: choose one with --sheet.")
    return next(iter(tables.values()), Table.of(name, iter(())))


def _is_headed(table: Table, rank: Likely) -> bool:
    return rank >= Likely.NAMED or any(map(names_text, table.columns))


def chosen_columns(table: Table, wanted: Sequence[str], notice: Notice) -> list[str]:
    if wanted:
        try:
            return list(dict.fromkeys(table.column(name) for name in wanted))
        except AspectraError as error:
            raise NotReviews(str(error)) from error
    found = TextColumns(table)
    chosen = found.questions or found.likeliest[:1]
    if not table.sample:
        notice(f"{table.name} has no rows.")
        return []
    if not found.questions and _are_rivals(found.likeliest, table):
        raise AspectraError(
            f"{table.name} has several columns of text, {listed(found.likeliest)}: "
            "pass --text-column for each that you want."
        )
    if not chosen:
        raise NotReviews(
            f"No column of {table.name} looks like reviews: pass --text-column with one of {listed(table.columns)}."
        )
    labels = listed([table.label(column) for column in chosen])
    message = f"reading the column {labels}" if len(chosen) == 1 else f"reading {len(chosen)} columns, {labels}"
    if further := [column for column in found.others if column not in chosen + found.left_out]:
        message += f" (to read {listed(further)} too, pass --text-column for each)"
    if others := [table.label(column) for column in found.left_out if column not in chosen]:
        message += f". Left out as choices or personal details: {listed(others)} (--text-column overrides)"
    notice(f"{table.name}: {message}.")
    return chosen


def _are_rivals(columns: list[str], table: Table) -> bool:
    """Rather than one key of JSON records in two letter cases."""
    in_one_row = any(sum(column in row for column in columns) > 1 for row in table.sample)
    return in_one_row or len({column.casefold() for column in columns}) > 1
