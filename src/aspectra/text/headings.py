"""Headings inside a review, such as "Cons:". What one means is for the model to judge."""

import re

# A few words before a colon, but not the colon of a time or an address. Chinese and Japanese also use 【】.
_HEADING = re.compile(r"[\W_]{0,8}([^\W\d_][^:.,!\n\d：。，、！،】]{0,50}?)(?:[ \xa0*_\]】]*[:：](?!//)|】)")


def heading_of(text: str, start: int, end: int) -> tuple[str, int] | None:
    """The heading with which the sentence at text[start:end] opens, if any, and how much of the sentence it takes."""
    match = _HEADING.match(text, start, end)
    return (match[1], match.end() - start) if match else None
