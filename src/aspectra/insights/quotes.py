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
REACH = LONGEST_QUOTE + 100  # enough to see the whole of anything that must be masked
SPARE = 2  # times as many are fetched, since some say the same

# A quote that uses an opinion word which is common for its theme is more typical.
_BEST = f"""
    SELECT best.section, rank, hits.* EXCLUDE (section)
    FROM (
        SELECT section, unnest(chosen) AS hit, generate_subscripts(chosen, 1) AS rank
        FROM (
            SELECT section, max_by(hit, quality + coalesce(bonus, 0), {SPARE} * $most) AS chosen
            FROM section_hits h LEFT JOIN (
                SELECT subject, marks[1].words AS words, least(0.04 + 0.02 * log2(count(*)), 0.12) AS bonus
                FROM hits WHERE marks NOTNULL GROUP BY ALL
            ) usual ON usual.subject = h.subject AND usual.words = h.marks[1].words
            WHERE h.subject IN (SELECT unnest($subjects)) AND flags IN ({COMPLAINT}, {PRAISE}, {REQUEST})
            GROUP BY section, h.subject, flags
        )
    ) best JOIN hits USING (hit)
"""


class Hit(NamedTuple):
    """Offsets are into `body`, the part of a text around the hit."""

    body: str
    start: int
    stop: int
    opening: int  # of its sentence
    closing: int | None  # None where the model gave no sentences
    marks: list[tuple[int, int]]
    flags: int
    source: str
    row: int

    def quote(self) -> Quote:
        closing = len(self.body) if self.closing is None else self.closing
        first = max(self.opening, min(self.start - LONGEST_QUOTE // 4, closing - LONGEST_QUOTE))
        last = min(closing, first + LONGEST_QUOTE)
        sentiment = "negative" if self.flags & COMPLAINT else "positive" if self.flags & PRAISE else "neutral"
        opinions = [{"start": start, "end": stop} for start, stop in self.marks]
        marked = {"start": self.start, "end": min(self.stop, last), "sentiment": sentiment, "opinions": opinions}
        pieces = [
            *([["…"]] if first > self.opening else []),
            *(
                [Readable(words).text, *role]
                for words, *role in marked_pieces(masked(self.body), [marked], first, last)
            ),
            *([["…"]] if last < closing else []),
        ]
        return Quote("".join(piece[0] for piece in pieces), pieces, self.source, self.row, sentiment)


def best_quotes(tables: Tables, most: Mapping[int, int]) -> dict[tuple[int, int, int], tuple[Quote, ...]]:
    """For each section, subject and side, the best `most[subject]` first. A side is COMPLAINT, PRAISE or REQUEST."""
    best: dict[tuple[int, int, int], dict[str, Quote]] = defaultdict(dict)
    values = {"subjects": list(most), "most": max(most.values())}
    for key, hit in _located(tables, _BEST, "h.section, subject, h.flags", **values):
        if len(best[key]) < most[key[1]]:
            quote = hit.quote()
            best[key].setdefault(quote.text.lower(), quote)
    return {key: tuple(quotes.values()) for key, quotes in best.items()}


def every_quote(tables: Tables, subjects: Collection[int]) -> dict[tuple[int, int], list[Quote]]:
    """For each section and subject."""
    found = defaultdict(list)
    chosen = "SELECT *, -quality AS rank FROM section_hits WHERE subject IN $subjects::INT[]"
    for key, hit in _located(tables, chosen, "h.section, subject", subjects=list(subjects)):
        found[key].append(hit.quote())
    return found


def best_of_each_review(tables: Tables, subjects: Sequence[int]) -> Iterator[tuple[int, str, Hit]]:
    """(subject, the path of the source, hit), in the order of `subjects` and then of the input."""
    chosen = """
        SELECT *, (list_position($subjects::INT[], subject), text) AS rank FROM hits WHERE subject IN $subjects::INT[]
        QUALIFY row_number() OVER (PARTITION BY subject, respondent ORDER BY quality DESC) = 1
    """
    for (subject, path), hit in _located(tables, chosen, "subject, path", subjects=list(subjects)):
        yield subject, path, hit


def _located(tables: Tables, hits: str, key: str, **values: Any) -> Iterator[tuple[Any, Hit]]:
    """Each row of the query `hits` in its text, in the order of its `rank`, with its `key` columns."""
    tables.run(f"CREATE OR REPLACE TABLE chosen AS {hits}", **values)
    for block in tables.blocks(f"""
        SELECT ({key}), h.text, shift, h.start - shift, h.stop - shift,
            greatest(s.start, lead) - shift, if(s.stop NOTNULL, greatest(s.stop, h.stop) - shift, NULL),
            [(mark.start - shift, mark.stop - shift) FOR mark IN coalesce(marks, [])], h.flags, source, row
        FROM (SELECT *, greatest(0, start - {REACH}) AS shift FROM chosen) h JOIN texts USING (text)
        LEFT JOIN sentences s ON s.text = h.text AND h.start >= s.start AND h.start < s.stop
        ORDER BY rank
    """):
        bodies = tables.excerpts([(text, shift, shift + 2 * REACH) for _, text, shift, *_ in block])
        yield from ((row[0], Hit(body, *row[3:])) for row, body in zip(block, bodies, strict=True))
