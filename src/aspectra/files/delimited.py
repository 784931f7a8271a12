"""CSV, TSV and plain text, whatever the file is called."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

from aspectra.errors import AspectraError
from aspectra.files.columns import names_answers, names_text
from aspectra.files.header_rows import Cells, filled, find_header, over_numbers
from aspectra.files.table import SAMPLE_ROWS, Row, Table, grid_table
from aspectra.files.text_files import Notice

SEPARATORS = "\t;,|"
NO_SEPARATOR = "\x1f"
LARGEST_CELL = 16_000_000  # characters


def delimited_table(name: str, lines: Iterator[str], plain: bool, wanted: Sequence[str], notice: Notice) -> Table:
    """With `plain`, the file is one review on each line unless a header clearly says otherwise."""
    csv.field_size_limit(max(csv.field_size_limit(), LARGEST_CELL))
    head = list(islice(lines, SAMPLE_ROWS))
    everything = chain(head, lines)
    separator = _separator(name, head, plain, wanted)
    if separator is None and plain and not (head and names_text(head[0].strip().strip('"'), wanted)):
        rows = (Row(number, {"text": line.rstrip("\r\n")}) for number, line in enumerate(everything, 1))
        return replace(Table.of(name, rows, ["text"]), bare_lines=True)
    return grid_table(name, _records(name, everything, separator or NO_SEPARATOR), wanted, notice)


def _separator(name: str, head: list[str], plain: bool, wanted: Sequence[str]) -> str | None:
    """The separator under which the rows fit a header best; None for a single column, commas and all."""
    scores = {}
    for separator in (mark for mark in SEPARATORS if any(mark in line for line in head)):
        grid = list(_records(name, head, separator, lenient=True))
        index, is_header = find_header(grid, wanted)
        # Prose has a space after its commas, and so do a few tables.
        spaced = separator != "\t" and _is_spaced(grid[index].values)
        if spaced:
            separator += " "
            grid = list(_records(name, head, separator, lenient=True))
            index, is_header = find_header(grid, wanted)
        header = grid[index].values
        if len(header) < 2:
            continue
        widths = [len(cells.values) for cells in grid[index + is_header :] if filled(cells.values)]
        fit = widths.count(len(header)) / len(widths) if widths else 1.0
        named = is_header and any(names_text(cell, wanted) or names_answers(cell) for cell in header)
        if plain:
            convincing = fit >= 0.5 if named else is_header and fit >= 0.95 and len(widths) > 1 and not spaced
        else:
            typed = is_header and bool(over_numbers(grid[index:]))
            convincing = named or typed or (not spaced and fit >= (0.5 if is_header else 0.9))
        if convincing:
            scores[separator] = named, round(fit, 1), len(header)
    return max(scores, key=scores.__getitem__, default=None)


def _is_spaced(cells: Sequence[str]) -> bool:
    return len(cells) > 1 and all(cell.startswith(" ") for cell in cells[1:])


def _records(name: str, lines: Iterable[str], separator: str, lenient: bool = False) -> Iterator[Cells]:
    """CSV records. A quote that opens no quoted cell is text, so that it cannot swallow the rows after it.

    `separator` may have a space after it.
    """
    source = iter(lines)
    taken: list[str] = []
    again: deque[str] = deque()

    def feed() -> Iterator[str]:
        while (line := again.popleft() if again else next(source, None)) is not None:
            taken.append(line)
            yield line

    number, width = 1, 1 if separator == NO_SEPARATOR else 0
    while True:
        try:
            for values in csv.reader(feed(), delimiter=separator[0], skipinitialspace=len(separator) > 1, strict=True):
                yield Cells(number, values)
                number, width = number + len(taken), max(width, len(values))
                taken.clear()
            return
        except csv.Error as error:
            values = taken[0].rstrip("\r\n").split(separator[0])
            too_large = max(map(len, values)) > LARGEST_CELL
            if not lenient and (too_large or (width and len(values) != width)):
                cause = (
                    f"a cell is over {LARGEST_CELL:,} characters"
                    if too_large
                    else "a quote is not closed or not doubled"
                )
                raise AspectraError(f"{name}, line {number}: {cause}. Correct that row.") from error
            yield Cells(number, values)
            number += 1
            again.extendleft(reversed(taken[1:]))
            taken.clear()
