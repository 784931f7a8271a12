"""Which terms mean the same."""

import html
import re
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
import simplemma

from aspectra.insights.tables import Array

_DETERMINERS = {"the", "a", "an", "this", "my", "our", "their", "its"}

SAME = 0.9  # the cosine at which two terms are one theme


def term_words(term: str) -> list[str]:
    words = re.findall(r"[^\W_]+[+#]*", html.unescape(term).casefold())
    while len(words) > 1 and words[0] in _DETERMINERS:
        del words[0]
    return words


def term_key(term: str) -> str:
    """Equal for spellings that differ in case, number, hyphens or spacing. Never shown: "windows" becomes "window"."""
    return "".join(map(_singular, term_words(term))) or term


@lru_cache(maxsize=50_000)
def _singular(word: str) -> str:
    # Only plurals: the lemma of "setting" or "building" is a verb that means something else.
    return simplemma.lemmatize(word, lang="en", low_memory=True).casefold() if word.endswith("s") else word


def leaders(terms: Sequence[str], embed: Callable[[Sequence[str]], Array]) -> list[int]:
    """For terms from the commonest down, the index of the one that each joins, which may be its own."""
    if not terms:
        return []
    vectors = embed(terms)
    numbers = np.array([re.sub(r"\D", "", term) for term in terms])  # "gate 4" is never "gate 5"
    cosines = np.where(numbers[:, None] == numbers, vectors @ vectors.T, -1)
    joined = np.arange(len(terms))
    for index in range(1, len(terms)):
        near = np.where(joined[:index] == np.arange(index), cosines[index, :index], -1)
        if near.max() >= SAME:
            joined[index] = near.argmax()
    return list(joined.tolist())
