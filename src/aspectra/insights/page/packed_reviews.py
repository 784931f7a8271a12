"""The reviews that a page holds, each with the hits that put it in a list: all of them, or a sample that fits."""

import gzip
import io
import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from aspectra.files.records import json_bytes
from aspectra.insights.masking import masked
from aspectra.insights.page.section_view import in_thumbs
from aspectra.insights.tables import Row
from aspectra.text.markup import Readable

if TYPE_CHECKING:
    from aspectra.insights.summary import Summary

MOST_UNPACKED = 24_000_000  # bytes; more would be slow to open on a phone
BYTES_BESIDE_A_TEXT = 100
TURNS = 50
_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")

# Every list that a figure opens gets its first review into the sample before any gets its second.
_TURNS = f"""
    INSERT INTO page_turns
    SELECT unnest(chosen), generate_subscripts(chosen, 1) FROM (
        SELECT min_by(members.respondent, hash(members.respondent), {TURNS}) AS chosen
        FROM members JOIN reviews USING (review) GROUP BY section, subject, {{}}
    )
"""
_SAMPLE = f"""
    CREATE OR REPLACE TABLE page_sample AS
    SELECT respondent, sum(size) OVER (ORDER BY turn NULLS LAST, hash(respondent)) AS place
    FROM (
        SELECT respondent, sum(length + {BYTES_BESIDE_A_TEXT})::BIGINT AS size
        FROM counted JOIN records USING (text) GROUP BY respondent
    ) LEFT JOIN (
        SELECT respondent, min(turn) AS turn
        FROM (FROM page_turns UNION ALL SELECT respondent, 0 FROM members WHERE subject IN $watched::INT[]) GROUP BY ALL
    ) USING (respondent) QUALIFY place <= $most
"""
# The lists are sorted afterwards: lists being gathered cannot spill to disk.
_EVIDENCE = """
    CREATE OR REPLACE TABLE page_evidence AS
    SELECT text, flatten(list_transform(
        list_sort(list([start, subject, stop, flags, round(250 * quality)]::INT[])),
        lambda hit: [hit[2], hit[4], hit[5], hit[1], hit[3]]
    )) AS hits
    FROM hits SEMI JOIN page_sample USING (respondent) GROUP BY text
"""
_TEXTS = """
    SELECT respondent, source, heading, body, lead, coalesce(hits, []),
        text, section, row, day::TEXT, period, grp, round(rating, 2), language
    FROM page_sample JOIN texts USING (respondent) JOIN reviews USING (review, respondent)
    LEFT JOIN page_evidence USING (text)
    ORDER BY place, text
"""


def pack_reviews(summary: "Summary", room: int) -> bytes:
    """Gzipped JSON of about `room` bytes at most. script/reviews.js names its parts."""
    watched = [theme.id for theme in summary.overview.themes if theme.watched]
    origins: dict[tuple[str, str], int] = {}
    summary.tables.create("page_turns", "respondent INT, turn INT")
    for lists in ("flags", "flags, period", "flags, grp"):  # all at once would take three times the memory
        summary.tables.run(_TURNS.format(lists))
    summary.tables.run(_SAMPLE, watched=watched, most=MOST_UNPACKED)
    summary.tables.run(_EVIDENCE)
    packed, held = io.BytesIO(), 0
    with gzip.GzipFile(mode="wb", fileobj=packed, compresslevel=6, mtime=0) as stream:
        stream.write(b'{"writers":[')
        for _, rows in groupby(summary.tables.stream(_TEXTS), itemgetter(0)):
            if packed.tell() > room:
                break
            stream.write((b"," if held else b"") + json_bytes(list(_texts(rows, origins))))
            held += 1
        rest = {"origins": list(origins), "total": summary.reviews.analysed, "unit": summary.unit}
        rest["thumbs"] = in_thumbs(summary.overview)
        stream.write(b"]," + json_bytes(rest).removeprefix(b"{"))
    return packed.getvalue()


def _texts(rows: Iterator[Row], origins: dict[tuple[str, str], int]) -> Iterator[list[Any]]:
    for _, source, heading, body, lead, hits, *facts in rows:
        origin = origins.setdefault((source, heading), len(origins))
        yield [*facts, origin, *_as_shown(body, lead, hits)]


def _as_shown(body: str, lead: int, hits: list[int]) -> tuple[str, list[int]]:
    """The writer's own words, masked and without markup, and the hits with a browser's offsets into them."""
    readable = Readable(masked(body[lead:]))
    wide = [match.start() for match in _TWO_UNITS.finditer(readable.text)]
    if lead or wide or readable.text != readable.original:
        for at in range(3, len(hits), 5):
            span = readable.from_original(hits[at] - lead, hits[at + 1] - lead)
            hits[at : at + 2] = (offset + bisect_left(wide, offset) for offset in span)
    return readable.text, hits
