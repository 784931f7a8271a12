"""Which stretches of text stand behind each figure, and so which reviews it counts. This is decided here alone."""

from collections.abc import Mapping

from aspectra.insights.point_hits import Found
from aspectra.insights.tables import (
    ALL_TEXTS,
    ANY_COMPLAINT,
    COMPLAINT,
    COVERED,
    EVERYONE,
    NEUTRAL,
    PRAISE,
    REQUEST,
    REQUESTS,
    UNCOVERED,
    Tables,
)
from aspectra.insights.themes import Themes

POINT_FLAGS = {"problem": COMPLAINT, "strength": PRAISE, "request": REQUEST}

_HITS = f"""
    CREATE TABLE found (
        subject INT, text INT, start INT, stop INT, flags UTINYINT, quality FLOAT, spelling TEXT,
        marks STRUCT(start INT, stop INT, words TEXT)[]
    );

    INSERT INTO found
    SELECT subject, text, start, stop, flags, quality, spelling, opinions
    FROM mentions JOIN terms USING (spelling) SEMI JOIN subjects USING (subject);

    -- A topic borrows the opinion words of the terms in its sentence that agree with it
    INSERT INTO found
    SELECT subject, t.text, t.start, t.stop, t.flags, t.quality, name, opinions
    FROM (
        SELECT subject, name, text, start, topic_hits.stop, confidence * quotable(topic_hits.stop - start) AS quality,
            flags_of(sentiment, sentences.flags & {REQUEST} > 0) AS flags
        FROM topic_hits JOIN topic_themes USING (name) LEFT JOIN sentences USING (text, start)
    ) t LEFT JOIN (
        SELECT text, sentence AS start, flags, flatten(list(opinions ORDER BY mentions.start)) AS opinions
        FROM mentions WHERE text IN (SELECT text FROM topic_hits) GROUP BY ALL
    ) USING (text, start, flags);

    INSERT INTO found (subject, text, start, stop, flags, quality)
    SELECT subject, text, start, stop, focus,
        closeness * (0.7 + 0.3 * confidence) * (0.8 + 0.2 * quotable(stop - start))
    FROM point_hits JOIN clauses USING (clause) JOIN subjects USING (subject)
    UNION ALL
    SELECT {ANY_COMPLAINT}, text, start, stop, {COMPLAINT}, quality FROM sentences WHERE flags & {COMPLAINT}
    UNION ALL
    SELECT {ANY_COMPLAINT}, text, m.start, m.stop, {COMPLAINT}, m.quality FROM mentions m
    ANTI JOIN (SELECT text, start AS sentence FROM sentences WHERE flags & {COMPLAINT}) USING (text, sentence)
    WHERE flags & {COMPLAINT}
    UNION ALL
    SELECT {REQUESTS}, text, start, stop, {REQUEST}, quality FROM sentences WHERE flags & {REQUEST}
    UNION ALL
    SELECT {UNCOVERED}, text, start, stop, {COMPLAINT}, quality FROM sentences
    ANTI JOIN (
        SELECT text, sentence AS start FROM mentions JOIN terms USING (spelling)
        WHERE flags & {COMPLAINT} AND (subject ISNULL OR subject IN (SELECT subject FROM subjects))
        UNION ALL
        SELECT text, start FROM topic_hits WHERE sentiment = 'negative'
    ) USING (text, start)
    WHERE flags = {COMPLAINT};

    CREATE VIEW hits AS
    SELECT subject, text, greatest(start, lead) AS start, stop, flags, spelling, marks, section, review, respondent,
        found.rowid AS hit, quality + hash(luck, start) % 1000000 / 1e9 AS quality
    FROM found JOIN counted USING (text) WHERE stop > lead;

    -- A hit of a survey's answer is in its question's section and in that for all questions
    CREATE VIEW section_hits AS
    FROM hits UNION ALL SELECT * REPLACE ({ALL_TEXTS} AS section) FROM hits WHERE section <> {ALL_TEXTS};
"""

_MEMBERS = f"""
    INSERT INTO found (subject, text, start, stop, flags, quality)
    SELECT {COVERED}, text, start, stop, flags, quality FROM found
    WHERE subject IN (SELECT subject FROM subjects WHERE problem)
        AND text IN (SELECT text FROM found WHERE subject = {ANY_COMPLAINT});

    CREATE TABLE members AS
    SELECT section, subject, review, respondent, bit_or(flags) AS flags FROM section_hits GROUP BY ALL
    UNION ALL
    SELECT DISTINCT unnest(list_distinct([section, {ALL_TEXTS}])), {EVERYONE}, review, respondent, {NEUTRAL}::UTINYINT
    FROM counted;

    -- The reviews that make a point or complain of a theme
    CREATE VIEW raised AS
    SELECT section, subject, reviews.*
    FROM members JOIN subjects USING (subject) JOIN reviews USING (review) WHERE flags & focus;
"""


def gather_evidence(tables: Tables, themes: Themes, points: Mapping[int, Found]) -> None:
    """Makes `subjects`, `hits` and `members`. A subject's `focus` is the flag that its trend and groups count."""
    subjects = [(theme, COMPLAINT, False) for theme in (ANY_COMPLAINT, *themes.by_id)] + [(EVERYONE, NEUTRAL, False)]
    for subject, point in points.items():
        if point.query.kind and not point.hidden:
            subjects.append((subject, POINT_FLAGS[point.query.kind], point.query.kind == "problem"))
    tables.create("subjects", "subject INT, focus UTINYINT, problem BOOL", subjects)
    tables.run(_HITS)
    tables.run(_MEMBERS)
    tables.drop("mentions", "clauses", "point_hits", "topic_hits", "topic_themes")
