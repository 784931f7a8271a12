"""Sentences of the pool whose every clause and term is model-labelled. `checked.tsv` holds checksums, not text."""

from collections.abc import Sequence
from typing import NamedTuple

from aspectra.labelled.example import AspectLabel
from aspectra.results import SENTIMENTS
from aspectra.text.clauses import clause_spans
from recipes.clauses.labels import HERE, KIND_MARKS, checksum, table

VAGUE_MARKS = str.maketrans("npq", "-+?")


class Checked(NamedTuple):
    corpus: str
    text: str
    marks: str  # one of KIND_MARKS for each clause
    specific: list[bool]
    terms: list[AspectLabel]


def read_checked(pool: Sequence[tuple[str, str]], use: str) -> list[Checked]:
    """`use` is "training" or "development". The latter are a random draw; most of the former were found hard."""
    texts, found = {(corpus, checksum(text)): text for corpus, text in pool}, []
    for own_use, corpus, sentence, marks, terms in table(HERE / "checked.tsv"):
        text = texts.get((corpus, sentence))
        if own_use == use and text and len(clause_spans(text)) == len(marks):
            specific = [mark in "-+?" for mark in marks]
            found.append(Checked(corpus, text, marks.translate(VAGUE_MARKS), specific, [*map(_term, terms.split())]))
    return found


def _term(written: str) -> AspectLabel:
    start, end, mark = written.split(":")
    return AspectLabel(int(start), int(end), SENTIMENTS[KIND_MARKS.index(mark)])
