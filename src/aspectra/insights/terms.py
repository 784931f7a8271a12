"""Which terms mean the same. `benchmarks/term_groups.py` scores the thresholds on a model."""

import html
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import simplemma

from aspectra.insights.tables import Array
from aspectra.runtime.channels import unit
from aspectra.text.lemmas import lemmas

SAME = 0.85  # the cosine at which any two terms are one theme
ALIKE = 0.7  # and two that start as one word: "charge" and "charging", "mic" and "microphone"
TRANSLATED = 0.7  # and two in different languages
PLURAL = 0.45  # and a word and its plural, which "customs" is not
ADDS_LITTLE = 0.25  # how much nearer "battery life" must be to "battery" than to "life", to be about the battery

_DETERMINERS = {"the", "a", "an", "this", "my", "our", "their", "its"}
# What unrelated nouns have in common is taken from every vector, so that unrelated terms have a cosine near 0.
_ANY_NOUNS = "hill clock uncle bridge letter engine tulip salary piano winter ladder lawyer carpet ocean sugar idea"


def term_words(term: str) -> list[str]:
    """Without what never changes the subject: "the quality of the sound" is about the sound."""
    words = re.findall(r"[^\W_]+[+#]*", html.unescape(term).casefold())
    while len(words) > 1 and words[0] in _DETERMINERS:
        del words[0]
    if len(words) > 2 and words[:2] == ["quality", "of"]:
        return term_words(" ".join(words[2:]))
    return words[:-1] if len(words) > 1 and words[-1] == "quality" else words or [term]


def term_form(term: str) -> str:
    """Equal for spellings that differ in case, hyphens or spacing."""
    return "".join(term_words(term))


def term_key(term: str) -> str:
    """Equal for spellings that differ in number too. Never shown: "windows" becomes "window"."""
    return "".join(map(_singular, term_words(term)))


@lru_cache(maxsize=50_000)
def _singular(word: str) -> str:
    # Only plurals: the lemma of "setting" or "building" is a verb that means something else.
    return simplemma.lemmatize(word, lang="en", low_memory=True).casefold() if word.endswith("s") else word


class _Term(NamedTuple):
    words: tuple[str, ...]
    language: str

    @property
    def text(self) -> str:
        text = " ".join(self.words)
        return text.title() if self.language == "de" else text

    @property
    def stem(self) -> object:
        """Equal for the forms of a word. In English a plural may be another thing, as "glasses" are."""
        return self if self.language == "en" else (self.language, frozenset(lemmas(self.text, self.language)))

    def parts(self) -> tuple["_Term", "_Term"]:
        """All but the last word, and that word."""
        return _Term(self.words[:-1], self.language), _Term(self.words[-1:], self.language)


def leaders(
    terms: Sequence[str], languages: Sequence[str], embed: Callable[[Sequence[str], Sequence[str]], Array]
) -> list[int]:
    """For terms from the commonest down, the index of the one that each joins, which may be its own."""
    if len(terms) < 2:
        return list(range(len(terms)))
    whole = [_Term(tuple(term_words(term)), language) for term, language in zip(terms, languages, strict=True)]
    parts = sorted({part for term in whole for part in (term, *term.parts()) if part.words})
    vectors = embed([part.text for part in parts], [part.language for part in parts])
    nouns = _ANY_NOUNS.split()
    vector = dict(zip(parts, unit(vectors - embed(nouns, ["en"] * len(nouns)).mean(0)), strict=True))
    cores = [_core(term, vector) for term in whole]
    # A bare form may be ambiguous where an inflected one is not, so all forms of a word share their mean.
    forms = defaultdict(list)
    for core in cores:
        forms[core.stem].append(vector[core])
    matrix = unit(np.array([np.mean(forms[core.stem], axis=0) for core in cores]))
    cosines = matrix @ matrix.T
    joined = list(range(len(terms)))
    for index in range(1, len(terms)):
        near = np.flatnonzero(cosines[index, :index] >= PLURAL)
        for other in near[np.argsort(-cosines[index, near], kind="stable")].tolist():
            if joined[other] == other and _one_theme(cores[index], cores[other], cosines[index, other]):
                joined[index] = other
                break
    return joined


def _core(term: _Term, vector: dict[_Term, Array]) -> _Term:
    """A term without its last word, if that only names a measure of the rest."""
    if len(term.words) < 2 or term.words[-1].isdigit():
        return term
    rest, last = (vector[term] @ vector[part] for part in term.parts())
    return term.parts()[0] if rest >= ALIKE and rest - last >= ADDS_LITTLE else term


def _one_theme(first: _Term, second: _Term, cosine: float) -> bool:
    keys = sorted((term_key(first.text), term_key(second.text)), key=len)
    if re.sub(r"\D", "", keys[0]) != re.sub(r"\D", "", keys[1]):  # "gate 4" is never "gate 5"
        return False
    if first.language != second.language:
        return bool(cosine >= TRANSLATED)
    stem = keys[0] if len(keys[0]) < 5 else keys[0].removesuffix("e")
    one_word = len(first.words) == len(second.words) == 1 and keys[1].startswith(stem)
    return bool(cosine >= (PLURAL if keys[0] == keys[1] else ALIKE if one_word else SAME))
