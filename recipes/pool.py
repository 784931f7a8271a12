"""The sentences that the teachers label: the gold ones, corpus sentences from every domain, and rewritten copies."""

import gzip
import json
import re
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

from aspectra.labelled.example import text_key
from aspectra.text.markup import Readable
from aspectra.text.sentences import sentence_spans
from recipes.gold import Gold, detokenised, reserved_keys
from recipes.variation import Variation

# The most sentences taken from the three large corpora; the others are used whole.
CAPS = {"restaurants_yelp": 400_000, "electronics_tablets": 380_000, "mix_hotels": 110_000}
# Rewritten copies of each sentence of a source. A quarter of a gold sentence's copies are left as they are.
COPIES = {
    "restaurants14": 20,
    "laptops14": 30,
    "mams": 20,
    "laptops16": 12,
    "acos_laptops": 8,
    "restaurants16": 8,
    "suggestions": 6,
    "requests": 40,
    "mix_airline": 1,
    "mix_app_store_games": 1,
    "mix_healthcare_nhs": 3,
}
OTHER_GOLD_COPIES, OTHER_CORPUS_COPIES = 2, 0.06
LONGEST = 300  # characters
_TURNS = re.compile(r"\b(but|though|although|however|except|not|never|no|than|too|wish|should|please)\b|n't", re.I)
_TABLET = re.compile(r"\b(tablet|kindle fire|kindle|ipad)\b", re.I)


class Pool(NamedTuple):
    sentences: list[tuple[str, str]]  # (source, text), shuffled, so that any prefix is a fair sample
    rated: list[tuple[str, str]]  # (sentiment, text) of the one-sentence reviews with one or five stars


def build_pool(data: Path, gold: list[Gold]) -> Pool:
    random = Random(0)
    reserved = reserved_keys(data) | {text_key(sentence.text) for sentence in gold if not sentence.for_training}
    taken = reserved | {text_key(sentence.text) for sentence in gold}
    training = [sentence for sentence in gold if sentence.for_training and len(sentence.text) < 1.5 * LONGEST]
    variation = Variation(training)
    pool = Pool([], [])

    def add_copies(sentence: Gold, copies: float) -> None:
        for _ in range(int(copies + random.random())):
            if text_key(text := variation.unlabelled(sentence, random)) not in reserved:
                pool.sentences.append((sentence.source, text))

    for sentence in training:
        copies = COPIES.get(sentence.source, OTHER_GOLD_COPIES)
        pool.sentences.extend([(sentence.source, sentence.text)] * max(copies // 4, 1))
        add_copies(sentence, 0.75 * copies)
    for path in sorted(data.glob("corpora/*.jsonl.gz")):
        source = path.name.split(".")[0]
        candidates = list(_new_sentences(path, taken, random))
        for _, text, verdict in sorted(candidates)[: CAPS.get(source)]:
            pool.sentences.append((source, text))
            add_copies(Gold(text, source), COPIES.get(source, OTHER_CORPUS_COPIES))
            pool.rated.extend([(verdict, text)] * bool(verdict))
    random.shuffle(pool.sentences)
    return pool


def _new_sentences(path: Path, taken: set[str], random: Random) -> Iterator[tuple[float, str, str]]:
    """(rank, text, verdict or ""). The rank favours complaints, contrast and negation, and a review's opening."""
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        for review in map(json.loads, lines):
            text = Readable(detokenised(review["text"]) if "_tok" in path.name else review["text"]).text
            if "tablets" in path.name and random.random() < 0.4:  # there is no corpus of laptop reviews
                text = _TABLET.sub(random.choice(("laptop", "laptop", "computer", "MacBook")), text)
            spans = sentence_spans(text)
            verdict = {1: "negative", 5: "positive"}.get(review["rating"], "") if len(spans) == 1 else ""
            for index, (start, end) in enumerate(spans):
                sentence = " ".join(text[start:end].split())
                if len(sentence) <= LONGEST and (key := text_key(sentence)) and key not in taken:
                    taken.add(key)
                    weight = 1 + bool(_TURNS.search(sentence)) + ((review["rating"] or 5) <= 3) + (index == 0)
                    yield 0 if verdict else random.expovariate(weight), sentence, verdict
