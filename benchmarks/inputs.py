"""Distinct review texts to time on, drawn from the raw corpora."""

import csv
import gzip
import json
import random
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from aspectra.text.sentences import sentence_spans

CORPORA = ("restaurants_yelp", "electronics_tablets", "mix_hotels")
TOPICS = ("price", "food", "service", "rooms", "noise", "battery life", "screen", "delivery", "long wait", "refund")
TOPICS += ("cleanliness", "location", "parking", "wifi", "sound", "setup", "apps", "rude staff", "portions", "booking")


def reviews_in(paths: Iterable[Path], most: int | None = None) -> list[str]:
    reviews = []
    for path in paths:
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            reviews += [json.loads(line)["text"] for line in islice(lines, most)]
    distinct = list(dict.fromkeys(reviews))
    random.Random(0).shuffle(distinct)
    return distinct


def _sentences(reviews: list[str], language: str = "en") -> Iterator[str]:
    seen = set()
    for review in reviews:
        for start, end in sentence_spans(review, language):
            if (sentence := review[start:end]) not in seen:
                seen.add(sentence)
                yield sentence


def texts(data: Path, kind: str, count: int) -> list[str]:
    """`kind` is "short" for single sentences, or "long" for whole reviews."""
    reviews = reviews_in(data / "corpora" / f"{name}.jsonl.gz" for name in CORPORA)
    found = reviews[:count] if kind == "long" else list(islice(_sentences(reviews), count))
    if len(found) < count:
        raise SystemExit(f"The corpora hold only {len(found):,} distinct {kind} texts.")
    return found


def in_many_languages(data: Path, kind: str, english: list[str]) -> list[str]:
    """With every second text replaced by one in another language, evenly from the multilingual corpora."""
    paths, foreign = sorted(data.glob("multilingual/corpora/*.jsonl.gz")), []
    for path in paths:
        reviews = reviews_in([path], len(english) // len(paths) + 1)
        foreign += reviews if kind == "long" else islice(_sentences(reviews, path.name[:2]), len(reviews))
    mixed = list(english)
    mixed[1::2] = random.Random(0).sample(foreign, len(english) // 2)
    return mixed


def write_texts(path: Path, reviews: list[str], column: str = "text") -> Path:
    path.write_text("".join(json.dumps({column: text}) + "\n" for text in reviews), encoding="utf-8")
    return path


def write_export(path: Path, reviews: list[str]) -> Path:
    """A CSV file with made-up users, dates, ratings and branches."""
    chance = random.Random(0)
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["user", "date", "rating", "branch", "review"])
        for row, review in enumerate(reviews):
            date = f"2026-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}"
            rows.writerow([f"u{row}", date, chance.randint(1, 5), f"Branch {chance.randint(1, 8)}", review])
    return path
