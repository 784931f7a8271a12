"""A table of rows, whatever file it came from."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import Any, NamedTuple

from aspectra.errors import AspectraError
from aspectra.files.columns import Wording, distinct_names, find_column
from aspectra.files.header_rows import Cells, Header, filled, find_header, reach, read_header
from aspectra.files.text_files import Notice
from aspectra.files.totals import Totals

SAMPLE_ROWS = 500


class Row(NamedTuple):
    line: int  # where it starts in the file, for messages
    cells: dict[str, Any]


@dataclass
class Table:
    name: str  # for messages
    columns: list[str]
    sample: list[dict[str, Any]]
    rows: Iterator[Row]
    wording: Wording = field(default_factory=dict)
    open_ended: dict[str, bool] = field(default_factory=dict)
    hidden: bool = False
    bare_lines: bool = False  # a text file with no header

    @classmethod
    def of(cls, name: str, rows: Iterator[Row], columns: Iterable[str] = ()) -> "Table":
        head = list(islice(rows, SAMPLE_ROWS))
        sample = [row.cells for row in head]
        return cls(name, list(dict.fromkeys(chain(columns, *sample))), sample, chain(head, rows))

    def column(self, name: str) -> str:
        return find_column(name, self.columns, self.name, self.wording)

    def label(self, column: str) -> str:
        return self.wording.get(column, column)


def grid_table(name: str, grid: Iterator[Cells], wanted: Sequence[str], notice: Notice) -> Table:
    head = list(islice(grid, SAMPLE_ROWS))
    if not head:
        return Table.of(name, iter(()))
    index, is_header = find_header(head, wanted)
    header = read_header(head[index:]) if is_header else Header(distinct_names([""] * len(head[index].values)), 0)
    header_rows, data = head[index : index + header.rows], head[index + header.rows :]
    if titles := sum(bool(filled(cells.values)) for cells in head[:index]):
        notice(f"{name}: the table starts on line {head[index].line}; {titles} line(s) above it are taken as a title.")
    if not is_header:
        notice(f"{name} seems to have no header, so its first line is read as data.")
    elif header.rows > 1:
        notice(f"{name}: the header takes {header.rows} rows.")
    named = min(len(header.columns), max((reach(row.values) for row in header_rows), default=len(header.columns)))
    rows: Iterator[Cells] = chain(data, grid)
    if named > 1:
        rows = _without_others(name, rows, header_rows, Totals(data), notice)
    table = Table.of(name, _fitted(name, header.columns, named, rows, notice), header.columns[:named])
    return replace(table, wording=header.wording, open_ended=header.open_ended)


def _without_others(
    name: str, rows: Iterator[Cells], header_rows: Sequence[Cells], totals: Totals, notice: Notice
) -> Iterator[Cells]:
    """Leaves out blank rows, totals, and the header where exports were pasted together."""
    headers = [row.values for row in header_rows]
    repeats, sums = _Lines(), _Lines()
    for row in rows:
        if not any(value is not None and str(value).strip() for value in row.values):
            continue
        if row.values in headers:
            repeats.add(row.line)
        elif totals.holds(row.values):
            sums.add(row.line)
        else:
            yield row
    if repeats:
        notice(f"{name}: the header comes again on line {repeats}, and is left out.")
    if sums:
        notice(f"{name}: a row of totals on line {sums} is left out.")


def _fitted(name: str, columns: list[str], named: int, rows: Iterator[Cells], notice: Notice) -> Iterator[Row]:
    """Columns after the first `named` have no header, and count only where they hold something."""
    short, unheaded = _Lines(), _Lines()
    for line, values in rows:
        if len(values) > named:
            values = values[: max(named, reach(values))]
        if len(values) > named:
            if len(values) > len(columns) or _is_cut_sentence(values):
                raise AspectraError(
                    f"{name}, line {line}: {len(values)} cells under {named} columns. "
                    "Put quotes around any text that contains the separator."
                )
            unheaded.add(line)
        if len(values) < named:
            if named > 1:
                short.add(line)
            values = [*values, *[""] * (named - len(values))]
        yield Row(line, dict(zip(columns, values, strict=False)))
    if short:
        notice(f"{name}: too few cells on line {short}; the missing ones are read as blank.")
    if unheaded:
        notice(f"{name}: a cell has no header on line {unheaded}; if it is the rest of a text, put that in quotes.")


def _is_cut_sentence(values: Sequence[Any]) -> bool:
    """Prose has a space after its commas."""
    return any(isinstance(value, str) and value.startswith(" ") and value.strip()[:1].islower() for value in values[1:])


class _Lines(list[int]):
    """The first few line numbers, for a message."""

    def add(self, line: int) -> None:
        if len(self) <= 10:
            self.append(line)

    def __str__(self) -> str:
        return ", ".join(map(str, self[:10])) + (" and more" if len(self) > 10 else "")
