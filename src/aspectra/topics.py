"""The themes that a user asks about, and the files that list them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from aspectra.errors import AspectraError
from aspectra.results import KINDS, Kind

STARTER_LISTS = Path(__file__).parent / "topic_lists"
LONGEST_PHRASE = 200  # characters
MOST_PHRASES = 1000
_SECTIONS: dict[str, Kind | None] = {"[topics]": None, **{f"[{kind}s]": kind for kind in KINDS}}


@dataclass(frozen=True)
class TopicQuery:
    """A topic with the words that say what it means: `TopicQuery("fit", ("sizing", "runs small"))`.

    With a `kind`, a report also counts it as a point of that kind.
    """

    name: str
    hints: tuple[str, ...] = ()
    kind: Kind | None = None

    @property
    def phrases(self) -> tuple[str, ...]:
        """What a sentence is matched against. Hints both narrow an ambiguous name and count by themselves."""
        return (f"{self.name}: {self.hints[0]}", *self.hints) if self.hints else (self.name,)


def topic_queries(topics: Iterable[str | TopicQuery]) -> tuple[TopicQuery, ...]:
    """Check what a caller passed as `topics`, and drop repeats."""
    if isinstance(topics, str) or not isinstance(topics, Iterable):
        raise AspectraError(f"topics must be a list: write topics=[{topics!r}].")
    queries: dict[str, TopicQuery] = {}
    for topic in topics:
        query = topic if isinstance(topic, TopicQuery) else TopicQuery(topic)
        if isinstance(query.hints, str):
            raise AspectraError(f"A topic's hints must be a list: write [{query.hints!r}].")
        for words in (query.name, *query.hints):
            if not isinstance(words, str) or not words.strip() or len(words) > LONGEST_PHRASE:
                raise AspectraError(f"A topic or hint must be text of 1 to {LONGEST_PHRASE} characters: {words!r:.60}")
        if query.kind not in _SECTIONS.values():
            raise AspectraError(f"A topic's kind is one of {', '.join(KINDS)}, not {query.kind!r:.60}.")
        if queries.setdefault(query.name, query) != query:
            raise AspectraError(f"The topic {query.name!r} is given twice with different hints: keep one.")
    if sum(len(query.phrases) for query in queries.values()) > MOST_PHRASES:
        raise AspectraError(f"At most {MOST_PHRASES:,} topics and hints can be asked for at once.")
    return tuple(queries.values())


def load_topics(source: str | Path) -> tuple[TopicQuery, ...]:
    """Read a file of topics, or the starter list of that name: one `name` or `name: hint, hint` on each line."""
    from aspectra.files.text_files import read_lines

    starters = {path.stem: path for path in sorted(STARTER_LISTS.glob("*.txt"))}
    path = Path(source) if Path(source).is_file() else starters.get(str(source).lower())
    if path is None:
        raise AspectraError(f"{source} is neither a file nor a starter list ({', '.join(starters)}).")
    queries = []
    kind = None
    for line in read_lines(path):
        if line.strip().lower() in _SECTIONS:
            kind = _SECTIONS[line.strip().lower()]
            continue
        name, _, hints = line.partition(":")
        queries.append(TopicQuery(name.strip(), tuple(filter(None, map(str.strip, hints.split(",")))), kind))
    if not queries:
        raise AspectraError(f"{path} lists no topics: write one on each line.")
    return topic_queries(queries)


def topics_file(queries: Iterable[TopicQuery]) -> str:
    """The text of a file that `load_topics` reads back."""
    lines: dict[Kind | None, list[str]] = {}
    names: set[str] = set()
    for query in queries:
        name = _one_phrase(query.name)
        name = f"{name} ({query.kind})" if name in names else name
        names.add(name)
        hints = ", ".join(map(_one_phrase, query.hints))
        lines.setdefault(query.kind, []).append(f"{name}: {hints}" if hints else name)
    return "\n".join("\n".join([title, *lines[kind], ""]) for title, kind in _SECTIONS.items() if kind in lines)


def _one_phrase(words: str) -> str:
    return re.sub(r"[\s,:#]+", " ", words).strip()[:LONGEST_PHRASE]
