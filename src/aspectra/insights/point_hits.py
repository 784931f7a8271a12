"""Finding points in a sample of the clauses, and then every clause that makes each."""

from itertools import product
from typing import NamedTuple

import numpy as np

from aspectra.insights.languages import main_language
from aspectra.insights.loading import Results, vector_blocks
from aspectra.insights.masking import masked
from aspectra.insights.options import ReportOptions
from aspectra.insights.tables import Tables
from aspectra.insights.theme_rules import ThemeRules
from aspectra.points import SAMPLE_SIZE, ClauseSample, Points, find_points
from aspectra.results import KINDS, SENTIMENTS, VECTOR_SIZE, Clause, Kind
from aspectra.text.markup import Readable
from aspectra.topics import TopicQuery


class Found(NamedTuple):
    query: TopicQuery  # its name, examples and kind
    theme: str
    related: tuple[int, ...]
    fixed: bool
    hidden: bool


def assign_points(
    tables: Tables, results: Results, first_id: int, rules: ThemeRules, options: ReportOptions
) -> dict[int, Found]:
    """Makes `point_hits`, and returns the points by id."""
    kinds = _kinds_of_clauses(tables)
    points: dict[int, Found] = {}
    finders: dict[Kind, tuple[int, Points]] = {}
    for kind, sample in _samples(tables, results, len(kinds)).items():
        fixed = [topic for topic in options.topics if topic.kind == kind]
        first = first_id + len(points)
        finders[kind] = first, find_points(kind, sample, results.analyzer, fixed, private=not options.quotes)
        for index, point in enumerate(finders[kind][1].points):
            own = any(point.name == topic.name for topic in fixed)
            examples = point.examples if options.quotes or own else ()
            query = TopicQuery(masked(point.name), tuple(map(masked, examples)), kind)
            related = tuple(first + other for other in point.related)
            points[first + index] = Found(query, masked(point.theme), related, own, rules.hides(query.name))

    tables.create("point_hits", "clause INT, subject INT, closeness FLOAT")
    for clauses, vectors in vector_blocks(results, len(kinds)):
        for kind, (first, finder) in finders.items():
            chosen = np.flatnonzero(kinds[clauses] == KINDS.index(kind))
            nearest, closeness = finder.assign(vectors[chosen])
            made = nearest >= 0
            tables.insert_arrays(
                "point_hits", clauses.start + chosen[made], first + nearest[made], closeness[made].round(4)
            )
    tables.drop("candidates", "kinds")
    return points


def _kinds_of_clauses(tables: Tables) -> np.ndarray:
    """Makes `candidates`. Returns each clause's index into KINDS, or -1 if it can make no point."""
    cases = [Clause(0, 0, *case) for case in product(SENTIMENTS, [1.0], (False, True), (False, True))]
    kinds = [(c.sentiment, c.request, c.specific, KINDS.index(c.kind)) for c in cases if c.kind]
    tables.create("kinds", "sentiment feeling, request BOOL, specific BOOL, kind TINYINT", kinds)
    tables.run("""
        CREATE TABLE candidates AS
        SELECT clause, kind, hash(luck, start) AS luck
        FROM clauses JOIN kinds USING (sentiment, request, specific) JOIN counted USING (text) WHERE stop > lead
    """)
    found = np.full(tables.one("SELECT count(*) FROM clauses")[0], -1, np.int8)
    clauses, kind = tables.arrays("SELECT clause, kind FROM candidates")
    found[clauses] = kind
    return found


def _samples(tables: Tables, results: Results, clauses: int) -> dict[Kind, ClauseSample]:
    main = main_language(tables)
    drawn = tables.rows(f"""
        SELECT clause, kind, respondent, language, text, greatest(start, lead), stop
        FROM (SELECT kind, unnest(min_by(clause, luck, {SAMPLE_SIZE})) AS clause FROM candidates GROUP BY kind)
        JOIN clauses USING (clause) JOIN counted USING (text) JOIN records USING (text) ORDER BY clause
    """)
    numbers, kinds, respondents = (np.array([row[column] for row in drawn], np.int64) for column in range(3))
    texts = [Readable(masked(words)).text for words in tables.excerpts([row[4:] for row in drawn])]
    vectors = np.empty((len(drawn), VECTOR_SIZE), np.int8)
    for block, block_vectors in vector_blocks(results, clauses):
        inside = slice(*np.searchsorted(numbers, [block.start, block.stop]))
        vectors[inside] = block_vectors[numbers[inside] - block.start]
    chosen = {kind: np.flatnonzero(kinds == index) for index, kind in enumerate(KINDS)}
    return {
        kind: ClauseSample(respondents[c], [texts[i] for i in c], vectors[c], [drawn[i][3] or main for i in c], main)
        for kind, c in chosen.items()
    }
