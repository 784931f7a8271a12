"""Plain wordings for points, model-written. They find no points, and only name those whose reviews bear them out."""

from collections import Counter
from functools import cache
from pathlib import Path
from typing import NamedTuple

from aspectra.results import Kind
from aspectra.text.lemmas import lemmas

WORDINGS = Path(__file__).with_name("wordings")  # a file for each language
_ENGLISH_GRAMMAR = """
    a an the be have do get not can cannot too very so of to in on at for with from by after up out it there
    than as and or add more poor bad faulty good great
"""
GRAMMAR_SHARE = 0.015  # in other languages, a word is grammar if this share of the wordings have it


class Wording(NamedTuple):
    text: str
    subject: str
    words: frozenset[str]


@cache
def wordings(kind: Kind, language: str = "en") -> list[Wording]:
    return [
        Wording(text, subject, frozenset(lemmas(text, language) - grammar(language)))
        for of, subject, text, *_ in _rows(language)
        if of == kind
    ]


@cache
def grammar(language: str) -> frozenset[str]:
    """The lemmas that a wording may add to the reviews' own words."""
    if language == "en":
        return frozenset(_ENGLISH_GRAMMAR.split())
    rows = _rows(language)
    uses = Counter(word for _, of, text, _ in rows for word in lemmas(text, language) - lemmas(of, language))
    return frozenset(word for word, count in uses.items() if count >= GRAMMAR_SHARE * len(rows))


def _rows(language: str) -> list[list[str]]:
    """None for a language that only a user's own model reads."""
    path = next((path for path in WORDINGS.iterdir() if path.stem == language), None)
    return [line.split("\t") for line in path.read_text(encoding="utf-8").splitlines()[1:]] if path else []
