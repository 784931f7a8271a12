"""The header in a grid of cells: below any titles, and with the rows that survey tools put under it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from statistics import median_low
from typing import Any, NamedTuple

from aspectra.files.answers import is_placeholder
from aspectra.files.columns import (
    CODE,
    TEXT_WORDS,
    cell_text,
    distinct_names,
    is_only_prompt,
    is_prompt,
    name_words,
    names_answers,
    names_text,
    spelling_key,
)
from aspectra.files.dates import is_date
from aspectra.text.words import word_count

TITLE_ROWS = 30  # the header must be within this many rows of the top
_LONE_HEADER = re.compile(r"\w*[_\d]\w*", re.ASCII)  # q1, free_text
_NUMBER = re.compile(r"[-+]?\d[\d.,:/ T-]*")
_MACHINE_CELL = re.compile(r"""\{\s*["']\w*id["']\s*:.*\}""", re.IGNORECASE)  # {"ImportId":"QID1"}
_TEXT_BOX_ID = re.compile(r"QID\d+_TEXT\b")
_OPEN_ENDED, _ONE_CHOICE = "open-ended response", "response"
_USUAL_HEADERS = TEXT_WORDS | {
    "id",
    "name",
    "date",
    "timestamp",
    "rating",
    "title",
    "email",
    "branch",
    "user",
    "author",
}


class Cells(NamedTuple):
    line: int
    values: Sequence[Any]


@dataclass(frozen=True)
class Header:
    columns: list[str]
    rows: int = 1
    wording: dict[str, str] = field(default_factory=dict)
    open_ended: dict[str, bool] = field(default_factory=dict)  # for the columns whose kind the header states


def filled(values: Sequence[Any]) -> list[str]:
    return [text for value in values if (text := cell_text(value))]


def reach(values: Sequence[Any]) -> int:
    """How many columns a row uses, up to its last filled cell."""
    return next((index for index in range(len(values), 0, -1) if cell_text(values[index - 1])), 0)


def is_number_or_date(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell)) or (bool(re.search(r"\d\d", cell)) and is_date(cell))


def find_header(head: Sequence[Cells], wanted: Sequence[str]) -> tuple[int, bool]:
    """(index, is_header): the header's first row below any titles, or the first row of data if there is no header."""
    index, is_header = _likeliest_header(head, wanted)
    # The lower row of a header can be the fuller one, and the one with a telling name.
    if index and reach(head[index - 1].values) and read_header(head[index - 1 :]).rows > 1:
        above = filled(head[index - 1].values)
        if len(above) > 1 or CODE.fullmatch(above[0]):
            return index - 1, True
    return index, is_header


def _likeliest_header(head: Sequence[Cells], wanted: Sequence[str]) -> tuple[int, bool]:
    reaches = [reach(cells.values) for cells in head]
    top = [index for index, width in enumerate(reaches[:TITLE_ROWS]) if width]
    if not top:
        return 0, False
    usual = max(median_low(filter(None, reaches)), min(2, max(reaches)))
    named = [i for i in top if any(_names_reviews(cell, wanted) for cell in filled(head[i].values))]
    named = [index for index in named if not _is_data(head[index:], wanted)]
    if usual == 1:
        # With no column beside it, a first review looks like a header. Losing it is the worse mistake.
        first = filled(head[top[0]].values)[0]
        named = [i for i in named if i == top[0] or (i in top[:4] and names_text(filled(head[i].values)[0], wanted))]
        if named:
            return named[-1], True
        return top[0], bool(len(first) < 100 and _LONE_HEADER.fullmatch(first)) or is_only_prompt(first)
    if named:
        index = max(named, key=reaches.__getitem__)
        set_apart = index > 0 and not reaches[index - 1]
        if reaches[index] > 1 and (set_apart or all(width < reaches[index] for width in reaches[:index])):
            return index, True
    index = next((index for index in top if reaches[index] >= usual), top[0])
    if not _is_data(head[index:], wanted):
        return index, True
    return top[0], reaches[top[0]] > 1 and not _is_data(head[top[0] :], wanted)


def _names_reviews(cell: str, wanted: Sequence[str]) -> bool:
    return names_text(cell, wanted) or names_answers(cell)


def _is_data(rows: Sequence[Cells], wanted: Sequence[str]) -> bool:
    """Whether the first of the rows is like those under it, rather than their header."""
    cells = filled(rows[0].values)
    named = any(names_text(cell, wanted) for cell in cells)
    numbers = sum(map(is_number_or_date, cells))
    if numbers >= len(cells) * (0.5 if named else 0.25):  # a header may have a few, such as years
        return True
    if named or over_numbers(rows) or any(is_only_prompt(cell) or _is_usual_header(cell) for cell in cells):
        return False
    recurs = any(cell and cell in _below(rows, index) for index, cell in enumerate(_texts(rows[0])))
    return recurs or any(
        word_count(cell) > 3 or (word_count(cell) > 1 and cell.endswith((".", "!", "。", "！"))) for cell in cells
    )


def _is_usual_header(cell: str) -> bool:
    words = name_words(cell)
    return bool(CODE.fullmatch(cell)) or names_answers(cell) or (0 < len(words) <= 2 and words[-1] in _USUAL_HEADERS)


def _texts(row: Cells) -> list[str]:
    return [cell_text(value) for value in row.values]


def _below(rows: Sequence[Cells], index: int) -> list[str]:
    return filled([row.values[index] for row in rows[1:20] if index < len(row.values)])


def over_numbers(rows: Sequence[Cells]) -> list[str]:
    """The first row's words that stand over a column of numbers or dates."""
    return [
        cell
        for index, cell in enumerate(_texts(rows[0]))
        if not is_placeholder(cell) and not is_number_or_date(cell) and _mostly_numbers(_below(rows, index))
    ]


def _mostly_numbers(cells: list[str]) -> bool:
    return 2 * sum(map(is_number_or_date, cells)) > len(cells)


def read_header(rows: Sequence[Cells]) -> Header:
    """The header that starts at the first of the rows."""
    names = _texts(rows[0])
    below = [index for index, row in enumerate(rows[:6]) if index and reach(row.values)]
    if not below:
        return Header(distinct_names(names))
    second = (_texts(rows[below[0]]) + [""] * len(names))[: max(len(names), reach(rows[below[0]].values))]
    machine = next((index for index in below[:2] if _is_machine_row(rows[index])), None)
    if machine == below[0]:
        return Header(distinct_names(names), machine + 1)
    if machine or _words_the_codes(names, second, rows[below[0] :]):
        header = _worded_header(names, second, (machine or below[0]) + 1)
        ids = zip(header.columns, _texts(rows[machine]) if machine else (), strict=False)
        return replace(header, open_ended={column: True for column, cell in ids if _TEXT_BOX_ID.search(cell)})
    if _parts_the_questions(names, second, rows[below[0] :]):
        return _parted_header(names, second, below[0] + 1)
    return Header(distinct_names(names))


def _is_machine_row(row: Cells) -> bool:
    """Codes for importing the file again, or a rule of dashes."""
    cells = filled(row.values)
    if len(row.values) > 1 and not "".join(cells).strip("-="):
        return True
    return 2 * sum(bool(_MACHINE_CELL.fullmatch(cell)) for cell in cells) > len(cells)


def _words_the_codes(names: list[str], second: list[str], rows: Sequence[Cells]) -> bool:
    """A row of questions under a row of codes. It has no numbers, even where the columns do."""
    if any(map(is_number_or_date, second)) or not len(filled(second)) == len(filled(names)) == reach(names):
        return False
    under_codes = [cell for name, cell in zip(names, second, strict=False) if CODE.fullmatch(name)]
    if under_codes and 2 * sum(map(is_prompt, under_codes)) > len(under_codes):
        return True
    contrasting = over_numbers(rows)
    repeats = any(name and spelling_key(name) == spelling_key(cell) for name, cell in zip(names, second, strict=False))
    return bool(contrasting) and (repeats or any(map(is_prompt, contrasting)) or len(under_codes) == len(filled(names)))


def _worded_header(names: list[str], second: list[str], rows: int) -> Header:
    columns = distinct_names(names)
    questions = [" ".join(cell.split()) for cell in second]
    wording = {
        column: question if questions.count(question) == 1 else f"{question} ({column})"
        for column, question in zip(columns, questions, strict=False)
        if question and spelling_key(question) != spelling_key(column)
    }
    return Header(columns, rows, wording)


def _parts_the_questions(names: list[str], second: list[str], rows: Sequence[Cells]) -> bool:
    """A row that gives each question's kind, or the parts of one that spans columns. It has no respondent."""
    kinds = [cell.lower() for cell in second]
    if _OPEN_ENDED in kinds:  # unless a column holds each question's kind
        return not second[0] or second[kinds.index(_OPEN_ENDED)] not in _below(rows, kinds.index(_OPEN_ENDED))
    spanned = [cell for name, cell in zip(names, second, strict=False) if not name]
    worded = not all(map(is_number_or_date, spanned))
    return bool(names[0]) and not second[0] and (_ONE_CHOICE in kinds or (worded and all(spanned)))


def _parted_header(names: list[str], second: list[str], rows: int) -> Header:
    joined, question = [], ""
    for name, part in zip(names + [""] * len(second), second, strict=False):
        question = name or question
        if part.lower() in (_OPEN_ENDED, _ONE_CHOICE):
            joined.append(question)
        else:
            joined.append(f"{question} - {part}" if part else name)
    columns = distinct_names(joined)
    kinds = zip(columns, (part.lower() for part in second), strict=True)
    return Header(columns, rows, open_ended={c: k == _OPEN_ENDED for c, k in kinds if k in (_OPEN_ENDED, _ONE_CHOICE)})
