"""Naming a point in the words of its own reviews."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from math import log2
from typing import NamedTuple

import numpy as np

from aspectra.points.grouping import centred
from aspectra.points.wording import Wording, grammar, wordings
from aspectra.results import Kind
from aspectra.runtime import channels
from aspectra.runtime.clauses import cosines, stored
from aspectra.runtime.decoder import Array
from aspectra.runtime.meanings import Meanings
from aspectra.text.clauses import runs_on
from aspectra.text.lemmas import lemmas
from aspectra.text.scripts import UNSPACED_LANGUAGES
from aspectra.text.words import word_count

SHORTEST, LONGEST = 2, 8  # words
OWN_TRIED, WORDINGS_TRIED = 10, 20
PRIVATE_REVIEWS = 5
# What a name's cosine with its point is worth less for:
RARE_WORD = 0.023  # each word, for each halving of the share of the point's reviews that use it
FOREIGN_WORD = 0.12  # each word that the whole file lacks: "Game is boring" must not name a point about books
POOR_HEADLINE = 0.2
OWN_CLAUSE = 0.1  # being one of the clauses that placed the centre
WORST = 0.45  # a crowd that nothing describes better than this is not one thing
BY_CHANCE = 0.4  # divided by its clauses, and added: a few can lie together by chance
# A point's reviews in the main language can name it if they are this many, or half of them all.
ENOUGH_TO_NAME = 3
WORST_TRANSLATION = 0.68  # strict, since no review's words vouch for a wording in another language
_OPENING = re.compile(r"^(?:the|my|our) (?=\S+ \S)", re.IGNORECASE)
_STORY = re.compile(r"\b(?:i|me|my|we|us|our|you|your|he|she)\b", re.IGNORECASE)  # of one customer
_PLAIN = re.compile(r"[^\W\d_]+(?:[ '’/-][^\W\d_]+)*")


class Clauses(NamedTuple):
    texts: Sequence[str]
    reviews: Sequence[int]
    languages: Sequence[str]


class Crowd(NamedTuple):
    members: Sequence[int]  # its clauses, the closest first
    centre: Array


class Name(NamedTuple):
    text: str
    subject: str
    vector: Array  # centred


class Namer:
    """For the clauses of one kind. With `private`, no name has a word from fewer than five reviews."""

    def __init__(
        self, kind: Kind, clauses: Clauses, language: str, meanings: Meanings, common: Array, private: bool
    ) -> None:
        self._clauses, self._main, self._meanings, self._common = clauses, language, meanings, common
        self._vocabularies = {
            code: _Vocabulary(kind, clauses, code, PRIVATE_REVIEWS if private else 2)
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
        translated = self._best(dict.fromkeys(self._vocabularies[main].wordings, 0.0), crowd, main, WORST_TRANSLATION)
        return translated or self._own(crowd, others[0])

    def subjects(self, members: Sequence[int]) -> set[str]:
        """What the point could be filed under, in the main language."""
        return self._vocabularies[self._main].subjects(members)

    def _own(self, crowd: Crowd, language: str) -> Name | None:
        worst = WORST + BY_CHANCE / max(len(crowd.members), 1)
        return self._best(self._vocabularies[language].candidates(crowd.members), crowd, language, worst)

    def _best(self, costs: dict[str, float], crowd: Crowd, language: str, worst: float) -> Name | None:
        if not costs or not crowd.members:
            return None
        described = self._describe(list(costs), language)
        vectors = centred(stored(described[:, channels.MEANING]), self._common)
        doubt = POOR_HEADLINE / (1 + np.exp(described[:, channels.HEADLINE]))
        scores = cosines(vectors, crowd.centre[None])[:, 0] - doubt - np.array(list(costs.values()))
        text = list(costs)[best := int(scores.argmax())]
        subject = self._vocabularies[language].subject_of(text)
        return Name(text, subject, vectors[best]) if scores[best] >= worst else None

    def _describe(self, names: Sequence[str], language: str) -> Array:
        new = [name for name in names if (name, language) not in self._described]
        for name, described in zip(new, self._meanings.describe(new, [language] * len(new)), strict=True):
            self._described[name, language] = described
        return np.array([self._described[name, language] for name in names])


class _Vocabulary:
    """The words of the clauses in one language, and the names that they vouch for. It passes over other clauses."""

    def __init__(self, kind: Kind, clauses: Clauses, language: str, fewest: int) -> None:
        self._kind, self._clauses, self._language, self._fewest = kind, clauses, language, fewest

    @cached_property
    def wordings(self) -> dict[str, Wording]:
        return {wording.text: wording for wording in wordings(self._kind, self._language)}

    def candidates(self, members: Sequence[int]) -> dict[str, float]:
        """Names worth trying for a point, each with its cost."""
        members = [index for index in members if index in self._words]
        used = self._users(members)
        # A word tells more about a point the more of its uses are there.
        telling = {word: count / self._used[word] ** 0.5 for word, count in used.items()}
        known = set(used)
        fitting = [w for w in self._usable if 2 * len(w.words & known) >= len(w.words)]
        fitting.sort(key=lambda w: -sum(telling.get(word, 0) for word in sorted(w.words)) / (len(w.words) + 1))
        own = dict.fromkeys(_as_name(self._clauses.texts[i], self._language) for i in members if self._can_name(i))
        reviews = len({self._clauses.reviews[index] for index in members})
        costs = dict.fromkeys([*own][:OWN_TRIED], OWN_CLAUSE) | {w.text: 0.0 for w in fitting[:WORDINGS_TRIED]}
        for text in costs:
            words = [word for piece in text.split() for word in sorted(self._lemmas(piece) - grammar(self._language))]
            cost = sum(
                RARE_WORD * log2((reviews + 1) / (used[word] + 0.5)) + FOREIGN_WORD * (word not in self._used)
                for word in words
            )
            # Without spaces there is a lemma for every character, and so about two for a word.
            costs[text] += cost / 2 if self._language in UNSPACED_LANGUAGES else cost
        return costs

    def subject_of(self, name: str) -> str:
        wording = self.wordings.get(name)
        return self._subjects[frozenset(self._lemmas(wording.subject))] if wording else ""

    def subjects(self, members: Sequence[int]) -> set[str]:
        """The subjects that a fifth of the reviews name."""
        members = [index for index in members if index in self._words]
        least = max(self._fewest, len({self._clauses.reviews[index] for index in members}) / 5)
        used = {word for word, count in self._users(members).items() if count >= least}
        return {subject for words, subject in self._subjects.items() if words <= used}

    @cached_property
    def _words(self) -> dict[int, set[str]]:
        texts, _, languages = self._clauses
        return {index: self._lemmas(text) for index, text in enumerate(texts) if languages[index] == self._language}

    @cached_property
    def _used(self) -> Counter[str]:
        return self._users(self._words)

    @cached_property
    def _usable(self) -> list[Wording]:
        return [wording for wording in self.wordings.values() if not wording.words.isdisjoint(self._used)]

    @cached_property
    def _subjects(self) -> dict[frozenset[str], str]:
        spellings = sorted({w.subject for w in self.wordings.values()}, key=lambda s: (len(s), s), reverse=True)
        subjects = {frozenset(self._lemmas(subject)): subject for subject in spellings}  # "flight", not "flights"
        if self._language != "en":  # only English lemmas are words
            return subjects
        written = " ".join(self._clauses.texts).lower()
        return subjects | {w: min(w) for w, subject in subjects.items() if len(w) == 1 and subject not in written}

    def _lemmas(self, text: str) -> set[str]:
        return lemmas(text, self._language)

    def _users(self, clauses: Iterable[int]) -> Counter[str]:
        """In how many reviews each word occurs."""
        by_review: dict[int, set[str]] = defaultdict(set)
        for index in clauses:
            by_review[self._clauses.reviews[index]] |= self._words[index]
        return Counter(word for words in by_review.values() for word in words)

    def _can_name(self, index: int) -> bool:
        """A word that nobody else uses is a name, a slip, or one customer's detail."""
        text = _OPENING.sub("", self._clauses.texts[index])
        plain = SHORTEST <= word_count(text) <= LONGEST and _PLAIN.fullmatch(text) and not runs_on(text, self._language)
        if not plain or (self._language == "en" and _STORY.search(text)):
            return False
        return all(self._used[word] >= self._fewest for word in self._lemmas(text) - grammar(self._language))


def _as_name(clause: str, language: str) -> str:
    shouted = clause.isupper() or (clause.istitle() and language != "de")  # German nouns keep their capitals
    name = _OPENING.sub("", clause.lower() if shouted else clause)
    name = re.sub("^و(?=ال)", "", name)  # Arabic writes "and" onto the next word
    return ("İ" if language == "tr" and name[0] == "i" else name[0].upper()) + name[1:]
