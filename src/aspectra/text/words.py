"""Whole words in a text."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from aspectra.text.scripts import HAN, HANGUL, KATAKANA, THAI, UNSPACED, UNSPACED_WORD

NEGATION = re.compile(r"n['’]t\b", re.IGNORECASE)
_COUNTED = re.compile(
    rf"{UNSPACED_WORD}|[{THAI}]{{1,4}}|[^\s{UNSPACED}{THAI}\u3001-\u3004\u3008-\u303f\uff01-\uff0f\uff1a-\uff1f]+"
)
# Thai to Burmese, and Korean too: a particle is written onto its noun, and reviewers leave out many spaces.
_WITHOUT_EDGES = re.compile(f"[\u0e00-\u109f\u2e80-\u33ff{UNSPACED}{HANGUL}]")
_ELIDED = re.compile(r"(?:[ld]|qu|un|(?:a|da|de|ne|su|que)ll|quest)?['’](?P<term>.+)", re.IGNORECASE)
_ATTACHED = {
    "fr": _ELIDED,
    "it": _ELIDED,
    "zh": re.compile("的?(?P<term>..+?)[的很也都]?"),
    "ja": re.compile(f"[のはがをも]?(?P<term>[{HAN}{KATAKANA}]+)[のはがをもにで]?"),
}
_ENDING = re.compile(f"(?<=[{HANGUL}])[{HANGUL}]+|(?<=[{HAN}し])し?(?:い|かった|くない|くて|く)")
_ARABIC_PREFIX = re.compile(r"(?<!\w)[وف]?(?:[بك]?ال|لل|[بل])?\Z")  # "and", "with", "the"


def joins_word(character: str) -> bool:
    """Whether a word runs on through this character. In scripts written without spaces, it never does."""
    if character < "\x80":
        return character.isalnum()
    return not _WITHOUT_EDGES.match(character) and unicodedata.category(character)[0] in "LMN"


def whole_words(text: str, start: int, end: int) -> tuple[int, int]:
    """The span without white space at its edges, widened to the ends of any word that it cuts."""
    while start < end - 1 and text[start].isspace():
        start += 1
    while start < end - 1 and text[end - 1].isspace():
        end -= 1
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


def whole_opinion(text: str, start: int, end: int) -> tuple[int, int]:
    """Like `whole_words`, and with the ending that a Korean or Japanese adjective cannot be read without."""
    start, end = whole_words(text, start, end)
    if text[end - 1] > "\u3000" and (ending := _ENDING.match(text, end)):
        end = ending.end()
    while start > 0 and "가" <= text[start] <= "힣" and "가" <= text[start - 1] <= "힣":
        start -= 1
    return start, end


def bare_term(text: str, start: int, end: int, language: str | None) -> tuple[int, int]:
    """A term's span without an article or particle that shares a token with it: "l'hôtel", "가격이", "的服务"."""
    if language == "ko" and end - start > 1 and not text[end : end + 1].isalpha():
        last, particle = text[end - 2], text[end - 1]
        closed = (ord(last) - ord("가")) % 28 > 0  # a particle's form depends on whether a consonant comes before it
        if "가" <= last <= "힣" and particle in ("이은을" if closed else "가는를"):
            return start, end - 1
    if language in _ATTACHED and (bare := _ATTACHED[language].fullmatch(text, start, end)):
        return bare.span("term")
    return start, end


def word_count(text: str) -> int:
    return len(text.split() if text.isascii() else _COUNTED.findall(text))


def occurrences(term: str, text: str) -> Iterator[tuple[int, int]]:
    """Every whole-word occurrence of `term`, in any letter case and with any spacing between its words."""
    position = 0
    while match := _pattern(term).search(text, position):
        start, end = match.span()
        cut_before = start > 0 and joins_word(text[start - 1]) and joins_word(text[start])
        cut_after = end < len(text) and joins_word(text[end]) and joins_word(text[end - 1])
        if (cut_before and not _ARABIC_PREFIX.search(text, max(start - 4, 0), start)) or cut_after:
            position = start + 1
        else:
            position = end
            yield start, end


@lru_cache(maxsize=4096)
def _pattern(term: str) -> re.Pattern[str]:
    spellings = dict.fromkeys((term, unicodedata.normalize("NFC", term), unicodedata.normalize("NFD", term)))
    pattern = "|".join(r"\s+".join(map(re.escape, spelling.split())) for spelling in spellings)
    return re.compile(re.sub("['’]", "['’]", pattern), re.IGNORECASE)
