"""From a sample of clauses to named points, to which any number of clauses can then be assigned."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from aspectra.analyzer import Analyzer
from aspectra.points import grouping
from aspectra.points.naming import Crowd, Namer
from aspectra.points.vocabulary import Clauses
from aspectra.results import VECTOR_SIZE, Kind
from aspectra.runtime.clauses import cosines, stored
from aspectra.runtime.decoder import Array
from aspectra.runtime.meanings import Meanings
from aspectra.topics import TopicQuery

SAMPLE_SIZE = 8000
EXAMPLES, LONGEST_EXAMPLE = 5, 70
RELATED, MOST_RELATED = 0.2, 3
SAME_NAME = 0.68
NAME_PULL = 0.7  # a point gathers its clauses from between its crowd and its name, so that the name is true of them


class ClauseSample(NamedTuple):
    reviews: Array  # [clauses], a number for each clause's review
    texts: Sequence[str]
    vectors: Array  # [clauses, VECTOR_SIZE], int8
    languages: Sequence[str] = ()  # of each clause; by default `language`
    language: str = "en"  # the file's main one, in which points are named


@dataclass(frozen=True)
class Point:
    name: str
    theme: str  # shared by points on one subject
    examples: tuple[str, ...]
    related: tuple[int, ...] = ()


@dataclass(frozen=True)
class Points:
    points: tuple[Point, ...]
    common: Array  # taken from every vector
    centres: Array
    owners: Array  # each centre's point
    names: Array  # the vector of each centre's point's name

    def assign(self, vectors: Array) -> tuple[Array, Array]:
        """Each clause's point (or -1), and how well it shows it: by being close to its centre and to its name."""
        vectors = grouping.centred(vectors, self.common)
        nearest, closeness = grouping.nearest(vectors, self.centres)
        if self.points:
            closeness = (closeness + cosines(vectors, self.names)[np.arange(len(vectors)), nearest]) / 2
        return np.append(self.owners, -1)[nearest], closeness


@dataclass
class _Draft:
    point: Point
    subject: str
    name_vector: Array
    centres: list[Array]
    members: list[int]


def find_points(
    kind: Kind, sample: ClauseSample, analyzer: Analyzer, fixed: Sequence[TopicQuery] = (), private: bool = False
) -> Points:
    """The user's `fixed` points come first. With `private`, names use no word from fewer than five reviews."""
    meanings = analyzer.meanings
    order = sorted(range(len(sample.texts)), key=lambda i: (sample.vectors[i].tobytes(), sample.texts[i]))
    texts, reviews = [" ".join(sample.texts[index].split()) for index in order], sample.reviews[order]
    raw = sample.vectors[order].reshape(-1, VECTOR_SIZE)
    common = grouping.common_part(raw)
    vectors = grouping.centred(raw, common)

    drafts = []
    for query in fixed:  # a renamed point keeps its place through its examples
        examples = grouping.centred(stored(meanings.vectors(query.hints or [query.name])), common)
        drafts.append(
            _Draft(Point(query.name, query.name, query.hints), "", examples[0], [*grouping.smoothed(examples)], [])
        )
    given = _centres_of(drafts)[0]
    centres = np.concatenate([given, grouping.find_centres(vectors, reviews, given)])
    nearest, closeness = grouping.nearest(vectors, centres)
    closest_first = np.argsort(-closeness, kind="stable")
    crowds = [closest_first[nearest[closest_first] == index].tolist() for index in range(len(centres))]
    for owner, members in zip(_centres_of(drafts)[1], crowds, strict=False):
        drafts[owner].members += members

    languages = [sample.languages[index] if sample.languages else sample.language for index in order]
    namer = Namer(kind, Clauses(texts, reviews.tolist(), languages, raw), sample.language, analyzer, common, private)
    for index in sorted(range(len(given), len(centres)), key=lambda index: -len(crowds[index])):
        if name := namer.name(Crowd(crowds[index], centres[index])):
            short = [] if private else [texts[i] for i in crowds[index] if len(texts[i]) <= LONGEST_EXAMPLE]
            point = Point(name.text, name.text, tuple(dict.fromkeys([name.text, *short]))[:EXAMPLES])
            centre = stored(centres[index] + NAME_PULL * name.vector.astype(np.float32))
            _add(_Draft(point, name.subject, name.vector, [centre], crowds[index]), drafts, len(fixed))

    middles = np.array([stored(raw[draft.members].sum(0, np.float32)) for draft in drafts]).reshape(-1, VECTOR_SIZE)
    subjects = [namer.subjects(draft.members) | {draft.subject} - {""} for draft in drafts]
    themes = _themes(subjects, [len(draft.members) for draft in drafts], middles, meanings, sample.language)
    middles = grouping.centred(middles, common)
    points = (
        replace(draft.point, theme=theme or draft.subject or draft.point.theme, related=_related(index, alike))
        for index, (draft, theme, alike) in enumerate(zip(drafts, themes, cosines(middles, middles), strict=True))
    )
    centres, owners = _centres_of(drafts)
    return Points(tuple(points), common, centres, owners, np.array([drafts[owner].name_vector for owner in owners]))


def _add(new: _Draft, drafts: list[_Draft], fixed: int) -> None:
    """A crowd whose name says the same as a larger one's joins it."""
    same = [index for index, draft in enumerate(drafts) if draft.point.name.casefold() == new.point.name.casefold()]
    names = np.array([draft.name_vector for draft in drafts]).reshape(-1, VECTOR_SIZE)
    index = same[0] if same else int(grouping.nearest(new.name_vector[None], names, SAME_NAME)[0][0])
    if index < 0:
        drafts.append(new)
        return
    draft = drafts[index]
    draft.centres += new.centres
    draft.members += new.members
    if index >= fixed:
        examples = dict.fromkeys([*draft.point.examples, *new.point.examples[:2]])
        draft.point = replace(draft.point, examples=tuple(examples)[: 2 * EXAMPLES])


def _centres_of(drafts: Sequence[_Draft]) -> tuple[Array, Array]:
    """All the centres, and each one's point."""
    centres = np.array([centre for draft in drafts for centre in draft.centres], np.int8).reshape(-1, VECTOR_SIZE)
    return centres, np.array([index for index, draft in enumerate(drafts) for _ in draft.centres], int)


def _themes(
    subjects: Sequence[set[str]], sizes: Sequence[int], centres: Array, meanings: Meanings, language: str
) -> list[str | None]:
    """Of the subjects that a point is about, the one that gathers most clauses over all points."""
    names = sorted(set().union(*subjects))
    matches = meanings.matches(
        tuple((name,) for name in names), centres, [""] * len(centres), [language] * len(centres)
    )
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
