"""Hiding e-mail addresses, phone numbers and account numbers in the text that a report shows."""

import re
from collections.abc import Iterator

from aspectra.text.markup import Readable
from aspectra.text.scripts import HANGUL, UNSPACED

MASK = "•"

# An address ends where the Chinese, Japanese or Korean around it starts, with or without a space.
_LETTER = rf"[^\W{UNSPACED}{HANGUL}]"
_LABEL = rf"(?:{_LETTER}|[-－]){{1,63}}"
_EMAIL = re.compile(
    rf"(?:(?:{_LETTER}|[.．+'%－-]){{1,64}}|[{UNSPACED}{HANGUL}]{{1,4}}) ?[@＠] ?"
    rf"{_LABEL}(?:[.．]{_LABEL}){{0,8}}[.．](?:(?![\d_]){_LETTER}){{2,24}}"
)
_EMAIL_AT = re.compile("[@＠]")
_SEVERAL_DIGITS = re.compile(r"\d(?:\D{0,3}\d){6}")
_YEAR, _TIME = r"(?:19|20)\d\d", r"[012]?\d[.:][0-5]\d"
# Numbers that are long, but are what the writer is telling.
_HARMLESS = rf"""
    (?<![\d+]) (?:
        {_YEAR} [-./] [01]?\d [-./] [0-3]?\d
        | [0-3]?\d [-./] [0-3]?\d [-./] (?:19|20)?\d\d (?: \ ?[-–]\ ? [0-3]?\d [-./] [0-3]?\d [-./] (?:19|20)?\d\d )?
        | {_TIME} \ ?[-–]\ ? {_TIME}
        | {_YEAR} (?: \ ?[-–/]\ ? {_YEAR} )+
        | [1-9]\d{{0,2}} (?: [. ]\d{{3}} )* [. ]000 (?!\ \d)
        | [1-9]\d{{0,3}}0 \ ?[-–]\ ? [1-9]\d{{1,3}}00 (?!\ \d)
    ) (?![-./]?\d)
"""
_NUMBER = re.compile(
    rf"""
    (?P<harmless>{_HARMLESS})
    | (?<!{_LETTER}) [A-Z]{{2}}\d\d (?: \ ?[A-Z]{{4}} )? (?: \ ?[A-Z]?\d ){{8,30}}  # an IBAN
    | [+(＋（]{{0,2}} \d (?: (?:[^\S\n]|[()./\-‐-–（）－−ー]){{0,3}} \d ){{7,}}
    | (?<!{_LETTER}) \d{{3}}-\d{{4}} (?!{_LETTER})  # a local phone number
    """,
    re.VERBOSE,
)


def masked(text: str) -> str:
    """The same length, so that offsets hold."""
    readable = Readable(text)
    spans = list(_private(text))
    if readable.text != text:  # an entity may stand for the @ or for a space
        spans += [readable.to_original(*span) for span in _private(readable.text)]
    if not spans:
        return text
    characters = list(text)
    for start, end in spans:
        characters[start:end] = MASK * (end - start)
    return "".join(characters)


def _private(text: str) -> Iterator[tuple[int, int]]:
    # Most texts have neither, and these two searches are far quicker than the full ones.
    if _EMAIL_AT.search(text):
        yield from (match.span() for match in _EMAIL.finditer(text))
    if _SEVERAL_DIGITS.search(text):
        yield from (match.span() for match in _NUMBER.finditer(text) if not match["harmless"])
