"""Topics that were not asked when the texts were analysed, answered from their clauses."""

from itertools import groupby

import numpy as np

from aspectra.insights.loading import Results, vector_blocks
from aspectra.insights.options import ReportOptions
from aspectra.insights.tables import Tables
from aspectra.query import Query
from aspectra.text.lemmas import lemmas
from aspectra.text.markup import Readable, without_surrogates
from aspectra.topic_hits import MatchedClause, best_hits
from aspectra.topics import TopicQuery

TEXTS_AT_ONCE = 10_000


def answer_topics(tables: Tables, results: Results, options: ReportOptions) -> list[str]:
    """Completes `topic_hits`, and returns the name of every topic."""
    asked = tables.column("SELECT asked FROM origins JOIN records USING (origin) GROUP BY asked ORDER BY min(text)")
    hints = dict(tables.rows("SELECT unnest(map_keys(hints)), unnest(map_values(hints)) FROM origins ORDER BY ALL"))
    topics = {name.casefold(): TopicQuery(name, tuple(hints.get(name, ()))) for names in asked for name in names}
    redefined = []
    for topic in (*(topic for topic in options.topics if topic.kind is None), *map(TopicQuery, options.watch)):
        topic = TopicQuery(without_surrogates(topic.name), topic.hints)
        known = topics.setdefault(topic.name.casefold(), topic)
        if topic.hints and topic.hints != known.hints:
            topics[topic.name.casefold()] = TopicQuery(known.name, topic.hints)
            redefined.append(known.name)
    tables.run("DELETE FROM topic_hits WHERE name IN $names::TEXT[]", names=redefined)
    # A topic that only some files were asked is asked of the others too, or it would seem to begin with one of them.
    if later := [t for t in topics.values() if t.name in redefined or any(t.name not in names for names in asked)]:
        _match(tables, results, later, redefined)
    return [topic.name for topic in topics.values()]


def _match(tables: Tables, results: Results, topics: list[TopicQuery], redefined: list[str]) -> None:
    query = results.analyzer.query(None, topics)
    tables.create("matches", "clause INT, topic INT, strength DOUBLE")
    _find_worded(tables, query)
    languages = np.array(tables.column("SELECT language FROM records ORDER BY text"), object)
    (owners,) = tables.arrays("SELECT text FROM clauses ORDER BY clause")
    for clauses, vectors in vector_blocks(results, len(owners)):
        texts = _clause_texts(tables, clauses)
        matches = results.analyzer.meanings.matches(query.phrases, vectors, texts, languages[owners[clauses]].tolist())
        tables.insert("matches", ((clauses.start + m.clause, m.topic, m.strength) for m in matches))
    # Where a file was asked already, its own hits stand.
    matched = tables.stream(
        """
        SELECT c.text, coalesce(s.start, c.start), coalesce(s.stop, c.stop), topic, strength, language,
            (c.sentiment, c.confidence), coalesce(terms, [])
        FROM matches JOIN clauses c USING (clause)
        LEFT JOIN sentences s ON s.text = c.text AND c.start >= s.start AND c.start < s.stop
        LEFT JOIN (
            SELECT clause, list((spelling, m.sentiment, m.confidence) ORDER BY m.start, m.stop) AS terms
            FROM clauses c SEMI JOIN matches USING (clause)
            JOIN mentions m ON m.text = c.text AND m.start >= c.start AND m.start < c.stop GROUP BY clause
        ) USING (clause)
        JOIN records r ON r.text = c.text JOIN origins USING (origin)
        WHERE $names[topic + 1] NOT IN asked OR $names[topic + 1] IN $redefined::TEXT[] ORDER BY clause
        """,
        names=list(query.topics),
        redefined=redefined,
    )
    for _, clauses_of_texts in groupby(map(MatchedClause._make, matched), lambda clause: clause.text // TEXTS_AT_ONCE):
        hits = best_hits(clauses_of_texts, query, results.analyzer.meanings)
        tables.insert("topic_hits", ((text, h.start, h.end, h.sentiment, h.confidence, h.name) for text, h in hits))
    tables.drop("matches", "words", "worded")


def _find_worded(tables: Tables, query: Query) -> None:
    """Makes `worded`: the texts with a word of some topic. Elsewhere a clause can match by its meaning alone."""
    tables.create("words", "word TEXT")
    for language in tables.column("SELECT DISTINCT language FROM records WHERE status = 'ok'"):
        wanted = {lemma for phrases in query.phrases for phrase in phrases for lemma in lemmas(phrase, language)}
        words = tables.stream(
            "SELECT DISTINCT unnest(string_split(body, ' ')) FROM records WHERE language IS NOT DISTINCT FROM $code",
            code=language,
        )
        tables.insert("words", ((word,) for (word,) in words if wanted & lemmas(Readable(f" {word}").text, language)))
    tables.run("""
        CREATE TABLE worded AS
        SELECT DISTINCT text FROM (SELECT text, unnest(string_split(body, ' ')) AS word FROM records)
        SEMI JOIN words USING (word)
    """)


def _clause_texts(tables: Tables, clauses: slice) -> list[str]:
    """The words of a run of clauses as the model read them, where they can matter."""
    found = tables.rows(
        """
        SELECT clause - $start, text, start, stop FROM clauses SEMI JOIN worded USING (text)
        WHERE clause >= $start AND clause < $stop
        """,
        start=clauses.start,
        stop=clauses.stop,
    )
    texts = [""] * (clauses.stop - clauses.start)
    for (place, *_), words in zip(found, tables.excerpts([row[1:] for row in found]), strict=True):
        texts[place] = Readable(words).text
    return texts
