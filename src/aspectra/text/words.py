"""Whole words in a text."""

import re
import unicodedata
from collections.abc import Iterator, Sequence, Set
from functools import lru_cache

NEGATION = re.compile(r"n['’]t\b", re.IGNORECASE)
_WORD = re.compile(r"\w+(?:'\w+)?")


def joins_word(character: str) -> bool:
    """Whether a word runs on through this character. In scripts written without spaces, it never does."""
    if character < "\x80":
        return character.isalnum()
    unspaced = "\u0e00" <= character < "\u10a0" or "\u2e80" <= character < "\ua000"
    return not unspaced and unicodedata.category(character)[0] in "LMN"


def whole_words(text: str, start: int, end: int) -> tuple[int, int]:
    """The span without white space at its edges, widened to the ends of any word that it cuts."""
    while start < end - 1 and text[start].isspace():
        start += 1
    while start > 0 and _inside_word(text, start):
        start -= 1
    while end < len(text) and _inside_word(text, end):
        end += 1
    return start, end


def _inside_word(text: str, cut: int) -> bool:
    """The apostrophe of "can't" is inside the word, so that an opinion keeps its negation. That of "chef's" is not."""
    if joins_word(text[cut - 1]) and joins_word(text[cut]):
        return True
    return ("'" in (text[cut - 1], text[cut]) or "’" in (text[cut - 1], text[cut])) and bool(
        NEGATION.search(text, max(cut - 2, 0), cut + 3)
    )


def lemmas(text: str) -> set[str]:
    """The words of an English text, without their inflection."""
    return set().union(*map(_piece_lemmas, text.split()))


def texts_with(texts: Sequence[str], wanted: Set[str]) -> dict[str, set[int]]:
    """For each of these lemmas, the texts that have it. Far quicker than `lemmas` for each, as texts share words."""
    split = [text.split() for text in texts]
    meant = {piece: found for piece in set().union(*split) if (found := wanted & _piece_lemmas(piece))}
    having: dict[str, set[int]] = {lemma: set() for lemma in wanted}
    for index, pieces in enumerate(split):
        for piece in meant.keys() & pieces:
            for lemma in meant[piece]:
                having[lemma].add(index)
    return having


@lru_cache(maxsize=50_000)
def _piece_lemmas(piece: str) -> frozenset[str]:
    """Of what stands between two spaces."""
    return frozenset(map(_lemma, _WORD.findall(piece.lower().replace("’", "'"))))


@lru_cache(maxsize=100_000)
def _lemma(word: str) -> str:
    import simplemma

    return simplemma.lemmatize(word.removesuffix("'s"), "en", low_memory=True).lower()


def occurrences(term: str, text: str) -> Iterator[tuple[int, int]]:
    """Every whole-word occurrence of `term`, in any letter case and with any spacing between its words."""
    position = 0
    while match := _pattern(term).search(text, position):
        start, end = match.span()
        cut_before = start > 0 and joins_word(text[start - 1]) and joins_word(text[start])
        cut_after = end < len(text) and joins_word(text[end]) and joins_word(text[end - 1])
        if cut_before or cut_after:
            position = start + 1
        else:
            position = end
            yield start, end


@lru_cache(maxsize=4096)
def _pattern(term: str) -> re.Pattern[str]:
    spellings = dict.fromkeys((term, unicodedata.normalize("NFC", term), unicodedata.normalize("NFD", term)))
    pattern = "|".join(r"\s+".join(map(re.escape, spelling.split())) for spelling in spellings)
    return re.compile(re.sub("['’]", "['’]", pattern), re.IGNORECASE)
