"""Hiding e-mail addresses, phone numbers and account numbers in the text that a report shows."""

import re
from collections.abc import Iterator

from aspectra.text.markup import Readable

MASK = "•"

_EMAIL = re.compile(r"[\w.+'%-]{1,64} ?[@＠] ?[\w-]{1,63}(?:\.[\w-]{1,63}){0,8}\.[^\W\d_]{2,24}")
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
    | \b [A-Z]{{2}}\d\d (?: \ ?[A-Z]{{4}} )? (?: \ ?[A-Z]?\d ){{8,30}}  # an IBAN
    | [+(]{{0,2}} \d (?: (?:[^\S\n]|[()./\-‐-–]){{0,3}} \d ){{7,}}
    | \b \d{{3}}-\d{{4}} \b  # a local phone number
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
