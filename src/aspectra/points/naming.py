"""Naming a point in the words of its own reviews."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from aspectra.analyzer import Analyzer
from aspectra.points.grouping import centred
from aspectra.points.vocabulary import Clauses, Vocabulary, word_cost
from aspectra.query import Query
from aspectra.results import Kind
from aspectra.runtime import channels
from aspectra.runtime.clauses import cosines, stored
from aspectra.runtime.decoder import Array

PRIVATE_REVIEWS = 5
POOR_HEADLINE = 0.2  # what a name's cosine with its point is worth less for
WORST = 0.45  # a crowd that nothing describes better than this is not one thing
BY_CHANCE = 0.4  # divided by its clauses, and added: a few can lie together by chance
# A point's reviews in the main language can name it if they are this many, or half of them all.
ENOUGH_TO_NAME = 3
# Stricter for a wording in another language than the reviews': before the cost of its words, and after.
CLOSE_TRANSLATION, WORST_TRANSLATION = 0.68, 0.58


class Crowd(NamedTuple):
    members: Sequence[int]  # its clauses, the closest first
    centre: Array


class Name(NamedTuple):
    text: str
    subject: str
    vector: Array  # centred


class _Readings(NamedTuple):
    """Of names, each by itself."""

    vectors: Array  # centred
    doubts: Array

    def fit(self, crowd: Crowd) -> Array:
        fits: Array = cosines(self.vectors, crowd.centre[None])[:, 0] - self.doubts
        return fits


class Namer:
    """For the clauses of one kind. With `private`, no name has a word from fewer than five reviews."""

    def __init__(
        self, kind: Kind, clauses: Clauses, language: str, analyzer: Analyzer, common: Array, private: bool
    ) -> None:
        self._clauses, self._main, self._analyzer, self._common = clauses, language, analyzer, common
        self._vocabularies = {
            code: Vocabulary(kind, clauses, code, PRIVATE_REVIEWS if private else 2)
            for code in {language, *clauses.languages}
        }
        self._described: dict[tuple[str, str], Array] = {}

    def name(self, crowd: Crowd) -> Name | None:
        """None if nothing describes the crowd well.

        The name is in the main language if that has a good one, and else in the commonest of the point's own.
        """
        written = {self._clauses.reviews[index]: self._clauses.languages[index] for index in crowd.members}
        reviews, main = Counter(written.values()), self._main
        if reviews[main] >= min(ENOUGH_TO_NAME, reviews.total() / 2) and (name := self._own(crowd, main)):
            return name
        others = [language for language, _ in reviews.most_common() if language != main]
        if not others or reviews[main] > reviews.total() / 2:
            return None
        translated = self._best(self._translations(crowd, reviews.total()), crowd, main, WORST_TRANSLATION)
        return translated or self._own(crowd, others[0])

    def subjects(self, members: Sequence[int]) -> set[str]:
        """What the point could be filed under, in the main language."""
        return self._vocabularies[self._main].subjects(members)

    def _own(self, crowd: Crowd, language: str) -> Name | None:
        return self._best(self._vocabularies[language].candidates(crowd.members), crowd, language, WORST)

    def _translations(self, crowd: Crowd, reviews: int) -> dict[str, float]:
        """Close wordings in the main language, each with a cost for the things in it that the crowd is not about.

        Those are its terms, or else its subject. Other words cannot be checked: as a topic, a verb finds little.
        """
        vocabulary = self._vocabularies[self._main]
        fits = self._all_wordings.fit(crowd) if vocabulary.wordings else ()
        close = [text for text, fit in zip(vocabulary.wordings, fits, strict=True) if fit >= CLOSE_TRANSLATION]
        analyses = self._analyzer.answer(close, Query(languages=(self._main,)))
        terms = {read.text: [aspect.term.lower() for aspect in read.aspects] for read in analyses}
        things = {text: terms[text] or [vocabulary.wordings[text].subject] for text in close}
        users = self._reviews_about(sorted(set().union(*things.values())), crowd)

        def cost(text: str, thing: str) -> float:
            return word_cost(users[thing], reviews, not terms[text] or users[thing] > 1 or vocabulary.has(thing))

        return {text: sum(cost(text, thing) for thing in things[text]) for text in close}

    def _reviews_about(self, things: Sequence[str], crowd: Crowd) -> dict[str, int]:
        clauses, members = self._clauses, list(crowd.members)
        texts, languages = [clauses.texts[i] for i in members], [clauses.languages[i] for i in members]
        topics, about = tuple((thing,) for thing in things), defaultdict(set)
        for match in self._analyzer.meanings.matches(topics, clauses.vectors[members], texts, languages):
            about[match.topic].add(clauses.reviews[members[match.clause]])
        return {thing: len(about[index]) for index, thing in enumerate(things)}

    def _best(self, costs: dict[str, float], crowd: Crowd, language: str, worst: float) -> Name | None:
        if not costs or not crowd.members:
            return None
        readings = self._read(list(costs), language)
        scores = readings.fit(crowd) - np.array(list(costs.values()))
        text = list(costs)[best := int(scores.argmax())]
        if scores[best] < worst + BY_CHANCE / len(crowd.members):
            return None
        return Name(text, self._vocabularies[language].subject_of(text), readings.vectors[best])

    @cached_property
    def _all_wordings(self) -> _Readings:
        return self._read(list(self._vocabularies[self._main].wordings), self._main)

    def _read(self, names: Sequence[str], language: str) -> _Readings:
        new = [name for name in names if (name, language) not in self._described]
        for name, row in zip(new, self._analyzer.meanings.describe(new, [language] * len(new)), strict=True):
            self._described[name, language] = row
        described = np.array([self._described[name, language] for name in names])
        doubts = POOR_HEADLINE / (1 + np.exp(described[:, channels.HEADLINE]))
        return _Readings(centred(stored(described[:, channels.MEANING]), self._common), doubts)
