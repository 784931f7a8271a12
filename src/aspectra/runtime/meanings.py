"""What a model with clause vectors makes of short phrases: topics, questions and names."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from aspectra.results import VECTOR_SIZE, Analysis, Stance, Topic
from aspectra.runtime import channels
from aspectra.runtime.clauses import VECTOR_LENGTH, stored
from aspectra.runtime.decoder import Array
from aspectra.runtime.joint import JointModel
from aspectra.runtime.protocol import TopicPhrases, probabilities
from aspectra.text.lemmas import lemmas, texts_with
from aspectra.text.markup import Readable
from aspectra.text.words import NEGATION

LONGEST_QUESTION = 400  # characters
FEELING, CLEAR_FEELING = -1, VECTOR_LENGTH // 5  # a vector's last value says good or bad


class TopicMatch(NamedTuple):
    clause: int
    topic: int
    strength: float


class _Phrase(NamedTuple):
    vector: Array
    breadth: float
    words: set[str]
    complains: bool  # "slow delivery", but not "delivery" or "noise"


class Meanings:
    def __init__(self, model: JointModel, topic_threshold: float) -> None:
        self.describe = model.describe
        self.topic_threshold = topic_threshold
        # Not of methods: that would be a cycle, and keep a dropped model in memory until the next collection.
        self.stance: Callable[[str], Stance] = lru_cache(maxsize=4096)(partial(_stance, model))
        self._phrase = lru_cache(maxsize=4096)(partial(_phrase, model))

    def vectors(self, phrases: Sequence[str]) -> Array:
        """Unit vectors [phrases, VECTOR_SIZE], in the space of the clauses."""
        vectors: Array = channels.unit(self.describe(phrases)[:, channels.MEANING])
        return vectors

    def matches(self, topics: TopicPhrases, texts: Sequence[str], vectors: Array) -> list[TopicMatch]:
        """Which clauses are about which topics: by meaning, or because they have all the words of a phrase."""
        if not topics or not len(texts):
            return []
        phrases = [self._phrase(phrase) for phrases in topics for phrase in phrases]
        # Sums of whole numbers are exact, so an answer does not depend on what else shares the product.
        products = vectors.astype(np.float32) @ np.array([phrase.vector for phrase in phrases], np.float32).T
        breadth = np.array([phrase.breadth for phrase in phrases], np.float32)
        logits = channels.match_logits(products / VECTOR_LENGTH**2, breadth)
        praise = vectors[:, FEELING] > CLEAR_FEELING
        logits[np.ix_(praise, np.array([phrase.complains for phrase in phrases]))] = -np.inf
        having = texts_with(texts, set().union(*(phrase.words for phrase in phrases)))
        for index, phrase in enumerate(phrases):
            worded = list(set.intersection(*(having[word] for word in phrase.words))) if phrase.words else []
            logits[worded, index] = np.maximum(logits[worded, index], self.topic_threshold)
        firsts = np.cumsum([0, *map(len, topics[:-1])])
        best = np.maximum.reduceat(logits, firsts, axis=1)
        found = np.argwhere(best >= np.float32(self.topic_threshold)).tolist()
        return [TopicMatch(clause, topic, float(best[clause, topic])) for clause, topic in found]


def topic_hits(
    analyses: Sequence[Analysis], names: Sequence[str], match: Callable[[list[str], Array], list[TopicMatch]]
) -> list[tuple[Topic, ...]]:
    """One hit for each sentence and topic, with the sentiment of the clause that matches best."""
    clauses = [(index, clause) for index, analysis in enumerate(analyses) for clause in analysis.clauses]
    texts = [Readable(analyses[index].text[clause.start : clause.end]).text for index, clause in clauses]
    vectors = np.frombuffer(b"".join(analysis.vectors for analysis in analyses), np.int8).reshape(-1, VECTOR_SIZE)
    hits: list[dict[tuple[int, int], Topic]] = [{} for _ in analyses]
    for found in sorted(match(texts, vectors), key=lambda found: found.strength):  # the best is written last
        index, clause = clauses[found.clause]
        sentences = analyses[index].sentences
        where = sentences[bisect_right(sentences, clause.start, key=lambda s: s.start) - 1] if sentences else clause
        topic = Topic(names[found.topic], clause.sentiment, clause.confidence, where.start, where.end)
        hits[index][where.start, found.topic] = topic
    return [tuple(found[key] for key in sorted(found)) for found in hits]


def _stance(model: JointModel, question: str) -> Stance:
    words = Readable(question[:LONGEST_QUESTION]).text.replace("_", " ")
    return list(Stance)[int(model.describe([words])[0, channels.STANCE].argmax())]


def _phrase(model: JointModel, phrase: str) -> _Phrase:
    (described,) = model.describe([phrase], "topic")
    negative = probabilities(model.describe([phrase])[0, channels.CLAUSE_KIND].tolist())[0]
    complains = negative >= 0.9 and " " in phrase.strip() and ":" not in phrase  # a colon joins a subject and its hint
    words = set() if NEGATION.search(phrase) else lemmas(phrase)  # the lemma of "doesn't" is "do"
    return _Phrase(stored(described[channels.MEANING]), float(described[channels.BREADTH]), words, complains)
