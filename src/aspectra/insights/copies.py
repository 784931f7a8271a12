"""Which rows are copies of others, and so count once."""

import numpy as np

from aspectra.insights.tables import Array, Tables
from aspectra.text.scripts import UNSPACED

LONG_REVIEW = 12  # words; two people can write the same shorter text by chance
LONG_UNSPACED = 30  # characters of Chinese or Japanese
SHORTEST_BLOCK = 5  # different texts
RARE = 5  # a block is recognised by a row that occurs at most this often
ODDS = 1000  # against a file with no copies having a block by chance


def find_copies(tables: Tables) -> None:
    """Makes `copies`. Which of several rows is kept does not depend on their order, unless they are the same."""
    tables.run(rf"""
        CREATE TABLE prints AS
        SELECT entry, identified, words, hash(words, fingerprint) AS everything, long, day
        FROM (
            SELECT entry,
                sum(hash(section, letters)) FILTER (status <> 'empty') AS words,
                bool_or(status = 'ok' AND long) AS long
            FROM (
                SELECT text, status,
                    replace(replace(replace(lower(body), ' ', ''), chr(10), ''), chr(13), '') AS letters,
                    if(
                        regexp_matches(body, '^\s*(?:\S+\s+){{{LONG_REVIEW - 1}}}\S'), true,
                        regexp_matches(body, '(?:[{UNSPACED}][^{UNSPACED}]*){{{LONG_UNSPACED}}}')
                    ) AS long
                FROM records
            ) JOIN entries USING (text) JOIN answers USING (text) GROUP BY entry
        ) JOIN (SELECT entry, identified, fingerprint FROM cells) USING (entry) JOIN facts USING (entry);

        CREATE TABLE copies AS
        SELECT entry FROM prints WHERE long
        QUALIFY row_number() OVER (PARTITION BY words ORDER BY day, everything, entry) > 1
        UNION ALL
        SELECT entry FROM prints WHERE identified
        QUALIFY row_number() OVER (PARTITION BY everything ORDER BY entry) > 1
    """)
    entries, rows, texts = tables.arrays("SELECT entry, everything, hash(words) FROM prints ORDER BY entry")
    tables.insert_arrays("copies", entries[_repeated_blocks(rows, texts)])
    tables.drop("prints")


def _repeated_blocks(rows: Array, texts: Array) -> Array:
    """True for each row in a run that repeats an earlier run, and is too unusual to do so by chance."""
    _, firsts, kinds, counts = np.unique(rows, return_index=True, return_inverse=True, return_counts=True)
    places = np.arange(len(rows))
    surprise = np.log(len(rows) / counts)
    needed = 2 * np.log(max(len(rows), 1)) + np.log(ODDS)
    repeated = np.zeros(len(rows), bool)
    for start in np.flatnonzero((counts[kinds] <= RARE) & (firsts[kinds] < places)).tolist():
        if repeated[start]:
            continue
        shift, stop = start - int(firsts[kinds[start]]), start + 1
        while start > shift and rows[start - 1] == rows[start - 1 - shift]:
            start -= 1
        while stop < len(rows) and rows[stop] == rows[stop - shift]:
            stop += 1
        varied = stop - start >= SHORTEST_BLOCK and len(np.unique(texts[start:stop])) >= SHORTEST_BLOCK
        if varied and surprise[np.unique(kinds[start:stop])].sum() > needed:
            repeated[start:stop] = True
    return repeated
