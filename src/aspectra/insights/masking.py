"""Hiding e-mail addresses, phone numbers and account numbers in the text that a report shows."""

import re

_PRIVATE = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+|\+?\(?\d(?:[ ().-]{0,2}\d){8,}")


def masked(text: str) -> str:
    """The same length, so that offsets hold."""
    return _PRIVATE.sub(lambda match: "•" * len(match[0]), text)
