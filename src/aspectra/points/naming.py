"""Naming a point in the words of its own reviews."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from aspectra.points.grouping import centred, cosines
from aspectra.results import Kind
from aspectra.runtime import channels
from aspectra.runtime.clauses import stored
from aspectra.runtime.decoder import Array
from aspectra.runtime.meanings import Meanings
from aspectra.text.lemmas import lemmas

# Plain wordings, model-written. They find no points, and one is used only for reviews that have its words.
WORDINGS = Path(__file__).with_name("wordings.tsv")
# A wording may add these to the reviews' own words.
_GRAMMAR = "a an the be have do get not can cannot too very so of to in on at for with from by after up out it there"
GRAMMAR = frozenset([*_GRAMMAR.split(), "than", "as", "and", "or", "add", "more"])
SHORTEST, LONGEST = 2, 8  # words
OWN_TRIED, WORDINGS_TRIED = 10, 20
PRIVATE_REVIEWS = 5
# What a name's cosine with its point is worth less for:
FOREIGN_WORD = 0.08  # each word that none of the point's reviews uses, and less as more of them do
COMMON_WORD = 0.15  # the share of them from which on a word costs nothing
POOR_HEADLINE = 0.4
OWN_CLAUSE = 0.06  # being one of the clauses that placed the centre
WORST = 0.42  # a crowd that nothing describes better than this is not one thing
_PLAIN = re.compile(r"[^\W\d_]+(?:[ '’/-][^\W\d_]+)*")


class Wording(NamedTuple):
    text: str
    subject: str
    words: frozenset[str]


class Name(NamedTuple):
    text: str
    subject: str
    vector: Array  # centred


@cache
def wordings(kind: Kind) -> list[Wording]:
    rows = (line.split("\t") for line in WORDINGS.read_text(encoding="utf-8").splitlines()[1:])
    return [Wording(text, subject, frozenset(lemmas(text) - GRAMMAR)) for of, subject, text in rows if of == kind]


class Namer:
    """For the clauses of one kind. With `private`, no name has a word from fewer than five reviews."""

    def __init__(
        self, kind: Kind, texts: Sequence[str], reviews: Array, meanings: Meanings, common: Array, private: bool
    ) -> None:
        self._texts, self._reviews, self._meanings = texts, reviews.tolist(), meanings
        self._words = [lemmas(text) for text in texts]
        self._used = self._users(range(len(texts)))
        self._fewest = PRIVATE_REVIEWS if private else 2
        self._wordings = [wording for wording in wordings(kind) if not wording.words.isdisjoint(self._used)]
        spellings = sorted({wording.subject for wording in wordings(kind)}, key=lambda s: (len(s), s), reverse=True)
        self._subjects = {frozenset(lemmas(subject)): subject for subject in spellings}  # "flight", not "flights"
        written = " ".join(texts).lower()
        self._subjects |= {w: min(w) for w, subject in self._subjects.items() if len(w) == 1 and subject not in written}
        self._common = common
        self._described: dict[str, Array] = {}

    def name(self, members: Sequence[int], centre: Array) -> Name | None:
        """`members` are the point's clauses, the closest first. None if nothing describes them well."""
        used = self._users(members)
        # A word tells more about a point the more of its uses are there.
        telling = {word: count / self._used[word] ** 0.5 for word, count in used.items()}
        fitting = [w for w in self._wordings if 2 * len(w.words & used.keys()) >= len(w.words)]
        fitting.sort(key=lambda w: -sum(telling.get(word, 0) for word in sorted(w.words)) / (len(w.words) + 1))
        tried = {wording.text: wording for wording in fitting[:WORDINGS_TRIED]}
        own = dict.fromkeys(_as_name(self._texts[index]) for index in members if self._can_name(index))
        enough = COMMON_WORD * len({self._reviews[index] for index in members})
        costs = dict.fromkeys([*own][:OWN_TRIED], OWN_CLAUSE) | dict.fromkeys(tried, 0.0)
        for text in costs:
            words = [word for piece in text.split() for word in sorted(lemmas(piece) - GRAMMAR)]
            # The first word is mostly the subject: "Game is boring" must not name a point about books.
            rarity = (max(0, 1 - used[word] / enough) for word in [*words[:1], *words])
            costs[text] += FOREIGN_WORD * sum(rarity)
        if not costs:
            return None
        described = self._describe(list(costs))
        vectors = centred(stored(described[:, channels.MEANING]), self._common)
        doubt = POOR_HEADLINE / (1 + np.exp(described[:, channels.HEADLINE]))
        scores = cosines(vectors, centre[None])[:, 0] - doubt - np.array(list(costs.values()))
        text = list(costs)[best := int(scores.argmax())]
        subject = self._subjects[frozenset(lemmas(tried[text].subject))] if text in tried else ""
        return Name(text, subject, vectors[best]) if scores[best] >= WORST else None

    def subjects(self, members: Sequence[int]) -> set[str]:
        """What the point could be filed under: the subjects that a fifth of its reviews name."""
        least = max(self._fewest, len({self._reviews[index] for index in members}) / 5)
        used = {word for word, count in self._users(members).items() if count >= least}
        return {subject for words, subject in self._subjects.items() if words <= used}

    def _describe(self, names: Sequence[str]) -> Array:
        new = [name for name in names if name not in self._described]
        self._described.update(zip(new, self._meanings.describe(new), strict=True))
        return np.array([self._described[name] for name in names])

    def _users(self, clauses: Sequence[int]) -> Counter[str]:
        """In how many reviews each word occurs."""
        by_review: dict[int, set[str]] = defaultdict(set)
        for index in clauses:
            by_review[self._reviews[index]] |= self._words[index]
        return Counter(word for words in by_review.values() for word in words)

    def _can_name(self, index: int) -> bool:
        """A word that nobody else uses is a name, a slip, or one customer's detail."""
        text = self._texts[index]
        plain = SHORTEST <= len(text.split()) <= LONGEST and _PLAIN.fullmatch(text)
        return bool(plain) and all(self._used[word] >= self._fewest for word in self._words[index] - GRAMMAR)


def _as_name(clause: str) -> str:
    words = (clause.lower() if clause.isupper() or clause.istitle() else clause).split()
    words = words[1:] if words[0].lower() == "the" and len(words) > SHORTEST else words
    name = " ".join(words)
    return name[0].upper() + name[1:]
