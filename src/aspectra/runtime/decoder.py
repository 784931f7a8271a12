"""From the joint network's channels to terms, opinions, sentence labels and topics."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aspectra.results import Clause
from aspectra.runtime import channels
from aspectra.runtime.clauses import read_clauses
from aspectra.runtime.folder import Manifest
from aspectra.runtime.protocol import Mention, Passage, Reading, probabilities
from aspectra.runtime.terms import likely_terms
from aspectra.runtime.tokens import Span, Window, nearest_token, tokens_within
from aspectra.text.words import bare_term, whole_opinion, whole_words

Array = NDArray[Any]


class Evidence(NamedTuple):
    """What the network said about one window."""

    terms: list[Span]  # of tokens
    aspect_logits: Array  # [tokens, polarity and overall]
    links: Array  # [tokens, tokens]
    whole: list[float]  # sentence and request logits
    topics: list[tuple[int, float, list[float]]]  # (phrase, presence logit, polarity logits) of those present
    rows: Array  # [tokens, channels]


Parts = Sequence[tuple[Window, Evidence]]  # of one passage


class Decoder:
    def __init__(self, manifest: Manifest) -> None:
        self.thresholds = manifest.thresholds
        self.outputs = frozenset(manifest.outputs)

    def evidence(self, output: Array, phrases: Array | None) -> Iterator[Evidence]:
        """Do for a whole batch [windows, tokens, channels] all that can be done on arrays."""
        topics: list[list[tuple[int, float, list[float]]]] = [[] for _ in output]
        if phrases is not None:
            presence, polarity = channels.topic_logits(output, np.ones(output.shape[:2]), phrases)
            for row, phrase in np.argwhere(presence >= self.thresholds.topic).tolist():
                topics[row].append((phrase, presence[row, phrase], polarity[row, phrase].tolist()))
        return map(
            Evidence,
            likely_terms(output[..., channels.TAGS], self.thresholds.term),
            output[..., channels.POLARITY.start : channels.OVERALL.stop].copy(),
            channels.link_logits(output),
            output[..., channels.SENTENCE.start : channels.REQUEST.stop].mean(1).tolist(),
            topics,
            output,
        )

    def readings(self, passages: Sequence[tuple[Passage, Parts]], topic_of: Sequence[int]) -> list[Reading]:
        """Put together the windows of each passage. `topic_of` gives each phrase's topic."""
        readings = [self._reading(passage, parts, topic_of) for passage, parts in passages]
        if "clauses" in self.outputs:
            found = read_clauses((passage, [(w, e.rows) for w, e in parts]) for passage, parts in passages)
            for (passage, _), reading, (clauses, vectors) in zip(passages, readings, found, strict=True):
                reading.vectors = vectors
                reading.clauses = [
                    Clause(c.start, c.end, "neutral", 1.0, False, False) if c.end <= passage.heading else c
                    for c in clauses
                ]
        return readings

    def _reading(self, passage: Passage, parts: Parts, topic_of: Sequence[int]) -> Reading:
        if passage.spans is None:
            reading = Reading(self._found(passage, parts) if "terms" in self.outputs else [])
        else:
            reading = Reading([self._judged(passage.text, span, parts) for span in passage.spans])
        if "sentences" in self.outputs:
            whole = parts[0][1].whole if len(parts) == 1 else np.mean([e.whole for _, e in parts], axis=0).tolist()
            negative, neutral, positive, mixed, no, yes = whole
            neutral += self.thresholds.neutral_sentence
            reading.sentence_scores = probabilities((negative, neutral, positive, mixed))
            reading.request = "requests" in self.outputs and yes - no >= self.thresholds.request
        if passage.heading == len(passage.text):
            reading.sentence_scores, reading.request = [0.0, 1.0, 0.0, 0.0], False
        hits = [hit for _, evidence in parts for hit in evidence.topics]
        for phrase, _, polarity in sorted(hits, key=lambda hit: hit[1]):  # a topic's best match is written last
            reading.topics[topic_of[phrase]] = probabilities(polarity)
        return reading

    def _found(self, passage: Passage, parts: Parts) -> list[Mention]:
        mentions = []
        text, covered = passage.text, passage.heading
        for window, evidence in parts:
            for first, stop in evidence.terms:
                start, end = window.offsets[first][0], window.offsets[stop - 1][1]
                if not max(covered, window.core[0]) <= start < min(end, window.core[1]):
                    continue
                start, end = bare_term(text, *whole_words(text, start, end), passage.language)
                if any(map(str.isalnum, text[start:end])):
                    # By its characters, so that a term scores the same whether it was found or given.
                    mentions.append(self._mention(text, (start, end), window, evidence))
                    covered = end
        return mentions

    def _judged(self, text: str, span: Span, parts: Parts) -> Mention:
        window, evidence = parts[bisect_right(parts, span[0], lo=1, key=lambda part: part[0].core[0]) - 1]
        return self._mention(text, span, window, evidence)

    def _mention(self, text: str, span: Span, window: Window, evidence: Evidence) -> Mention:
        tokens = tokens_within(window.offsets, *span) or [nearest_token(window.offsets, span[0])]
        first, stop = tokens[0], tokens[-1] + 1
        *polarity, feature, overall = _mean_of_rows(evidence.aspect_logits, first, stop)
        polarity[1] += self.thresholds.neutral_aspect
        opinions: list[Span] = []
        if "opinions" in self.outputs:
            links = _mean_of_rows(evidence.links, first, stop)
            linked = [i for i, logit in enumerate(links) if logit >= self.thresholds.opinion and not first <= i < stop]
            opinions = _word_spans(text, window.offsets, linked)
        return Mention(
            *span,
            probabilities(polarity, self.thresholds.temperature),
            "overall" in self.outputs and overall - feature >= self.thresholds.overall,
            opinions,
        )


def _mean_of_rows(array: Array, first: int, stop: int) -> list[float]:
    mean: list[float] = (array[first] if stop - first == 1 else array[first:stop].sum(0) / (stop - first)).tolist()
    return mean


def _word_spans(text: str, offsets: Sequence[Span], tokens: Sequence[int]) -> list[Span]:
    """Neighbouring tokens, and tokens of one word, make one span."""
    spans: list[Span] = []
    previous = -2
    for token in tokens:
        if offsets[token][0] < offsets[token][1]:
            start, end = whole_opinion(text, *offsets[token])
            joins = spans and (token == previous + 1 or start <= spans[-1][1])
            spans.append((spans.pop()[0] if joins else start, end))
            previous = token
    return spans
