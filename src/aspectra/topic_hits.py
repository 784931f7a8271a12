"""From the clauses that match a topic to its hits: one for each sentence, with a sentiment."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from aspectra.query import Query
from aspectra.results import Analysis, Sentiment, Topic
from aspectra.runtime.meanings import Meanings
from aspectra.text.markup import Readable

Feeling = tuple[Sentiment, float]  # with its confidence


class MatchedClause(NamedTuple):
    text: int  # any number that tells the texts apart
    start: int  # of its sentence
    end: int
    topic: int
    strength: float
    language: str | None
    feeling: Feeling
    terms: Sequence[tuple[str, Sentiment, float]]  # those within the clause


def best_hits(clauses: Iterable[MatchedClause], query: Query, meanings: Meanings) -> list[tuple[int, Topic]]:
    """(text, hit) in order. The clause that matches best speaks for its sentence; of equals, the last."""
    best = {(c.text, c.start, c.topic): c for c in sorted(clauses, key=lambda clause: clause.strength)}
    chosen = [best[key] for key in sorted(best)]
    own = _of_terms(chosen, query, meanings)
    return [
        (clause.text, Topic(query.topics[clause.topic], *own.get(index, clause.feeling), clause.start, clause.end))
        for index, clause in enumerate(chosen)
    ]


def _of_terms(clauses: Sequence[MatchedClause], query: Query, meanings: Meanings) -> dict[int, Feeling]:
    """In "a rude waiter brought the soup", the food is not bad: a term that is about the topic outranks its clause."""
    terms = [
        (index, term.lower(), clause.language, (sentiment, confidence))
        for index, clause in enumerate(clauses)
        if any(sentiment != clause.feeling[0] for _, sentiment, _ in clause.terms)
        for term, sentiment, confidence in clause.terms
    ]
    matches = meanings.term_matches(query.phrases, [term[1] for term in terms], [term[2] for term in terms])
    found = {}
    for match in sorted(matches, key=lambda match: match.strength):
        index, _, _, feeling = terms[match.clause]
        if clauses[index].topic == match.topic:
            found[index] = feeling
    return found


def topic_hits(analyses: Sequence[Analysis], query: Query, meanings: Meanings) -> list[tuple[Topic, ...]]:
    clauses = [(index, clause) for index, analysis in enumerate(analyses) for clause in analysis.clauses]
    texts = [Readable(analyses[index].text[clause.start : clause.end]).text for index, clause in clauses]
    vectors = np.concatenate([analysis.clause_vectors() for analysis in analyses])
    matched = []
    for found in meanings.matches(query.phrases, vectors, texts, [analyses[index].language for index, _ in clauses]):
        index, clause = clauses[found.clause]
        sentences, aspects = analyses[index].sentences, analyses[index].aspects
        where = sentences[bisect_right(sentences, clause.start, key=lambda s: s.start) - 1] if sentences else clause
        first, stop = (bisect_right(aspects, edge - 1, key=lambda a: a.start) for edge in (clause.start, clause.end))
        terms = [(aspect.term, aspect.sentiment, aspect.confidence) for aspect in aspects[first:stop]]
        feeling, language = (clause.sentiment, clause.confidence), analyses[index].language
        matched.append(
            MatchedClause(index, where.start, where.end, found.topic, found.strength, language, feeling, terms)
        )
    hits: list[list[Topic]] = [[] for _ in analyses]
    for index, hit in best_hits(matched, query, meanings):
        hits[index].append(hit)
    return list(map(tuple, hits))
