"""A report's table of points, as its reader has corrected it: each quote is an example of its point."""

from collections import defaultdict
from typing import NamedTuple

from aspectra.files.columns import spelling_key
from aspectra.files.spreadsheets import unguarded
from aspectra.files.table import Table
from aspectra.labelled.checking import LabelError, Problems, cell_text
from aspectra.labelled.example import Example, TopicLabel
from aspectra.labelled.semeval import agreed_sentiments
from aspectra.topics import LONGEST_PHRASE

_SENTIMENTS = {"problem": "negative", "request": "negative", "strength": "positive"}


class _Row(NamedTuple):
    kind: str
    point: str  # blank where the reader has struck it out
    quote: str
    review: tuple[str, str] | None


def is_points_table(table: Table) -> bool:
    return {"kind", "point", "quote"} <= set(map(spelling_key, table.columns))


def points_examples(table: Table, guarded: bool, problems: Problems) -> list[Example]:
    """The other points of a quote's kind are absent from it."""
    of_kind, of_review, of_quote = defaultdict(set), defaultdict(set), defaultdict(list)
    for row in _rows(table, guarded, problems):
        of_quote[row.quote].append(row)
        if row.point:
            of_kind[row.kind].add(row.point)
            of_review[row.review].add(row.point)
    examples = []
    for quote, rows in of_quote.items():
        made = agreed_sentiments((row.point, _SENTIMENTS[row.kind]) for row in rows if row.point)
        # A review is quoted once for each point, so this sentence may also make a point that another is quoted for.
        unknown = {point for row in rows if row.review for point in of_review[row.review]} - made.keys()
        if checked := {point for row in rows for point in of_kind[row.kind]} - unknown:
            topics = tuple(TopicLabel(*point) for point in made.items())
            examples.append(Example(quote, topics=topics, topics_checked=tuple(sorted(checked))))
    return examples


def _rows(table: Table, guarded: bool, problems: Problems) -> list[_Row]:
    rows, spellings = [], dict[str, str]()
    for line, found in table.rows:
        cells = defaultdict(str, {spelling_key(name): cell_text(value) for name, value in found.items()})
        point, quote = (unguarded(cells[name]) if guarded else cells[name] for name in ("point", "quote"))
        kind, point, quote = cells["kind"].lower().removesuffix("s"), " ".join(point.split()), quote.strip("… ")
        with problems.at(f"line {line}"):
            if not (point or quote):
                continue
            if not quote:
                raise LabelError("the quote is blank; make the report without --no-quotes.")
            if kind not in _SENTIMENTS:
                raise LabelError(f"unknown kind {cells['kind']!r:.40}; use problem, strength or request.")
            if len(point) > LONGEST_PHRASE:
                raise LabelError(f"a point's name has at most {LONGEST_PHRASE} characters.")
            review = (cells["source"], cells["row"]) if cells["row"] else None
            rows.append(_Row(kind, spellings.setdefault(point.casefold(), point), quote, review))
    return rows
