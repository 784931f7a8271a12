"""Texts that a model wrote for training, from `written/` and from the data folder, and public paraphrase groups."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from aspectra.labelled.example import AspectLabel
from aspectra.results import SENTIMENTS, Stance
from recipes.clauses.labels import HERE, KIND_MARKS, Label, table

_TERM = re.compile(r"\{([^{}]+?)(?: ([-0+])(!?))?\}")


class Marked(NamedTuple):
    """A sentence with its terms. `mark` is one of KIND_MARKS, or "m" for mixed."""

    text: str
    mark: str
    vague: bool
    terms: list[AspectLabel]
    stance: Stance = Stance.NONE


def paraphrases(data: Path) -> Iterator[tuple[str, str, Label]]:
    """(industry, clause, label)"""
    for industry, mark, subject, statement, _, wordings in table(HERE / "written/groups.tsv"):
        yield from ((industry, wording, Label(mark, subject, statement)) for wording in wordings.split("|"))
    with (data / "points/paraphrases.tsv").open(encoding="utf-8", newline="") as file:
        for industry, statement, *wordings in csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            yield from ((industry, wording, Label("-", "", statement)) for wording in wordings)
    for line in (data / "points/vague.txt").read_text(encoding="utf-8").splitlines():
        yield "any", line, Label("-")


def typed_queries() -> dict[str, list[str]]:
    """For each statement, what an analyst would type to count it."""
    rows = [*table(HERE / "written/queries.tsv"), *(row[3:5] for row in table(HERE / "written/groups.tsv"))]
    queries = defaultdict(list)
    for statement, typed in rows:
        queries[statement] += typed.split("|")
    return queries


def questions() -> list[tuple[str, Stance]]:
    return [(text, Stance(stance)) for stance, text in table(HERE / "written/questions.tsv")]


def marked_sentences() -> list[Marked]:
    """The hard kinds of sentence, then each answer under each kind of question."""
    found = [marked(markup, mark) for mark, markup in table(HERE / "written/sentences.tsv")]
    for *marks, markup in table(HERE / "written/answers.tsv"):
        found += [marked(markup, mark, stance) for mark, stance in zip(marks, list(Stance)[1:], strict=True)]
    return found


def marked(markup: str, mark: str, stance: Stance = Stance.NONE) -> Marked:
    """A term without a sentiment of its own has that of the sentence."""
    text, terms, position = "", [], 0
    for match in _TERM.finditer(markup):
        text += markup[position : match.start()]
        sentiment = SENTIMENTS[KIND_MARKS.index((match[2] or mark[-1]).replace("?", "-"))]
        terms.append(AspectLabel(len(text), len(text) + len(match[1]), sentiment, bool(match[3]) if match[2] else None))
        text, position = text + match[1], match.end()
    return Marked(text + markup[position:], mark[-1], mark.startswith("v"), terms, stance)
