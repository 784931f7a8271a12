"""The model-labelled clauses. `labels/` holds checksums and labels; the text comes from the corpora."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from aspectra.labelled.example import text_key
from aspectra.text.clauses import clause_spans
from recipes.clauses.corpora import reviews, sentences

HERE = Path(__file__).parent
KIND_MARKS = "-0+?"  # in the order of the channels


class Label(NamedTuple):
    mark: str  # one of KIND_MARKS
    subject: str = ""
    statement: str = ""  # empty for a vague clause
    headline: bool = False  # its own words would do as the name of a point


class Labelled(NamedTuple):
    corpus: str
    review: int
    side: str | None
    text: str  # one sentence
    clauses: list[tuple[str, Label]]


def checksum(clause: str) -> str:
    return hashlib.sha256(text_key(clause).encode()).hexdigest()[:8]


def table(path: Path) -> list[list[str]]:
    """The rows of a tab-separated file, below its header."""
    return [line.split("\t") for line in path.read_text(encoding="utf-8").splitlines()[1:]]


def read_labelled(data: Path) -> Iterator[Labelled]:
    for path in sorted(HERE.glob("labels/*.tsv")):
        labels: dict[int, dict[str, Label]] = defaultdict(dict)
        for review, clause, mark, subject, statement in table(path):
            labels[int(review)][clause] = Label(mark[0], subject, statement, mark.endswith("*"))
        for number, review in zip(range(max(labels) + 1), reviews(data, path.stem), strict=False):
            for sentence in sentences(review.text) if number in labels else ():
                texts = [sentence[start:end] for start, end in clause_spans(sentence)]
                if all(checksum(text) in labels[number] for text in texts):
                    clauses = [(text, labels[number][checksum(text)]) for text in texts]
                    yield Labelled(path.stem, number, review.side, sentence, clauses)
