"""From a sample of clauses to named points, to which any number of clauses can then be assigned."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from aspectra.analyzer import Analyzer
from aspectra.points import grouping
from aspectra.points.naming import Namer
from aspectra.results import VECTOR_SIZE, Kind
from aspectra.runtime.channels import unit
from aspectra.runtime.clauses import stored
from aspectra.runtime.decoder import Array
from aspectra.runtime.meanings import Meanings
from aspectra.topics import TopicQuery

SAMPLE_SIZE = 8000
EXAMPLES, LONGEST_EXAMPLE = 4, 70
RELATED, MOST_RELATED = 0.45, 3
WORST_NAME = 0.5  # a crowd that nothing describes better than this is not one thing


class ClauseSample(NamedTuple):
    reviews: Array  # [clauses], a number for each clause's review
    texts: Sequence[str]
    vectors: Array  # [clauses, VECTOR_SIZE], int8


@dataclass(frozen=True)
class Point:
    name: str
    theme: str  # shared by points on one subject
    examples: tuple[str, ...]
    related: tuple[int, ...] = ()


@dataclass(frozen=True)
class Points:
    points: tuple[Point, ...]
    centres: Array

    def assign(self, vectors: Array) -> tuple[Array, Array]:
        """Each clause's point (or -1), and how close it is to it."""
        return grouping.nearest(vectors, self.centres, grouping.REACH)


def find_points(
    kind: Kind, sample: ClauseSample, analyzer: Analyzer, fixed: Sequence[TopicQuery] = (), private: bool = False
) -> Points:
    """The user's `fixed` points come first. With `private`, names use no word from fewer than five reviews."""
    meanings = analyzer.meanings
    order = sorted(range(len(sample.texts)), key=lambda i: (sample.vectors[i].tobytes(), sample.texts[i]))
    texts, reviews = [" ".join(sample.texts[index].split()) for index in order], sample.reviews[order]
    vectors = sample.vectors[order].reshape(-1, VECTOR_SIZE)
    # A renamed point keeps its place through its examples.
    given = [stored(meanings.vectors(query.hints or [query.name]).sum(0)) for query in fixed]
    centres = np.array(given, np.int8).reshape(-1, VECTOR_SIZE)
    centres = np.concatenate([centres, grouping.find_centres(vectors, reviews, centres)])

    namer = Namer(kind, texts, reviews, meanings, private)
    nearest, closeness = grouping.nearest(vectors, centres, grouping.REACH)
    closest_first = np.argsort(-closeness, kind="stable")
    members = [closest_first[nearest[closest_first] == index].tolist() for index in range(len(centres))]
    points = {index: Point(query.name, query.name, query.hints) for index, query in enumerate(fixed)}
    for index in sorted(range(len(fixed), len(centres)), key=lambda index: -len(members[index])):
        taken = {point.name.casefold() for point in points.values()}
        names = namer.names(members[index], unit(centres[index].astype(np.float32))) if members[index] else []
        # A crowd whose best name is taken says the same as a larger one, which then gets its clauses.
        if names and names[0].score >= WORST_NAME and names[0].text.casefold() not in taken:
            short = dict.fromkeys(texts[i] for i in members[index] if len(texts[i]) <= LONGEST_EXAMPLE)
            examples = (names[0].text, *([] if private else short))[: EXAMPLES + 1]
            points[index] = Point(names[0].text, names[0].text, examples)

    centres, crowds = centres[list(points)], [members[index] for index in points]
    themes = _themes([namer.subjects(crowd) for crowd in crowds], list(map(len, crowds)), centres, meanings)
    alike = grouping.cosines(centres, centres)
    found = (
        replace(point, theme=theme or point.theme, related=_related(index, alike[index]))
        for index, (point, theme) in enumerate(zip(points.values(), themes, strict=True))
    )
    return Points(tuple(found), centres)


def _themes(subjects: Sequence[set[str]], sizes: Sequence[int], centres: Array, meanings: Meanings) -> list[str | None]:
    """Of the subjects that a point is about, the one that gathers most clauses over all points."""
    names = sorted(set().union(*subjects))
    matches = meanings.matches(tuple((name,) for name in names), [""] * len(centres), centres)
    matches = [match for match in matches if names[match.topic] in subjects[match.clause]]
    gathered: Counter[int] = Counter()
    for match in matches:
        gathered[match.topic] += sizes[match.clause]
    themes: list[str | None] = [None] * len(centres)
    for match in sorted(matches, key=lambda match: (gathered[match.topic], match.strength)):  # the best is written last
        themes[match.clause] = names[match.topic]
    return themes


def _related(index: int, alike: Array) -> tuple[int, ...]:
    others = [other for other in np.argsort(-alike, kind="stable").tolist() if other != index]
    return tuple(other for other in others[:MOST_RELATED] if alike[other] >= RELATED)
