"""Words without their inflection, as keys to compare them by. They are never shown."""

import re
import unicodedata
from collections.abc import Sequence, Set
from functools import lru_cache

from aspectra.text.scripts import ARABIC_MARKS, HAN, HANGUL, HIRAGANA, KATAKANA, UNSPACED
from aspectra.text.words import bare_term

# Stemmers, because simplemma's dictionaries for these take 126 MB and four seconds to open.
_STEMMERS = {
    "ar": "arabic",
    "de": "german",
    "es": "spanish",
    "fr": "french",
    "id": "indonesian",
    "it": "italian",
    "nl": "dutch",
    "pl": "polish",
    "pt": "portuguese",
    "ru": "russian",
    "tr": "turkish",
}
SHORTEST_STEM = 3
_ENGLISH_WORD = re.compile(r"\w+(?:'\w+)?")
_WORD = re.compile(rf"([{HAN}]+|[{HIRAGANA}]{{2,}})|([{HANGUL}]+)|([{KATAKANA}]+|[^\W{UNSPACED}{HANGUL}]+)")
_UNWRITTEN = re.compile(f"[{ARABIC_MARKS}\u0640\u0307]|\\bو(?=ال)")
_ACCENTS = re.compile("[\u0300-\u036f]")


def lemmas(text: str, language: str | None = "en") -> set[str]:
    return {lemma for piece in text.split() for lemma in piece_lemmas(piece, language)}


def texts_with(texts: Sequence[str], wanted: Set[str], language: str | None = "en") -> dict[str, set[int]]:
    """For each of these lemmas, the texts that have it. Far quicker than `lemmas` for each, as texts share words."""
    split = [text.split() for text in texts]
    meant = {piece: found for piece in set().union(*split) if (found := wanted & piece_lemmas(piece, language))}
    having: dict[str, set[int]] = {lemma: set() for lemma in wanted}
    for index, pieces in enumerate(split):
        for piece in meant.keys() & pieces:
            for lemma in meant[piece]:
                having[lemma].add(index)
    return having


def is_english_vocabulary(text: str) -> bool:
    import simplemma

    return all(simplemma.is_known(word, "en", low_memory=True) for word in re.findall(r"[^\W\d_]+", text))


@lru_cache(maxsize=50_000)
def piece_lemmas(piece: str, language: str | None) -> frozenset[str]:
    """Of what stands between two spaces. In Chinese characters and in hiragana, every two neighbours make one."""
    if language in ("en", None):
        return frozenset(map(_english_lemma, _ENGLISH_WORD.findall(piece.lower().replace("’", "'"))))
    found = set()
    for unspaced, korean, word in _WORD.findall(_UNWRITTEN.sub("", unicodedata.normalize("NFKC", piece).lower())):
        if unspaced:
            found |= {unspaced[start : start + 2] for start in range(max(len(unspaced) - 1, 1))}
        elif korean:  # endings are many, and the first two syllables mostly tell the word
            found.add(korean[: min(bare_term(korean, 0, len(korean), "ko")[1], 2)])
        else:
            found.add(_stem(word, language))
    return frozenset(found)


@lru_cache(maxsize=100_000)
def _english_lemma(word: str) -> str:
    import simplemma

    return simplemma.lemmatize(word.removesuffix("'s"), "en", low_memory=True).lower()


@lru_cache(maxsize=100_000)
def _stem(word: str, language: str) -> str:
    """Without accents, which many leave out."""
    import snowballstemmer

    # A stemmer keeps state, so threads cannot share one.
    stem = snowballstemmer.stemmer(_STEMMERS[language]).stemWord(word) if language in _STEMMERS else word
    return _ACCENTS.sub("", unicodedata.normalize("NFD", stem if len(stem) >= SHORTEST_STEM else word))
