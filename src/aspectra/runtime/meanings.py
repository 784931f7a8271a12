"""What a model with clause vectors makes of short phrases: topics, questions and names."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple, TypeVar, cast

import numpy as np

from aspectra.results import Stance, as_vectors
from aspectra.runtime import channels
from aspectra.runtime.clauses import VECTOR_LENGTH, cosines, stored
from aspectra.runtime.decoder import Array
from aspectra.runtime.joint import JointModel
from aspectra.runtime.models import Models
from aspectra.runtime.protocol import TopicPhrases, probabilities
from aspectra.text.lemmas import lemmas, texts_with
from aspectra.text.markup import Readable
from aspectra.text.words import NEGATION, word_count

LONGEST_QUESTION = 400  # characters
FEELING, CLEAR_FEELING = -1, VECTOR_LENGTH // 5  # a vector's last value says good or bad
Key = TypeVar("Key")


class TopicMatch(NamedTuple):
    clause: int
    topic: int
    strength: float


class _Phrase(NamedTuple):
    vector: Array
    breadth: float
    complains: bool  # "slow delivery", but not "delivery" or "noise"


class Meanings:
    """Each phrase is read by the model for its language."""

    def __init__(self, models: Models) -> None:
        self._models = models
        self.topic_thresholds = [manifest.thresholds.topic for manifest in models.manifests]
        # Not of methods: that would be a cycle, and keep a dropped model in memory until the next collection.
        self.stance: Callable[..., Stance] = lru_cache(maxsize=4096)(partial(_stance, models))
        self._phrase = lru_cache(maxsize=4096)(partial(_phrase, models))
        self._term = lru_cache(maxsize=16_384)(partial(_term, models))

    def describe(self, phrases: Sequence[str], languages: Sequence[str | None] | None = None) -> Array:
        """[phrases, channels]. A short phrase's language is hard to tell, so pass `languages` where they are known."""
        models = self._models
        readers = map(models.for_phrase, phrases) if languages is None else map(models.for_language, languages)
        described = np.zeros((len(phrases), channels.CLAUSE_WIDTH), np.float32)
        for reader, own in _indices(readers).items():
            described[own] = _joint(models, reader).describe([phrases[index] for index in own])
        return described

    def vectors(self, phrases: Sequence[str], languages: Sequence[str | None] | None = None) -> Array:
        """Unit vectors [phrases, VECTOR_SIZE], in the space of the clauses."""
        vectors: Array = channels.unit(self.describe(phrases, languages)[:, channels.MEANING])
        return vectors

    def matches(
        self, topics: TopicPhrases, vectors: Array, texts: Sequence[str], languages: Sequence[str | None]
    ) -> list[TopicMatch]:
        """Which clauses are about which topics: by meaning, or because they have all the words of a phrase."""
        found = [
            TopicMatch(own[clause], topic, strength)
            for language, own in _indices(languages if topics else ()).items()
            for clause, topic, strength in self._matches(topics, vectors[own], [texts[i] for i in own], language)
        ]
        return sorted(found)

    def term_matches(
        self, topics: TopicPhrases, terms: Sequence[str], languages: Sequence[str | None]
    ) -> list[TopicMatch]:
        """`matches` for terms, each read by itself. A complaint such as "slow service" is about more than any term."""
        readers = map(self._models.for_language, languages)
        vectors = as_vectors(b"".join(map(self._term, terms, readers)))
        complaints = [self._phrase(phrases[0], 0).complains for phrases in topics]
        return [match for match in self.matches(topics, vectors, terms, languages) if not complaints[match.topic]]

    def _matches(
        self, topics: TopicPhrases, vectors: Array, texts: Sequence[str], language: str | None
    ) -> list[tuple[int, int, float]]:
        """For clauses in one language. Their own model reads the phrases too, if it can: it agrees best with them."""
        reader = self._models.for_language(language)
        wordings = [phrase for phrases in topics for phrase in phrases]
        phrases, threshold = [self._phrase(phrase, reader) for phrase in wordings], self.topic_thresholds[reader]
        breadth = np.array([phrase.breadth for phrase in phrases], np.float32)
        logits = channels.match_logits(cosines(vectors, np.array([phrase.vector for phrase in phrases])), breadth)
        praise = vectors[:, FEELING] > CLEAR_FEELING
        logits[np.ix_(praise, np.array([phrase.complains for phrase in phrases]))] = -np.inf
        # The lemma of "doesn't" is "do".
        wanted = [set() if NEGATION.search(phrase) else lemmas(phrase, language) for phrase in wordings]
        having = texts_with(texts, set().union(*wanted), language)
        for index, words in enumerate(wanted):
            worded = list(set.intersection(*(having[word] for word in words))) if words else []
            logits[worded, index] = np.maximum(logits[worded, index], threshold)
        firsts = np.cumsum([0, *map(len, topics[:-1])])
        best = np.maximum.reduceat(logits, firsts, axis=1)
        found = np.argwhere(best >= np.float32(threshold)).tolist()
        return [(clause, topic, float(best[clause, topic])) for clause, topic in found]


def _indices(keys: Iterable[Key]) -> dict[Key, list[int]]:
    indices = defaultdict(list)
    for index, key in enumerate(keys):
        indices[key].append(index)
    return indices


def _joint(models: Models, index: int) -> JointModel:
    return cast(JointModel, models[index])


def _stance(models: Models, question: str, reader: int | None = None) -> Stance:
    """A heading is too short to tell its language by, so it goes to the `reader` of its text."""
    words = Readable(question[:LONGEST_QUESTION]).text.replace("_", " ")
    model = _joint(models, models.for_phrase(words) if reader is None else reader)
    return list(Stance)[int(model.describe([words])[0, channels.STANCE].argmax())]


def _term(models: Models, term: str, reader: int) -> bytes:
    return stored(_joint(models, reader).describe([term])[0, channels.MEANING]).tobytes()


def _phrase(models: Models, phrase: str, reader: int) -> _Phrase:
    model = _joint(models, reader or models.for_phrase(phrase))
    (described,) = model.describe([phrase], "topic")
    negative = probabilities(model.describe([phrase])[0, channels.CLAUSE_KIND].tolist())[0]
    complains = negative >= 0.9 and word_count(phrase) > 1 and ":" not in phrase  # a colon joins a subject and its hint
    return _Phrase(stored(described[channels.MEANING]), float(described[channels.BREADTH]), complains)
