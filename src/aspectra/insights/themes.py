"""Grouping the spellings of terms into themes, and the file in which a user corrects the grouping."""

import html
import re
from collections import Counter
from pathlib import Path

import numpy as np
import simplemma

from aspectra.errors import AspectraError
from aspectra.files.text_files import read_lines
from aspectra.insights.collector import FEATURE, OVERALL, TOPIC, Collector
from aspectra.insights.storage import Array, Strings, first_equal

# "battery life" and "quality of the sound" are about the battery and the sound; "room service" is not about the room.
_MEASURES = {"life", "quality", "level"}
_FILLERS = {"the", "a", "an", "this", "my", "our", "their", "its", "overall"}
HIDE = "hide"
KINDS = (FEATURE, OVERALL, TOPIC, HIDE)


def theme_key(term: str) -> str:
    """Equal for spellings that differ in case, number, hyphens or spacing. Never shown: "windows" becomes "window"."""
    words = re.findall(r"[^\W_]+[+#]*", html.unescape(term).casefold())
    while len(words) > 1 and words[0] in _FILLERS:
        del words[0]
    if len(words) > 2 and words[0] in _MEASURES and words[1] == "of":
        return theme_key(" ".join(words[2:]))
    words = [_singular(word) for word in words]
    if len(words) > 1 and words[-1] in _MEASURES and words[-2] not in ("shelf", "night", "top", "high", "low"):
        del words[-1]
    return "".join(words) or term


def _singular(word: str) -> str:
    # Only plurals: the lemma of "setting" or "building" is a verb that means something else.
    return simplemma.lemmatize(word, lang="en", low_memory=True).casefold() if word.endswith("s") else word


class Themes:
    """The themes, numbered in order of appearance. Most are rare and never shown, so none is held as an object."""

    def __init__(self, collected: Collector, counts: Array) -> None:
        """`counts` has the mentions of each of the collected terms."""
        rules = collected.options.themes
        self._renamed, self._hidden = read_rules(rules) if rules else ({}, set())
        self._term, self._counts, terms = collected.term, counts, range(len(counts))
        self._keys = Strings(theme_key(self._term(term)[1]) for term in terms)
        # A word is the product itself or a feature by majority, so that one theme never appears on both sides.
        sides = np.fromiter(({OVERALL: 1, FEATURE: -1, TOPIC: 0}[self._term(term)[0]] for term in terms), np.int8)
        same_key = first_equal(self._keys)
        self._voted_overall = (np.bincount(same_key, sides * counts) > 0)[same_key]

        self._first_terms, self.of_term = np.unique(first_equal(map(self._identity, terms)), return_inverse=True)
        self._kinds = np.fromiter((KINDS.index(self._identity(term)[0]) for term in self._first_terms), np.int8)
        self._by_theme = np.argsort(self.of_term, kind="stable")
        self._starts = np.searchsorted(self.of_term[self._by_theme], np.arange(len(self) + 1))

    def __len__(self) -> int:
        return len(self._kinds)

    def are(self, *kinds: str) -> Array:
        """True for each theme of one of those `KINDS`."""
        return np.isin(self._kinds, [KINDS.index(kind) for kind in kinds])

    def kind(self, theme: int) -> str:
        return KINDS[int(self._kinds[theme])]

    def name(self, theme: int) -> str:
        """The one that it was given, or its commonest spelling."""
        given = self._given(self._first_terms[theme])[1]
        return given or next((spelling for spelling, _ in self.members(theme).most_common(1)), "")

    def members(self, theme: int) -> Counter[str]:
        """The mentions of each spelling."""
        members: Counter[str] = Counter()
        for term in self._by_theme[self._starts[theme] : self._starts[theme + 1]].tolist():
            if count := int(self._counts[term]):
                members[" ".join(html.unescape(self._term(term)[1]).lower().split())] += count
        return members

    def _given(self, term: int) -> tuple[str, str | None]:
        """The kind of a term's theme, and its name unless the spellings are to choose it."""
        (kind, spelling), key = self._term(term), self._keys[term]
        name = self._renamed.get(key)
        if kind != TOPIC and (name == OVERALL or (name is None and self._voted_overall[term])):
            kind, name = OVERALL, "the product as a whole"
        elif kind != TOPIC:
            kind = FEATURE
        if self._hidden and (key in self._hidden or (name is not None and theme_key(name) in self._hidden)):
            return HIDE, HIDE
        return kind, name or (spelling if kind == TOPIC else None)

    def _identity(self, term: int) -> tuple[str, str]:
        """Equal for the terms of one theme."""
        kind, name = self._given(term)
        return kind, name or self._keys[term]


def read_rules(path: Path) -> tuple[dict[str, str], set[str]]:
    """Each line is `name: term, term`. The names `hide` and `overall` do what they say."""
    renamed: dict[str, str] = {}
    hidden: set[str] = set()
    for line in read_lines(path):
        name, colon, members = (part.strip() for part in line.partition(":"))
        if not (colon and name):
            raise AspectraError(f"{path}: write {line!r:.80} as 'name: term, term' or 'hide: term, term'.")
        keys = [theme_key(member.strip()) for member in re.split("[,;]", members) if member.strip()]
        if name.lower() == HIDE:
            hidden.update(keys)
            continue
        name = OVERALL if name.lower() == OVERALL else name
        for key in keys:
            if renamed.setdefault(key, name) != name:
                raise AspectraError(f"{path}: a term of {name!r} is also under {renamed[key]!r}; keep one.")
    return {theme_key(name): name for name in renamed.values() if name != OVERALL} | renamed, hidden
