"""Running a joint model: one pass of the network for each sentence."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from aspectra.results import Stance
from aspectra.runtime import channels
from aspectra.runtime.decoder import Array, Decoder, Evidence
from aspectra.runtime.folder import GRAPH, TOKENIZER, Manifest
from aspectra.runtime.protocol import Passage, Reading, TopicPhrases
from aspectra.runtime.session import open_session
from aspectra.runtime.tokens import Window, windows

BATCH_TOKENS = 384  # each run reads all the weights, and larger batches fall out of the processor's cache
RUNS_TOGETHER = 16  # decoding between every two runs would find its own code out of that cache each time


def read_tokenizer(folder: Path) -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
    tokenizer.encode_special_tokens = True  # "[SEP]" in a review is just text
    return tokenizer


def marked_windows(tokenizer: Tokenizer, text: str, marker: str = Stance.NONE) -> list[Window]:
    """The windows of a text, each with its marker if the model knows it."""
    parts = list(windows(tokenizer, text))
    if marker in channels.MARKERS and (token := tokenizer.token_to_id(channels.MARKERS[marker])) is not None:
        for window in parts:
            window.ids[0] = token
    return parts


def run_by_length(session: Any, sentences: Sequence[Sequence[int]]) -> Iterator[tuple[list[int], Array]]:
    """(indices, channels) for batches of equal length: without padding, no sentence can affect another."""
    by_length: dict[int, list[int]] = defaultdict(list)
    for index, ids in enumerate(sentences):
        by_length[len(ids)].append(index)
    for length, indices in by_length.items():
        batches = -(-len(indices) * length // BATCH_TOKENS)
        for batch in filter(None, (indices[first::batches] for first in range(batches))):
            yield batch, session.run(None, {"ids": np.array([sentences[index] for index in batch], np.int64)})[0]


class JointModel:
    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self._session = open_session(folder / GRAPH)
        self._tokenizer = read_tokenizer(folder)
        self._decoder = Decoder(manifest)
        # Not of a method: that would be a cycle, and keep a dropped model in memory until the next collection.
        self._phrase_vector = lru_cache(maxsize=4096)(partial(_encode_phrase, self._session, self._tokenizer))

    def read(self, passages: Sequence[Passage], topics: TopicPhrases) -> list[Reading]:
        topic_of = [index for index, phrases in enumerate(topics) for _ in phrases]
        vectors = np.array([self._phrase_vector(p) for phrases in topics for p in phrases]) if topics else None
        split = [marked_windows(self._tokenizer, passage.text, passage.stance) for passage in passages]
        places = [(passage, number) for passage, parts in enumerate(split) for number in range(len(parts))]
        waiting: dict[int, dict[int, Evidence]] = defaultdict(dict)  # passage -> window -> what was said of it
        readings: dict[int, Reading] = {}
        runs = run_by_length(self._session, [window.ids for parts in split for window in parts])
        while finished := list(islice(runs, RUNS_TOGETHER)):
            for indices, output in finished:
                for index, evidence in zip(indices, self._decoder.evidence(output, vectors), strict=True):
                    passage, number = places[index]
                    waiting[passage][number] = evidence
            # Decoded as soon as they are whole: a chunk's channels would weigh as much as the model.
            whole = {p: waiting.pop(p) for p in list(waiting) if len(waiting[p]) == len(split[p])}
            ready = [(passages[p], [(w, said[n]) for n, w in enumerate(split[p])]) for p, said in whole.items()]
            readings.update(zip(whole, self._decoder.readings(ready, topic_of), strict=True))
        return [readings[index] for index in range(len(passages))]

    def describe(self, phrases: Sequence[str], marker: str = Stance.NONE) -> Array:
        """[phrases, channels]: each short phrase's channels, averaged over its words."""
        described = np.zeros((len(phrases), channels.CLAUSE_WIDTH), np.float32)
        ids = [marked_windows(self._tokenizer, phrase, marker)[0].ids for phrase in phrases]
        for indices, output in run_by_length(self._session, ids):
            described[indices] = output[:, 1:-1].sum(1) / max(output.shape[1] - 2, 1)
        return described


def _encode_phrase(session: Any, tokenizer: Tokenizer, phrase: str) -> Array:
    ids = next(windows(tokenizer, phrase)).ids
    _, output = next(run_by_length(session, [ids]))
    # In double precision, a topic's rounded scores do not depend on how many others share the product.
    vector: Array = channels.name_vectors(output, np.ones((1, len(ids)), np.float64))[0]
    return vector
