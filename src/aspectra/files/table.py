"""A table of rows, whatever file it came from, and the header row within a grid of cells."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from statistics import median_low
from typing import Any, NamedTuple

from aspectra.errors import AspectraError
from aspectra.files.columns import distinct_names, names_text
from aspectra.files.text_files import Notice

SAMPLE_ROWS = 500
TITLE_ROWS = 30  # the header must be within this many rows of the top
_LONE_HEADER = re.compile(r"\w*[_\d]\w*|.*[?:]")  # q1, free_text, or a question
_NUMBER_OR_DATE = re.compile(r"[-+]?\d[\d.,:/ T-]*")


class Row(NamedTuple):
    line: int  # where it starts in the file, for messages
    cells: dict[str, Any]


class Cells(NamedTuple):
    line: int
    values: Sequence[Any]


@dataclass
class Table:
    name: str  # for messages
    columns: list[str]
    sample: list[dict[str, Any]]
    rows: Iterator[Row]

    @classmethod
    def of(cls, name: str, rows: Iterator[Row], columns: Iterable[str] = ()) -> "Table":
        head = list(islice(rows, SAMPLE_ROWS))
        sample = [row.cells for row in head]
        return cls(name, list(dict.fromkeys(chain(columns, *sample))), sample, chain(head, rows))


def filled(values: Sequence[Any]) -> list[Any]:
    return [value for value in values if value is not None and str(value).strip()]


def reach(values: Sequence[Any]) -> int:
    """How many columns a row uses, up to its last filled cell."""
    return next((index for index in range(len(values), 0, -1) if filled(values[index - 1 : index])), 0)


def find_header(head: Sequence[Cells], wanted: Sequence[str]) -> tuple[int, bool]:
    """(index, is_header): the header's row below any titles, or the first row of data if there is no header."""
    reaches = [reach(cells.values) for cells in head]
    top = [index for index, width in enumerate(reaches[:TITLE_ROWS]) if width]
    if not top:
        return 0, False
    usual = max(median_low(filter(None, reaches)), min(2, max(reaches)))
    named = [i for i in top if not _is_data(head[i].values) and any(names_text(str(v), wanted) for v in head[i].values)]
    if usual == 1:
        # With no column beside it, a first review looks like a header. Losing it is the worse mistake.
        if named := [index for index in named if index in top[:4]]:
            return named[-1], True
        return top[0], bool(_LONE_HEADER.fullmatch(str(filled(head[top[0]].values)[0]).strip()))
    if named:
        index = max(named, key=reaches.__getitem__)
        set_apart = index > 0 and not reaches[index - 1]
        if reaches[index] > 1 and (set_apart or all(width < reaches[index] for width in reaches[:index])):
            return index, True
    index = next((index for index in top if reaches[index] >= usual), top[0])
    if not _is_data(head[index].values):
        return index, True
    return top[0], reaches[top[0]] > 1 and not _is_data(head[top[0]].values)


def _is_data(values: Sequence[Any]) -> bool:
    """Numbers, dates and whole sentences are data. A header may have a few, such as years."""
    cells = [str(value).strip() for value in filled(values)]
    data = sum(bool(_NUMBER_OR_DATE.fullmatch(cell)) or (cell.endswith((".", "!")) and " " in cell) for cell in cells)
    return data > 0 and data >= len(cells) * (0.5 if any(map(names_text, cells)) else 0.25)


def grid_table(name: str, grid: Iterator[Cells], wanted: Sequence[str], notice: Notice) -> Table:
    head = list(islice(grid, SAMPLE_ROWS))
    index, is_header = find_header(head, wanted)
    if not head:
        return Table.of(name, iter(()))
    columns = distinct_names(head[index].values if is_header else [""] * len(head[index].values))
    if titles := sum(bool(filled(cells.values)) for cells in head[:index]):
        notice(f"{name}: the table starts on line {head[index].line}; {titles} line(s) above it are taken as a title.")
    if not is_header:
        notice(f"{name} seems to have no header, so its first line is read as data.")
    named = reach(head[index].values) if is_header else len(columns)
    return Table.of(name, _rows(name, columns, named, chain(head[index + is_header :], grid), notice), columns[:named])


def _rows(name: str, columns: list[str], named: int, grid: Iterator[Cells], notice: Notice) -> Iterator[Row]:
    """Columns after the first `named` have no header, and count only where they hold something."""
    short: list[int] = []
    for line, values in grid:
        if named > 1 and not any(value is not None and str(value).strip() for value in values):
            continue
        if len(values) > named:
            values = values[: max(named, reach(values))]
        if len(values) > len(columns):
            raise AspectraError(
                f"{name}, line {line}: {len(values)} cells under {len(columns)} columns. "
                "Put quotes around any text that contains the separator."
            )
        if len(values) < named:
            short += [line] if named > 1 and len(short) <= 10 else []
            values = [*values, *[""] * (named - len(values))]
        yield Row(line, dict(zip(columns, values, strict=False)))
    if short:
        lines = ", ".join(map(str, short[:10])) + (" and more" if len(short) > 10 else "")
        notice(f"{name}: too few cells on line {lines}; the missing ones are read as blank.")
