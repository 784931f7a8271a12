"""A table of rows, whatever file it came from, and the header row within a grid of cells."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, NamedTuple

from aspectra.errors import AspectraError
from aspectra.files.columns import distinct_names, names_text
from aspectra.files.decoding import Notice

SAMPLE_ROWS = 500
TITLE_ROWS = 30  # the header must be within this many rows of the top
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


def find_header(head: Sequence[Cells], wanted: Sequence[str]) -> tuple[int, bool]:
    """(index, is_header): the header's row below any titles, or the first row of data if there is no header."""
    counts = [len(filled(cells.values)) for cells in head]
    usual = sorted(filter(None, counts))[sum(map(bool, counts)) // 2] if any(counts) else 0
    wide = [index for index, count in enumerate(counts[:TITLE_ROWS]) if count >= max(1, min(usual, 2), 0.7 * usual)]
    if not wide:
        return 0, False
    for index in wide[:8]:
        values = filled(head[index].values)
        above_is_title = all(counts[other] < counts[index] or usual == 1 for other in wide if other < index)
        if above_is_title and not _has_data(values) and any(names_text(str(v), wanted) for v in values):
            # In one column, a title such as "Customer reviews" may stand above the header "review".
            later = [i for i in wide[:4] if i > index and _is_bare_name(head[i].values, wanted)]
            wider = [
                i for i in wide[:8] if i > index and counts[i] > counts[index] == 1 and not _has_data(head[i].values)
            ]
            if usual > 1 or wider or later or index == wide[0] or _is_bare_name(values, wanted):
                return (wider or (later if usual == 1 else []) or [index])[0], True
    for index in wide[:8]:
        if counts[index] >= usual > 1 and not _has_data(head[index].values):
            if all(counts[other] < counts[index] for other in wide if other < index):
                return index, True
            break
    values = filled(head[wide[0]].values)
    if len(values) == 1:
        return wide[0], bool(re.fullmatch(r"\w+|.*[?:]", str(values[0]).strip()))
    return wide[0], not _has_data(values)


def _is_bare_name(values: Sequence[Any], wanted: Sequence[str]) -> bool:
    cells = [str(value).strip() for value in filled(values)]
    return len(cells) == 1 and names_text(cells[0], wanted) and (" " not in cells[0] or cells[0] in wanted)


def _has_data(values: Sequence[Any]) -> bool:
    """Numbers, dates and whole sentences are data. A header may have a few, such as years."""
    cells = [str(value).strip() for value in filled(values)]
    numbers = sum(bool(_NUMBER_OR_DATE.fullmatch(cell)) for cell in cells)
    sentences = sum(cell.endswith((".", "!")) and len(cell.split()) > 3 for cell in cells)
    return (4 * (numbers + sentences) >= len(cells) > 0 and not any(map(names_text, cells))) or 2 * numbers >= len(
        cells
    ) > 0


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
    return Table.of(name, _rows(name, columns, chain(head[index + is_header :], grid), notice), columns)


def _rows(name: str, columns: list[str], grid: Iterator[Cells], notice: Notice) -> Iterator[Row]:
    width, short = len(columns), []
    for line, values in grid:
        if width > 1 and not any(value is not None and str(value).strip() for value in values):
            continue
        if len(values) > width and filled(values[width:]):
            raise AspectraError(
                f"{name}, line {line}: {len(values)} cells under {width} columns. "
                "Put quotes around any text that contains the separator."
            )
        if len(values) < width:
            short += [line] if width > 1 and len(short) <= 10 else []
            values = [*values, *[""] * (width - len(values))]
        yield Row(line, dict(zip(columns, values, strict=False)))
    if short:
        lines = ", ".join(map(str, short[:10])) + (" and more" if len(short) > 10 else "")
        notice(f"{name}: too few cells on line {lines}; the missing ones are read as blank.")
