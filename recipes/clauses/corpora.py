"""The raw sentences of every corpus, without those of any test set or of the reviews on which points are scored."""

import csv
import gzip
import json
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

from aspectra.labelled.example import text_key
from aspectra.text.markup import Readable
from aspectra.text.sentences import sentence_spans
from recipes.gold import DISTINCTIVE, detokenised, read_gold, reserved_keys, sentence_keys
from recipes.variation import Variation

LONGEST = 260  # characters
# Sentences in the pool. Services get more than products, of which the starting model has seen plenty.
SERVICES = ("airline", "app_store", "cars", "employee", "fintech", "food_delivery", "healthcare", "saas", "shops")
SERVICES += ("steam", "telecom", "hotels", "fabsa", "yelp", "tablets")
FROM_SERVICES, FROM_PRODUCTS = 9000, 2500
# Rewritten copies of each labelled sentence, which keep the starting model's skill at contrast and negation.
COPIES, OTHER_COPIES = {"restaurants14": 4, "laptops14": 5, "mams": 3, "laptops16": 1}, 0.15


class Review(NamedTuple):
    text: str
    rating: int | None
    side: str | None = None  # "liked" or "disliked"


def corpus_names(data: Path) -> list[str]:
    names = sorted(path.name.split(".")[0] for path in data.glob("corpora/*.jsonl.gz"))
    return [*names, "fabsa", "sided_employee", "sided_hotels"]


def reviews(data: Path, corpus: str) -> Iterator[Review]:
    if corpus == "fabsa":
        with (data / "fabsa/fabsa.csv").open(encoding="utf-8", newline="") as file:
            yield from (Review(row["text"], 1 if ".-1" in row["labels"] else 5) for row in csv.DictReader(file))
        return
    path = data / (f"sided/{corpus.removeprefix('sided_')}" if "sided_" in corpus else f"corpora/{corpus}")
    with gzip.open(f"{path}.jsonl.gz", "rt", encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            if "text" in row:
                yield Review(detokenised(row["text"]) if "_tok" in corpus else row["text"], row["rating"])
            else:
                sides = (("liked", 5), ("disliked", 1))
                yield from (Review(row[side], rating, side) for side, rating in sides if row[side])


def sentences(review: str) -> list[str]:
    text = Readable(review).text
    return [" ".join(text[start:end].split()) for start, end in sentence_spans(text)]


def held_back(data: Path) -> set[str]:
    """The keys of the sentences that nothing here may be trained on."""
    keys = set()
    for path in data.glob("points/*.csv"):
        column = "full_comment" if path.stem == "abkpa_yelp" else "review"
        if path.with_suffix(".json").exists():
            column = json.loads(path.with_suffix(".json").read_bytes())["text_column"]
        with path.open(encoding="utf-8", newline="") as file:
            keys |= {key for row in csv.DictReader(file) for key in sentence_keys(Readable(row.get(column, "")).text)}
    return reserved_keys(data) | {key for key in keys if len(key) >= DISTINCTIVE}


def build_pool(data: Path) -> list[tuple[str, str]]:
    """(source, sentence), shuffled."""
    random, gold = Random(0), read_gold(data)
    reserved = held_back(data) | {text_key(sentence.text) for sentence in gold if not sentence.for_training}
    training = [g for g in gold if len(g.text) < LONGEST and reserved.isdisjoint(sentence_keys(g.text))]
    variation = Variation(training)
    pool = [
        (g.source, g.text) for g in training if g.source in COPIES or g.request is not None or random.random() < 0.5
    ]
    for sentence in training:
        for _ in range(int(COPIES.get(sentence.source, OTHER_COPIES) + random.random())):
            if text_key(text := variation.unlabelled(sentence, random)) not in reserved:
                pool.append((sentence.source, text))
    taken = reserved | {text_key(sentence.text) for sentence in gold}
    for corpus in corpus_names(data):
        full = len(pool) + (FROM_SERVICES if any(name in corpus for name in SERVICES) else FROM_PRODUCTS)
        for review in reviews(data, corpus):
            # Most reviews are happy, and complaints are what the report is read for.
            if (review.rating or 0) <= 3 or random.random() < 0.25:
                for sentence in sentences(review.text):
                    if len(sentence) <= LONGEST and (key := text_key(sentence)) and key not in taken:
                        taken.add(key)
                        pool.append((corpus, sentence))
            if len(pool) >= full:
                break
    random.shuffle(pool)
    return pool
