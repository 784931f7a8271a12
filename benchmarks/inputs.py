"""Distinct review texts to time on, drawn from the raw corpora."""

import gzip
import json
import random
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from aspectra.text.sentences import sentence_spans

CORPORA = ("restaurants_yelp", "electronics_tablets", "mix_hotels")


def _reviews(data: Path) -> list[str]:
    reviews = []
    for name in CORPORA:
        with gzip.open(data / "corpora" / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
            reviews += [json.loads(line)["text"] for line in lines]
    distinct = list(dict.fromkeys(reviews))
    random.Random(0).shuffle(distinct)
    return distinct


def _sentences(reviews: list[str]) -> Iterator[str]:
    seen = set()
    for review in reviews:
        for start, end in sentence_spans(review):
            if (sentence := review[start:end]) not in seen:
                seen.add(sentence)
                yield sentence


def texts(data: Path, kind: str, count: int) -> list[str]:
    """`kind` is "short" for single sentences, or "long" for whole reviews."""
    reviews = _reviews(data)
    found = reviews[:count] if kind == "long" else list(islice(_sentences(reviews), count))
    if len(found) < count:
        raise SystemExit(f"The corpora hold only {len(found):,} distinct {kind} texts.")
    return found


def write_texts(path: Path, reviews: list[str]) -> Path:
    path.write_text("".join(json.dumps({"text": text}) + "\n" for text in reviews), encoding="utf-8")
    return path
