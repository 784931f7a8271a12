"""What a table's columns are called, and which one holds the reviews."""

import re
from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum
from statistics import fmean
from typing import Any

from aspectra.errors import AspectraError

_TEXT = {"review", "text", "comment", "feedback", "body", "content", "verbatim", "sentence", "tweet", "opinion"}
_WEAKER_TEXT = {"message", "response", "answer", "remark", "note", "description", "reason"}
_QUALIFIERS = {"customer", "guest", "user", "patient", "product", "verified", "full", "free", "open", "raw", "your"}
_TITLES = {"title", "headline", "summary", "subject", "header", "heading"}
_ABOUT_TEXT = {"id", "date", "time", "name", "url", "link", "count", "rating", "score", "type", "language", "status"}
_ABOUT_TEXT |= {"author", "source", "number", "no", "length", "category", "email", "address"}
_REPLIES = {"reply", "owner", "developer", "manager", "management", "seller"}
_PHRASE_WORDS = 3
_NUMBER = re.compile(r"[\d\s.,:/+-]*\d[\d\s.,:/%+-]*")


def name_words(name: str) -> list[str]:
    """reviewText, REVIEW_TEXT and "Reviews text" all give ["review", "text"]."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?i:(?<=review)(?=text|body))", " ", name)
    return [
        word if word.endswith(("ss", "us")) else word.removesuffix("s")
        for word in re.findall(r"[^\W\d_]+", spaced.lower())
    ]


def names_text(name: str, wanted: Iterable[str] = ()) -> bool:
    """Whether a cell reads like the header of a column of reviews."""
    if any(name.strip().casefold() == other.strip().casefold() for other in wanted):
        return True
    words = set(name_words(name)) if len(name) < 40 and not name.rstrip().endswith((".", "!")) else set()
    return bool(words & (_TEXT | _WEAKER_TEXT)) and words <= _TEXT | _WEAKER_TEXT | _QUALIFIERS


def distinct_names(cells: Iterable[Any], taken: Iterable[str] = ()) -> list[str]:
    """A name for every column: blank headers are numbered, and repeated ones get a suffix."""
    given = [("" if cell is None else str(cell)).strip() for cell in cells]
    used, names, written = set(taken), [], set(given)
    for number, cell in enumerate(given, 1):
        name = base = cell or f"column_{number}"
        copy = 1
        while name in used or (name != cell and name in written):
            copy += 1
            name = f"{base}_{copy}"
        used.add(name)
        names.append(name)
    return names


def find_column(name: str, columns: Sequence[str], where: str) -> str:
    """The column that the user means by `name`, in any letter case."""
    if name in columns:
        return name
    matches = [column for column in columns if column.strip().casefold() == name.strip().casefold()]
    if len(matches) != 1:
        raise AspectraError(f"There is no column {name!r} in {where}: choose from {listed(columns)}.")
    return matches[0]


def listed(names: Sequence[str]) -> str:
    shown = ", ".join(repr(name[:80]) for name in names[:30]) + (", ..." if len(names) > 30 else "")
    return shown or "(none)"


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
    if words & (_TITLES | _REPLIES):
        return _Likely.TITLE if worded else _Likely.NO
    if words & _TEXT:  # if it is blank so far, or holds single words, it is no surer than prose beside it
        return _Likely.NAMED if length >= 1.5 else _Likely.PROSE
    if words & _WEAKER_TEXT:
        return _Likely.LOOSELY_NAMED_PROSE if prose else _Likely.PHRASES
    return _Likely.NO if not prose else _Likely.PROSE if length >= 2 * _PHRASE_WORDS else _Likely.PHRASES


def title_columns(columns: Sequence[str]) -> list[str]:
    return [column for column in columns if (words := name_words(column)) and words[-1] in _TITLES]
