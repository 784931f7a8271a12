"""What the joint network should say about one sentence.

Gold labels and a teacher's soft labels take the same form. A distribution's sum is its weight in the loss, so a row of
zeros means unknown.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from aspectra.labelled.example import AspectLabel, Span
from aspectra.results import SENTENCE_SENTIMENTS, SENTIMENTS, SentenceSentiment
from aspectra.runtime.channels import BEGIN, INSIDE, OUTSIDE
from aspectra.runtime.tokens import tokens_within
from aspectra.training.clauses import ClauseTargets, Floats


@dataclass
class Targets:
    ids: Sequence[int]
    tags: Floats  # [tokens, 3]
    polarity: Floats  # [tokens, 3]
    overall: Floats  # [tokens, 2]
    links: Floats  # [tokens, tokens], probabilities
    link_weight: Floats  # [tokens], the weight of each row of links
    sentence: Floats  # [4]
    request: Floats  # [2]
    topics: dict[str, tuple[float, Floats]] = field(default_factory=dict)  # name -> (presence, polarity [3])
    clauses: ClauseTargets | None = None

    @classmethod
    def unknown(cls, ids: Sequence[int]) -> "Targets":
        n = len(ids)
        shapes: list[tuple[int, ...]] = [(n, 3), (n, 3), (n, 2), (n, n), (n,), (4,), (2,)]
        return cls(ids, *(np.zeros(shape, np.float32) for shape in shapes))  # type: ignore[arg-type]

    def label_aspects(self, offsets: Sequence[Span], aspects: Iterable[AspectLabel]) -> None:
        """Overwrite whatever each label knows about its term. Every term weighs the same, however long."""
        for aspect in aspects:
            if not (tokens := tokens_within(offsets, *aspect.span)):
                continue
            weight = 1 / len(tokens)
            if aspect.sentiment is not None:
                self.polarity[tokens] = weight * one_hot(aspect.sentiment, SENTIMENTS)
            if aspect.overall is not None:
                self.overall[tokens] = weight * one_hot(aspect.overall, (False, True))
            if aspect.opinions is not None:
                row = np.zeros(len(offsets), np.float32)
                for opinion in aspect.opinions:
                    row[tokens_within(offsets, *opinion)] = 1
                self.links[tokens] = row
                self.link_weight[tokens] = weight

    def label_sentence(self, sentiment: SentenceSentiment | None, request: bool | None) -> None:
        if sentiment is not None:
            self.sentence = one_hot(sentiment, SENTENCE_SENTIMENTS)
        if request is not None:
            self.request = one_hot(request, (False, True))


def term_tags(offsets: Sequence[Span], terms: Iterable[Span]) -> Floats:
    """[tokens, 3] for a sentence in which `terms` are all the terms."""
    tags = np.full(len(offsets), OUTSIDE)
    for term in terms:
        if tokens := tokens_within(offsets, *term):
            tags[tokens] = INSIDE
            tags[tokens[0]] = BEGIN
    return np.eye(3, dtype=np.float32).take(tags, axis=0)


def one_hot(value: object, classes: Sequence[object]) -> Floats:
    """All zeros for a value that is none of the classes."""
    return np.array([value == candidate for candidate in classes], np.float32)
