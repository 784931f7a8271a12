"""Rows of totals or averages, which people add to a table in a spreadsheet."""

import re
from collections.abc import Sequence
from typing import Any

from aspectra.files.columns import cell_text
from aspectra.files.header_rows import Cells, filled
from aspectra.text.words import word_count

_SUM = r"(?:grand |sub-?|overall )?totals?|sum|count|gesamt|summe|totaal|totale|razem|итого|toplam|合计|总计|合計|합계"
_MEAN = r"(?:overall )?(?:average|avg\.?|mean)|overall|summary|durchschnitt|moyenne|promedio|gemiddelde"
_OF = r"(?:rating|score|stars|reviews|responses|respondents|answers|comments|rows|records)"
_FIGURE = r"-?\d[\d.,]*(?: ?%| ?/ ?\d+)?"
_LABEL = re.compile(rf"(?:(?P<sum>{_SUM})|{_MEAN})(?: ?(?:/|and|&) ?(?:{_MEAN}))?(?: {_OF})?:?", re.IGNORECASE)
_AMOUNT = re.compile(rf"\(?(?:n ?= ?)?(?:{_FIGURE}|all)(?: {_OF})?\)?|-+", re.IGNORECASE)
_FRACTIONAL = re.compile(r"\d+[.,]\d*[1-9]\d*")


class Totals:
    """Tells them from the other rows of a table, some of which are in `sample`."""

    def __init__(self, sample: Sequence[Cells]) -> None:
        width = max([1, *(len(row.values) for row in sample)])
        others = [row.values for row in sample if not _label(row.values)]
        self._columns = [filled([row[index] for row in others if index < len(row)]) for index in range(width)]
        self._always_starts = len(others) > 3 and len(self._columns[0]) >= len(others) - 1

    def holds(self, values: Sequence[Any]) -> bool:
        if label := _label(values):
            index = next(index for index, value in enumerate(values) if cell_text(value))
            others = self._columns[index] if index < len(self._columns) else []
            if label[0] in others:  # a firm called Total, or a verdict of "Average"
                return False
            among_reviews = 2 * sum(word_count(cell) > 1 for cell in others) > len(others)
            return bool(label["sum"]) or not among_reviews or label[0].lower() != "average" or self._has_mean(values)
        unlabelled = self._always_starts and not cell_text(values[0])
        return unlabelled and all(map(_AMOUNT.fullmatch, filled(values))) and self._has_mean(values)

    def _has_mean(self, values: Sequence[Any]) -> bool:
        """A fraction in a column of whole numbers."""
        return any(
            _FRACTIONAL.fullmatch(cell_text(value)) and sum(bool(_FRACTIONAL.fullmatch(cell)) for cell in others) <= 1
            for value, others in zip(values, self._columns, strict=False)
        )


def _label(values: Sequence[Any]) -> re.Match[str] | None:
    """The word that starts a row, such as "Total", if the rest is only figures and more such words."""
    first = next((text for value in values if (text := cell_text(value))), "")
    label = _LABEL.match(first)
    if not label:
        return None
    rest = filled([first[label.end() :], *filled(values)[1:]])
    return label if rest and all(map(_is_figure, rest)) else None


def _is_figure(cell: str) -> bool:
    label = _LABEL.match(cell)
    rest = cell[label.end() :].strip() if label else cell
    return not rest or bool(_AMOUNT.fullmatch(rest))
