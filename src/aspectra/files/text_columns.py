"""Which columns hold the reviews."""

import re
from collections.abc import Mapping, Sequence
from enum import IntEnum
from statistics import fmean
from typing import Any

from aspectra.files.columns import TEXT_WORDS, TITLE_WORDS, WEAKER_TEXT_WORDS, name_words

_ABOUT_TEXT = {"id", "date", "time", "name", "url", "link", "count", "rating", "score", "type", "language", "status"}
_ABOUT_TEXT |= {"author", "source", "number", "no", "length", "category", "email", "address"}
_REPLIES = {"reply", "owner", "developer", "manager", "management", "seller"}
_PHRASE_WORDS = 3
_NUMBER = re.compile(r"[\d\s.,:/+-]*\d[\d\s.,:/%+-]*")


def text_candidates(columns: Sequence[str], rows: Sequence[Mapping[str, Any]]) -> list[str]:
    """The columns that are likeliest to hold the reviews. More than one means that it is ambiguous."""
    if len(columns) == 1 and not any(isinstance(row.get(columns[0]), dict | list) for row in rows):
        return list(columns)
    likelihood = {column: _likelihood(column, [row.get(column) for row in rows]) for column in columns}
    best = max(likelihood.values(), default=_Likely.NO)
    return [column for column in columns if likelihood[column] == best > _Likely.NO]


class _Likely(IntEnum):
    NO = 0
    TITLE = 1
    PHRASES = 2
    PROSE = 3
    LOOSELY_NAMED_PROSE = 4
    NAMED = 5


def _likelihood(column: str, cells: list[Any]) -> _Likely:
    filled = [cell for cell in cells if cell is not None and str(cell).strip()]
    worded = [cell for cell in filled if isinstance(cell, str) and not _NUMBER.fullmatch(cell)]
    length = fmean(len(cell.split()) for cell in worded) if worded else 0
    prose = length >= _PHRASE_WORDS and 10 * len(set(worded)) > len(worded)
    words = set(name_words(column))
    if 2 * len(worded) < len(filled):
        return _Likely.NO
    if len(words) > 3 or column.endswith("?"):  # a survey's question, whose words say nothing about the column
        return _Likely.NAMED if prose else _Likely.PHRASES if length >= 1.5 else _Likely.NO
    if words & _ABOUT_TEXT:
        return _Likely.NO
    if words & (TITLE_WORDS | _REPLIES):
        return _Likely.TITLE if worded else _Likely.NO
    if words & TEXT_WORDS:  # if it is blank so far, or holds single words, it is no surer than prose beside it
        return _Likely.NAMED if length >= 1.5 else _Likely.PROSE
    if words & WEAKER_TEXT_WORDS:
        return _Likely.LOOSELY_NAMED_PROSE if prose else _Likely.PHRASES
    return _Likely.NO if not prose else _Likely.PROSE if length >= 2 * _PHRASE_WORDS else _Likely.PHRASES


def title_columns(columns: Sequence[str]) -> list[str]:
    return [column for column in columns if (words := name_words(column)) and words[-1] in TITLE_WORDS]
