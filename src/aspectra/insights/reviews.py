"""The reviews and texts that count.

A review is a row of the input. With an id column it is what one respondent wrote on one occasion: their rows that
agree in day, rating and group. Figures then count respondents.
"""

from collections.abc import Sequence

from aspectra.files.answers import is_placeholder
from aspectra.insights.copies import find_copies
from aspectra.insights.figures import SKIP_REASONS, Tally
from aspectra.insights.options import ReportOptions
from aspectra.insights.sources import Source
from aspectra.insights.tables import ALL_TEXTS, Tables

LONGEST_PLACEHOLDER = 120  # bytes
LONGEST_LABEL = 200


def choose_reviews(tables: Tables, sources: Sequence[Source], options: ReportOptions) -> None:
    """Makes `statuses` for all texts, and `texts` and `occasions` for those that count."""
    _mark_placeholders(tables)
    find_copies(tables)
    _find_labels(tables, sources)
    tables.create("names", "file INT, source TEXT, path TEXT", [(s.number, s.name, s.path) for s in sources])
    identified = "id" in options.named_columns
    occasion = "min(entry) OVER (PARTITION BY respondent, day, rating, recommend, group_key)" if identified else "entry"
    tables.run(f"""
        CREATE MACRO people(respondent) AS {"count(DISTINCT respondent)" if identified else "count(respondent)"};

        CREATE TABLE statuses AS
        SELECT text, entry, file, review, respondent, section,
            if(records.status = 'ok', spoken.language, records.language) AS language,
            if(records.status = 'ok' AND entry IN (FROM copies), 'duplicate', status)::outcome AS status
        FROM records JOIN entries USING (text) JOIN answers USING (text)
        JOIN (SELECT entry, respondent, {occasion} AS review FROM facts) USING (entry)
        LEFT JOIN spoken USING (entry);

        -- `luck` settles ties and draws samples, in the same way for any order of the rows
        CREATE TABLE counted AS
        SELECT text, review, respondent, section, file, coalesce(lead, 0) AS lead,
            hash(words, section, row_number() OVER (PARTITION BY words, section ORDER BY text)) AS luck
        FROM statuses JOIN (SELECT text, hash(body) AS words FROM records) USING (text) LEFT JOIN leads USING (text)
        WHERE status = 'ok';

        CREATE VIEW texts AS
        SELECT counted.*, source, path, row, heading, body
        FROM counted JOIN records USING (text) JOIN names USING (file) JOIN headings USING (origin);

        CREATE TABLE occasions AS
        SELECT review, respondent, day, rating, group_key, language
        FROM (SELECT review, max(language) AS language FROM statuses WHERE status = 'ok' GROUP BY review)
        JOIN facts ON entry = review;

        CREATE TABLE recommendations AS
        SELECT DISTINCT respondent, day, group_key, recommend FROM facts ANTI JOIN copies USING (entry)
        WHERE recommend NOTNULL;

        ALTER TABLE records DROP COLUMN fields
    """)
    tables.drop("entries", "answers", "cells", "facts", "copies", "leads", "spoken")


def _mark_placeholders(tables: Tables) -> None:
    short = tables.stream(f"SELECT text, body FROM records WHERE status <> 'empty' AND length < {LONGEST_PLACEHOLDER}")
    tables.create("placeholders", "text INT", ((text,) for text, body in short if is_placeholder(body)))
    tables.run("UPDATE records SET status = 'placeholder' WHERE text IN (FROM placeholders); DROP TABLE placeholders")


def _find_labels(tables: Tables, sources: Sequence[Source]) -> None:
    """Where the writer's own words start, after a label that the site put before them."""
    openings = tables.stream(
        f"SELECT text, file, body[:{LONGEST_LABEL}] FROM records JOIN files USING (origin) WHERE file IN $files::INT[]",
        files=[source.number for source in sources if source.roles.boilerplate],
    )
    leads = ((text, sources[file].roles.text_start(opening)) for text, file, opening in openings)
    tables.create("leads", "text INT, lead INT", leads)


def tally(tables: Tables, section: int) -> Tally:
    """A review counts under the most telling status of its texts: a blank title does not make it empty."""
    found = tables.rows(
        f"""
        SELECT best.status, best.language AS code, count(*) AS reviews
        FROM (
            SELECT min({{'status': status, 'language': language}}) AS best
            FROM statuses WHERE $section IN (section, {ALL_TEXTS}) GROUP BY respondent
        )
        GROUP BY ALL ORDER BY reviews DESC, code
        """,
        section=section,
    )
    counts = {status: sum(n for other, _, n in found if other == status) for status in ("ok", *SKIP_REASONS)}
    total, analysed = sum(counts.values()), counts.pop("ok")
    skipped, read = ({code: n for of, code, n in found if code and of == s} for s in ("unsupported_language", "ok"))
    return Tally(total, analysed, counts, skipped, read)
