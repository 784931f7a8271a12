"""The file in which a user merges, renames and hides themes, and hides points."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from aspectra.errors import AspectraError
from aspectra.files.text_files import read_lines
from aspectra.insights.terms import term_form, term_key

HIDE, OVERALL = "hide", "overall"


@dataclass(frozen=True)
class ThemeRules:
    renamed: dict[str, str] = field(default_factory=dict)  # a term's key -> its theme's name, or OVERALL
    hidden: frozenset[str] = frozenset()  # keys
    lines: dict[str, set[str]] = field(default_factory=dict)  # the keys that each line would match
    exact: dict[str, str] = field(default_factory=dict)  # by form, where the file parts a word from its plural

    def hides(self, name: str) -> bool:
        return term_key(name) in self.hidden

    def unused(self, keys: set[str]) -> list[str]:
        """The lines that match none of `keys`."""
        known = keys | {term_key(name) for key, name in self.renamed.items() if key in keys}
        return [line for line, wanted in self.lines.items() if not wanted & known]


def read_rules(path: Path | None) -> ThemeRules:
    """Each line is `name: term, term`. The names `hide` and `overall` do what they say."""
    renamed: dict[str, str] = {}
    of_form: dict[str, str] = {}
    exact: dict[str, str] = {}
    hidden: set[str] = set()
    lines = {}
    for line in read_lines(path) if path else ():
        name, colon, members = (part.strip() for part in line.partition(":"))
        if not (colon and name):
            raise AspectraError(f"{path}: write {line!r:.80} as 'name: term, term' or 'hide: term, term'.")
        terms = [member.strip() for member in re.split("[,;]", members) if member.strip()]
        keys = lines[line] = set(map(term_key, terms))
        if name.lower() == HIDE:
            keys.add(term_key(members))  # a point's name may have a comma in it
            hidden |= keys
            continue
        name = OVERALL if name.lower() == OVERALL else name
        for term in terms:
            if (other := of_form.setdefault(term_form(term), name)) != name:
                raise AspectraError(f"{path}: a term of {name!r} is also under {other!r}; keep one.")
            if renamed.setdefault(term_key(term), name) != name:
                exact[term_form(term)] = name
        if name != OVERALL:
            keys.add(term_key(name))
    own_names = {term_key(name): name for name in renamed.values() if name != OVERALL}
    return ThemeRules(own_names | renamed, frozenset(hidden), lines, exact)
