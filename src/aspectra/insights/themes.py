"""Grouping the spellings of terms into themes, and the file in which a user corrects the grouping."""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import simplemma

from aspectra.errors import AspectraError
from aspectra.files.decoding import read_lines
from aspectra.insights.collector import FEATURE, OVERALL, TOPIC

# "battery life" and "quality of the sound" are about the battery and the sound; "room service" is not about the room.
_MEASURES = {"life", "quality", "level"}
_FILLERS = {"the", "a", "an", "this", "my", "our", "their", "its", "overall"}
HIDE = "hide"


@dataclass
class Theme:
    name: str
    kind: str
    members: Counter[str] = field(default_factory=Counter)
    hidden: bool = False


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
    return simplemma.lemmatize(word, lang="en").casefold() if word.endswith("s") else word


def group_terms(
    terms: Sequence[tuple[str, str]], counts: Sequence[int], rules: Path | None
) -> tuple[list[Theme], list[int]]:
    """The themes, and the index of each (kind, spelling)'s theme."""
    renamed, hidden = read_rules(rules) if rules else ({}, set())
    keys = [theme_key(spelling) for _, spelling in terms]
    # A word is the product itself or a feature by majority, so that one theme never appears on both sides.
    votes: dict[str, int] = defaultdict(int)
    for (kind, _), key, count in zip(terms, keys, counts, strict=True):
        votes[key] += {OVERALL: count, FEATURE: -count, TOPIC: 0}[kind]
    themes: list[Theme] = []
    index_of: dict[tuple[str, str], int] = {}
    indices = []
    for (kind, spelling), key, count in zip(terms, keys, counts, strict=True):
        name = renamed.get(key)
        if kind == TOPIC:
            identity = TOPIC, name or spelling
        elif name == OVERALL or (name is None and votes[key] > 0):
            identity, name = (OVERALL, ""), "the product as a whole"
        else:
            identity = FEATURE, name or key
        hide = key in hidden or (name is not None and theme_key(name) in hidden)
        index = index_of.setdefault((HIDE, "") if hide else identity, len(themes))
        if index == len(themes):
            themes.append(Theme(name or (spelling if kind == TOPIC else ""), identity[0], hidden=hide))
        if count:
            themes[index].members[" ".join(html.unescape(spelling).lower().split())] += count
        indices.append(index)
    for theme in themes:
        theme.name = theme.name or next((spelling for spelling, _ in theme.members.most_common(1)), "")
    return themes, indices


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
