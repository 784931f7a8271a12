"""Running a word-vector model (one of the papers' networks). It judges spans; a joint model finds them."""

import json
import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from aspectra.runtime.folder import GRAPH, Manifest
from aspectra.runtime.protocol import Mention, Model, Passage, Reading, TopicPhrases, probabilities
from aspectra.runtime.session import open_session
from aspectra.runtime.tokens import Span, nearest_token, tokens_within

WORDS, VECTORS = "words.json", "vectors.npy"  # row 0 is for unknown words, and is zero
LONGEST_SENTENCE = 128  # words; a longer one is read in stretches around its aspects
MOST_ASPECTS = 32  # in one stretch

# As GloVe's corpus was cut: "didn't" is "did" and "n't".
_WORD = re.compile(r"[^\W_]+?(?=n['’]t\b)|n['’]t\b|['’](?:s|m|d|re|ve|ll)\b|\d+(?:[.,]\d+)+|[^\W_]+|\.\.\.|\S", re.I)


class Inputs(NamedTuple):
    """What every paper's network reads: one row for each aspect. NumPy arrays here, tensors in training."""

    words: Any  # [aspects, length, size] word vectors
    real: Any  # [aspects, length], 1 at a word and 0 at padding
    aspect: Any  # [aspects, length], 1 at the aspect's words; all 0 for an implicit target
    peers: Any  # [aspects, most], the rows of all the aspects of the same sentence in order, this one included
    peer_real: Any  # [aspects, most], 0 at padding


def split_words(text: str) -> tuple[list[str], list[Span]]:
    matches = list(_WORD.finditer(text))
    return [match[0].lower().replace("’", "'") for match in matches], [match.span() for match in matches]


def word_range(offsets: Sequence[Span], span: Span) -> Span:
    """(first, stop) of the words that a span touches."""
    words = tokens_within(offsets, *span) or [nearest_token(offsets, span[0])]
    return words[0], words[-1] + 1


def arrange(sentences: Sequence[tuple[Sequence[int], Sequence[Span]]]) -> Inputs:
    """For (word ids, aspects' word ranges) of each sentence. `words` holds ids, still to be looked up."""
    count = sum(len(ranges) for _, ranges in sentences)
    length, most = (max(len(sentence[part]) for sentence in sentences) for part in (0, 1))
    shapes = [(length, np.int64), (length, np.float32), (length, np.float32), (most, np.int64), (most, np.float32)]
    inputs = Inputs(*(np.zeros((count, width), kind) for width, kind in shapes))
    top = 0
    for ids, ranges in sentences:
        rows = slice(top, top + len(ranges))
        inputs.words[rows, : len(ids)], inputs.real[rows, : len(ids)] = ids, 1
        inputs.peers[rows, : len(ranges)], inputs.peer_real[rows, : len(ranges)] = range(rows.start, rows.stop), 1
        for row, (first, stop) in enumerate(ranges, top):
            inputs.aspect[row, first:stop] = 1
        top = rows.stop
    return inputs


class WordVectorModel:
    def __init__(self, folder: Path, manifest: Manifest, open_finder: Callable[[], Model]) -> None:
        self._session = open_session(folder / GRAPH)
        self._input_names = [given.name for given in self._session.get_inputs()]
        self._ids = {word: index for index, word in enumerate(json.loads((folder / WORDS).read_bytes()), 1)}
        self._vectors: NDArray[Any] = np.load(folder / VECTORS, mmap_mode="r", allow_pickle=False)
        self._temperature = manifest.thresholds.temperature
        self._open_finder = open_finder

    @cached_property
    def _finder(self) -> Model:
        return self._open_finder()

    def read(self, passages: Sequence[Passage], topics: TopicPhrases) -> list[Reading]:
        unmarked = [passage for passage in passages if passage.spans is None]
        found = dict(zip(unmarked, self._finder.read(unmarked, ()) if unmarked else (), strict=True))
        readings = []
        for passage in passages:
            mentions = (
                found[passage].mentions if passage.spans is None else [Mention(*span, []) for span in passage.spans]
            )
            scores = self._judge(passage.text, [(mention.start, mention.end) for mention in mentions])
            readings.append(
                Reading([Mention(m.start, m.end, s, m.overall) for m, s in zip(mentions, scores, strict=True)])
            )
        return readings

    def _judge(self, text: str, spans: Sequence[Span]) -> list[list[float]]:
        """`spans` are in order."""
        words, offsets = split_words(text) if spans else ([], [])
        ids = [self._ids.get(word, 0) for word in words] or [0]
        ends = [end for _, end in offsets]
        scores: list[list[float]] = []
        while len(scores) < len(spans):
            first = bisect_right(ends, spans[len(scores)][0])
            start = max(0, min(first - LONGEST_SENTENCE // 4, len(ids) - LONGEST_SENTENCE))
            stretch = slice(start, start + LONGEST_SENTENCE)
            # The aspects near a stretch's end wait for the next one, where they have words on both sides.
            reach = len(text) if stretch.stop >= len(ids) else ends[stretch.stop - LONGEST_SENTENCE // 4]
            here = [span for span in spans[len(scores) : len(scores) + MOST_ASPECTS] if span[0] <= reach]
            inputs = arrange([(ids[stretch], [word_range(offsets[stretch], span) for span in here])])
            feed = inputs._replace(words=self._vectors[inputs.words].astype(np.float32))._asdict()
            (logits,) = self._session.run(None, {name: feed[name] for name in self._input_names})
            scores += [probabilities(row, self._temperature) for row in logits.tolist()]
        return scores
