"""The words of a file's clauses in one language, and the names that they vouch for."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from math import log2
from typing import NamedTuple

from aspectra.points.wording import Wording, grammar, wordings
from aspectra.results import Kind
from aspectra.runtime.decoder import Array
from aspectra.text.clauses import runs_on
from aspectra.text.lemmas import lemmas
from aspectra.text.scripts import UNSPACED_LANGUAGES
from aspectra.text.words import word_count

SHORTEST, LONGEST = 2, 8  # words
OWN_TRIED, WORDINGS_TRIED = 10, 20
# What a name's cosine with its point is worth less for:
RARE_WORD = 0.023  # each word, for each halving of the share of the point's reviews that use it
FOREIGN_WORD = 0.12  # each word that the whole file lacks: "Game is boring" must not name a point about books
OWN_CLAUSE = 0.1  # being one of the clauses that placed the centre
_OPENING = re.compile(r"^(?:the|my|our) (?=\S+ \S)", re.IGNORECASE)
_PLAIN = re.compile(r"[^\W\d_]+(?:[ '’/-][^\W\d_]+)*")
# A clause with one of these is of one customer. The "me" of "No me deja entrar" is only grammar.
_PERSONS = {
    "en": "i|me|my|we|us|our|you|your|he|she",
    "es": "yo|mis?|nosotros|nuestr[oa]s?|ustedes",
    "pt": "eu|meus?|minhas?|nós|noss[oa]s?|vocês?",
    "fr": "je|j|mon|ma|mes|nous|notre|nos|vous|votre",
    "de": r"ich|mich|mir|mein\w*|wir|uns|unser\w*|euch|eure\w*",
    "it": "io|mi[oae]|miei|noi|nostr[oaie]|voi",
    "nl": "ik|mij|mijn|wij|we|ons|onze|jullie",
    "pl": r"ja|mnie|mój|moj[aei]|nasz\w*",
    "ru": r"я|меня|мне|мо[йяеёи]|мы|нас|нам|вы|ваш\w*",
    "tr": "ben|bana|benim|biz|bize|bizim",
    "id": "saya|aku|kami|anda",
    "ar": "أنا|انا|نحن",
    "zh": "我|你",
    "ja": "私|僕",
    "ko": "저는|제가|나는|내가|저희|우리",
}


class Clauses(NamedTuple):
    texts: Sequence[str]
    reviews: Sequence[int]
    languages: Sequence[str]
    vectors: Array


class Vocabulary:
    """It passes over the clauses in other languages."""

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
            cost = sum(word_cost(used[word], reviews, word in self._used) for word in words)
            # Without spaces there is a lemma for every character, and so about two for a word.
            costs[text] += cost / 2 if self._language in UNSPACED_LANGUAGES else cost
        return costs

    def has(self, phrase: str) -> bool:
        """Whether the file's clauses use all its words."""
        return all(word in self._used for word in self._lemmas(phrase) - grammar(self._language))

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
        texts, languages = self._clauses.texts, self._clauses.languages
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
        if not plain or _tells_a_story(text, self._language):
            return False
        return all(self._used[word] >= self._fewest for word in self._lemmas(text) - grammar(self._language))


def word_cost(users: int, reviews: int, in_file: bool) -> float:
    """For a word of a name, which `users` of the point's `reviews` bear out."""
    return RARE_WORD * log2((reviews + 1) / (users + 0.5)) + FOREIGN_WORD * (not in_file)


def _tells_a_story(text: str, language: str) -> bool:
    if language not in _PERSONS:
        return False
    edge = "" if language in UNSPACED_LANGUAGES else r"\b"
    return bool(re.search(f"{edge}(?:{_PERSONS[language]}){edge}", text, re.IGNORECASE))


def _as_name(clause: str, language: str) -> str:
    shouted = clause.isupper() or (clause.istitle() and language != "de")  # German nouns keep their capitals
    name = _OPENING.sub("", clause.lower() if shouted else clause)
    name = re.sub("^و(?=ال)", "", name)  # Arabic writes "and" onto the next word
    return ("İ" if language == "tr" and name[0] == "i" else name[0].upper()) + name[1:]
