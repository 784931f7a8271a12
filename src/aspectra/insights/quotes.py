"""Quotes: the sentence around a hit, with the hit marked."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from aspectra.highlight import marked_pieces
from aspectra.insights.figures import Quote
from aspectra.insights.masking import masked
from aspectra.insights.tables import COMPLAINT, PRAISE, REQUEST, Tables
from aspectra.text.markup import Readable

LONGEST_QUOTE = 400  # characters
SPARE = 2  # times as many are fetched, since some say the same

# A quote that uses an opinion word which is common for its theme is more typical.
_BEST = f"""
    SELECT section, subject, flags, unnest(best)
    FROM (
        SELECT section, subject, flags,
            unnest(max_by(struct_pack(text, start, stop, marks, worth), worth, {SPARE} * $most)) AS best
        FROM (SELECT *, marks[1].words AS words FROM section_hits WHERE subject IN $subjects::INT[])
        LEFT JOIN (
            SELECT subject, marks[1].words AS words, least(0.04 + 0.02 * log2(count(*)), 0.12) AS bonus
            FROM hits GROUP BY ALL
        ) USING (subject, words),
        LATERAL (SELECT quality + coalesce(bonus, 0) AS worth)
        WHERE flags IN $flags
        GROUP BY section, subject, flags
    )
"""


class Hit(NamedTuple):
    body: str
    start: int
    stop: int
    opening: int  # of its sentence
    closing: int
    marks: list[dict[str, Any]]
    flags: int
    source: str
    row: int

    def quote(self) -> Quote:
        first = max(self.opening, min(self.start - LONGEST_QUOTE // 4, self.closing - LONGEST_QUOTE))
        last = min(self.closing, first + LONGEST_QUOTE)
        sentiment = "negative" if self.flags & COMPLAINT else "positive" if self.flags & PRAISE else "neutral"
        opinions = [{"start": mark["start"], "end": mark["stop"]} for mark in self.marks]
        marked = {"start": self.start, "end": min(self.stop, last), "sentiment": sentiment, "opinions": opinions}
        pieces = [
            *([["…"]] if first > self.opening else []),
            *(
                [Readable(words).text, *role]
                for words, *role in marked_pieces(masked(self.body), [marked], first, last)
            ),
            *([["…"]] if last < self.closing else []),
        ]
        return Quote("".join(piece[0] for piece in pieces), pieces, self.source, self.row, sentiment)


def best_quotes(tables: Tables, most: Mapping[int, int]) -> dict[tuple[int, int, int], tuple[Quote, ...]]:
    """For each section, subject and side, the best `most[subject]` first. A side is COMPLAINT, PRAISE or REQUEST."""
    best: dict[tuple[int, int, int], dict[str, Quote]] = defaultdict(dict)
    values = {"subjects": list(most), "most": max(most.values()), "flags": [COMPLAINT, PRAISE, REQUEST]}
    for key, hit in _located(tables, _BEST, "h.section, subject, h.flags", "worth DESC", **values):
        if len(best[key]) < most[key[1]]:
            quote = hit.quote()
            best[key].setdefault(quote.text.lower(), quote)
    return {key: tuple(quotes.values()) for key, quotes in best.items()}


def every_quote(tables: Tables, subjects: Collection[int]) -> dict[tuple[int, int], list[Quote]]:
    """For each section and subject."""
    found = defaultdict(list)
    chosen = "FROM section_hits WHERE subject IN $subjects::INT[]"
    for key, hit in _located(tables, chosen, "h.section, subject", "h.quality DESC", subjects=list(subjects)):
        found[key].append(hit.quote())
    return found


def best_of_each_review(tables: Tables, subjects: Sequence[int]) -> Iterator[tuple[int, str, Hit]]:
    """(subject, the path of the source, hit), in the order of `subjects` and then of the input."""
    chosen = """
        FROM hits WHERE subject IN $subjects::INT[]
        QUALIFY row_number() OVER (PARTITION BY subject, respondent ORDER BY quality DESC) = 1
    """
    order = "list_position($subjects::INT[], subject), h.text"
    for (subject, path), hit in _located(tables, chosen, "subject, path", order, subjects=list(subjects)):
        yield subject, path, hit


def _located(tables: Tables, hits: str, key: str, order: str, **values: Any) -> Iterator[tuple[Any, Hit]]:
    """Each row of the query `hits` in its text, with its `key` columns."""
    rows = tables.stream(
        f"""
        SELECT ({key}), body, h.start, h.stop, greatest(s.start, lead), greatest(coalesce(s.stop, len(body)), h.stop),
            coalesce(marks, []), h.flags, source, row
        FROM ({hits}) h JOIN texts USING (text)
        LEFT JOIN sentences s ON s.text = h.text AND h.start >= s.start AND h.start < s.stop
        ORDER BY {order}
        """,
        **values,
    )
    return ((row[0], Hit(*row[1:])) for row in rows)
