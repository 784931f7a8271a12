"""What a model wrote or labelled in each language. `labels/` holds offsets and checksums; the corpora hold the text."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from aspectra.labelled.example import AspectLabel, Span
from aspectra.points.wording import WORDINGS
from aspectra.results import SENTIMENTS, Stance
from recipes.clauses.labels import KIND_MARKS, checksum, table
from recipes.multilingual.public import is_test_review, native_reviews
from recipes.multilingual.sentences import Part, Sentence, verdict, whole

HERE = Path(__file__).parent
_MARKUP = re.compile(r"\{([^{}]+?)(?: ?([-0+])(!?))?\}|\[([^\[\]]+)\]| ?\| ?")
_TERM = re.compile(r"(\d+):(\d+)([-0+])(!?)(?:(\d+):(\d+))?")
_CLAUSE = re.compile(r"(\d+):(\d+)([-0+?])(.*)")
MARK_OF_KIND = {"problem": "-", "strength": "+", "request": "?"}


class Phrase(NamedTuple):
    """Read by itself: a question, a topic or the name of a point."""

    text: str
    english: str
    label: str  # a question's stance, or a name's mark


def _sentiment(mark: str) -> str | None:
    return None if mark == "m" else SENTIMENTS[KIND_MARKS.index(mark.replace("?", "-"))]


def labelled(data: Path, language: str, test: bool = False) -> Iterator[Sentence]:
    reviews = cache(lambda corpus: [text for _, text, _ in native_reviews(data, corpus)])
    for corpus, review, start, end, mark, clauses, terms in table(HERE / f"labels/{language}.tsv"):
        text = reviews(corpus)[int(review)][int(start) : int(end)]
        if is_test_review(int(review)) == test and checksum(text) == mark:
            found = (_CLAUSE.fullmatch(clause).groups() for clause in clauses.split("|"))
            parts = [Part((int(a), int(b)), sign, gist, not gist) for a, b, sign, gist in found]
            aspects = [
                AspectLabel(int(a), int(b), _sentiment(sign), bool(product), ((int(c), int(d)),) if c else ())
                for a, b, sign, product, c, d in _TERM.findall(terms)
            ]
            yield Sentence(language, text, parts, aspects, 1.0, verdict(parts))


def unmarked(markup: str, mark: str) -> tuple[str, list[Span], list[AspectLabel]]:
    """The text, its clauses and its terms. A term has the opinions of its clause that no other term is nearer to."""
    text, position, cuts, terms, opinions = "", 0, [0], [], []
    for match in _MARKUP.finditer(markup):
        text += markup[position : match.start()]
        span, position = (len(text), len(text) + len(match[1] or match[4] or "")), match.end()
        text += match[1] or match[4] or " " * (" " in match[0] and not "\u3000" <= text[-1:] <= "\u9fff")
        if match[1]:
            terms.append((span, _sentiment(match[2] or mark), bool(match[3])))
        elif match[4]:
            opinions.append(span)
        else:
            cuts.append(len(text))
    text += markup[position:]

    def distance(first: Span, second: Span) -> tuple[bool, int]:
        apart = any(min(first[0], second[0]) < cut <= max(first[0], second[0]) for cut in cuts)
        return apart, max(first[0] - second[1], second[0] - first[1])

    def opinions_of(term: Span) -> tuple[Span, ...]:
        near = [opinion for opinion in opinions if not distance(term, opinion)[0]]
        own = [o for o in near if distance(term, o) == min(distance(other, o) for other, *_ in terms)]
        return tuple(own or sorted(near, key=lambda opinion: distance(term, opinion))[:1])

    labels = [AspectLabel(*span, sentiment, product, opinions_of(span)) for span, sentiment, product in terms]
    return text, list(zip(cuts, [*cuts[1:], len(text)], strict=True)), labels


def written(language: str) -> Iterator[Sentence]:
    for kind, marks, markup, english in table(HERE / f"written/{language}.tsv"):
        if kind == "sentence":
            text, spans, terms = unmarked(markup, marks[0])
            gists = english.split("|")
            parts = [Part(*part, not part[2]) for part in zip(spans, marks, gists, strict=True)]
            yield Sentence(language, text, parts, terms, 1.0, verdict(parts))
        elif kind in ("clause", "answer"):
            stances = list(Stance)[1:] if kind == "answer" else [Stance.NONE]
            for mark, stance in zip(marks.split(), stances, strict=True):
                text, _, terms = unmarked(markup, mark[-1])
                parts = whole(text, mark[-1].strip("m"), english, mark.startswith("v"))
                yield Sentence(language, text, parts, terms, 0.8, "mixed" if mark == "m" else verdict(parts), stance)


def phrases(language: str, kind: str) -> list[Phrase]:
    """`kind` is "question" or "topic"."""
    rows = table(HERE / f"written/{language}.tsv")
    return [Phrase(text, english, label) for of, label, text, english in rows if of == kind]


def names(language: str) -> list[Phrase]:
    return [Phrase(text, english, MARK_OF_KIND[kind]) for kind, _, text, english in table(WORDINGS / f"{language}.tsv")]
