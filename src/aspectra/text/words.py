"""Whole words in a text."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache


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
    while start > 0 and joins_word(text[start - 1]) and joins_word(text[start]):
        start -= 1
    while end < len(text) and joins_word(text[end]) and joins_word(text[end - 1]):
        end += 1
    return start, end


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
