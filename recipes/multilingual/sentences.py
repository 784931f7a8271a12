"""A sentence in any language, with whatever is known about it."""

from collections.abc import Sequence
from typing import NamedTuple

from aspectra.labelled.example import AspectLabel, Span
from aspectra.results import SentenceSentiment, Stance

LANGUAGES = ("es", "pt", "fr", "de", "it", "nl", "pl", "ru", "tr", "id", "ar", "zh", "ja", "ko")
SIGNS = {"negative": "-", "neutral": "0", "positive": "+"}


class Part(NamedTuple):
    """A clause, or a whole sentence whose clauses are not known."""

    span: Span
    mark: str = ""  # one of KIND_MARKS, if it is known
    english: str = ""  # a translation or the gist, for the teacher to read
    vague: bool | None = None


class Sentence(NamedTuple):
    language: str
    text: str
    parts: Sequence[Part] = ()
    terms: Sequence[AspectLabel] = ()
    unmarked: float = 0.0  # how sure it is that the other words are no terms
    sentiment: SentenceSentiment | None = None
    stance: Stance = Stance.NONE


def whole(text: str, mark: str = "", english: str = "", vague: bool | None = None) -> list[Part]:
    return [Part((0, len(text)), mark, english, vague)]


def verdict(parts: Sequence[Part]) -> SentenceSentiment:
    sides = {part.mark.replace("?", "-") for part in parts} - {"0"}
    return "mixed" if len(sides) > 1 else {"-": "negative", "+": "positive"}[sides.pop()] if sides else "neutral"
