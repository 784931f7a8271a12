"""From a sample of clauses to named points, to which any number of clauses can then be assigned."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from aspectra.analyzer import Analyzer
from aspectra.results import VECTOR_SIZE, Kind
from aspectra.runtime.channels import unit
from aspectra.runtime.decoder import Array
from aspectra.topics import TopicQuery

SAMPLE_SIZE = 6000
REACH = 0.6


class ClauseSample(NamedTuple):
    reviews: Array  # [clauses], a number for each clause's review
    texts: Sequence[str]
    vectors: Array  # [clauses, VECTOR_SIZE], int8


@dataclass(frozen=True)
class Point:
    name: str
    theme: str  # shared by related points
    examples: tuple[str, ...]
    related: tuple[int, ...] = ()


@dataclass(frozen=True)
class Points:
    points: tuple[Point, ...]
    centres: Array

    def assign(self, vectors: Array) -> tuple[Array, Array]:
        """Each clause's point (or -1), and how close it is to it."""
        if not self.points:
            return np.full(len(vectors), -1), np.zeros(len(vectors))
        cosines = unit(vectors.astype(np.float64)) @ self.centres.T
        closeness = cosines.max(1)
        return np.where(closeness >= REACH, cosines.argmax(1), -1), closeness


def find_points(
    kind: Kind, sample: ClauseSample, analyzer: Analyzer, fixed: Sequence[TopicQuery] = (), private: bool = False
) -> Points:
    order = sorted(range(len(sample.texts)), key=lambda i: (sample.texts[i], sample.vectors[i].tobytes()))
    vectors = unit(sample.vectors[order].astype(np.float32)).reshape(-1, VECTOR_SIZE)
    points = [Point(query.name, query.name, query.hints) for query in fixed]
    centres = [unit(analyzer.embed([query.name, *query.hints]).sum(0)) for query in fixed]
    near = vectors @ vectors.T >= REACH
    free = np.ones(len(vectors), bool)
    for centre in centres:
        free &= vectors @ centre < REACH
    while free.any() and len(points) < 40:
        seed = int(((near & free).sum(1) * free).argmax())
        members = near[seed] & free
        if members.sum() < 3:
            break
        free &= ~members
        texts = sorted({sample.texts[order[i]] for i in np.flatnonzero(members)}, key=lambda t: (abs(len(t) - 22), t))
        points.append(Point(texts[0].capitalize(), texts[0].capitalize(), () if private else tuple(texts[1:4])))
        centres.append(unit(vectors[members].sum(0)))
    return Points(tuple(points), np.array(centres))
