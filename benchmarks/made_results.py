"""Results made without analysing, so that what a summary should find in them is known."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

import aspectra
from aspectra.files.records import json_bytes
from aspectra.insights.options import ReportOptions
from aspectra.insights.summary import Summary, summarise
from aspectra.results import VECTOR_SIZE
from aspectra.runtime.clauses import stored

_FEELINGS = {"problem": ("negative", False), "strength": ("positive", False), "request": ("positive", True)}


def record(
    *mentions, text=None, request=False, overall=False, topics=(), sentiment=None, model="a", column="text", **fields
) -> dict:
    """A result of one sentence, whose text is just its terms unless it is given."""
    text = text if text is not None else " ".join(term for term, _ in mentions) or "words"
    aspects = [
        {"term": term, "start": text.index(term), "end": text.index(term) + len(term), "sentiment": feeling}
        | {"confidence": 0.9, "overall": overall, "opinions": []}
        for term, feeling in mentions
    ]
    whole = {"start": 0, "end": len(text), "confidence": 0.9}
    sentence = whole | {"sentiment": sentiment or (mentions[0][1] if mentions else "neutral"), "request": request}
    return {
        "format": 1,
        "model": {"name": model, "hash": "0"},
        "source": "/private/folder/reviews.csv",
        "column": column,
        "asked": {"aspects": None, "topics": [name for name, _ in topics]},
        "text": text,
        "status": "ok" if text else "empty",
        "aspects": aspects,
        "sentences": [sentence] if text else [],
        "clauses": [],
        "topics": [whole | {"name": name, "sentiment": feeling} for name, feeling in topics],
        "fields": fields,
    }


def saying(*statements: str, kind: str = "problem", **fields) -> dict:
    """A result with a sentence, a clause and a term (its second word) for each statement."""
    made = record(text=" ".join(f"{statement}." for statement in statements) or "We stayed here.", **fields)
    sentiment, request = _FEELINGS[kind]
    for statement in statements:
        start, term = made["text"].index(statement), statement.split()[1]
        found = {"start": start, "end": start + len(statement), "sentiment": sentiment, "confidence": 0.9}
        made["clauses"].append(found | {"request": request, "specific": True})
        at = start + statement.index(term)
        made["aspects"].append(
            found | {"term": term, "start": at, "end": at + len(term), "overall": False, "opinions": []}
        )
    if statements:
        made["sentences"] = [clause | {"end": clause["end"] + 1} for clause in made["clauses"]]
    return made


@cache
def _vector(statement: str) -> np.ndarray:
    return stored(_analyzer().meanings.vectors([statement], ["en"])[0])


@cache
def _analyzer() -> aspectra.Analyzer:
    return aspectra.load(threads=1)


@dataclass
class MadeResults:
    made: list[dict]

    @property
    def analyzer(self) -> aspectra.Analyzer:
        return _analyzer()

    def lines(self) -> Iterator[bytes]:
        return (json_bytes(one) + b"\n" for one in self.made)

    def records(self) -> list[dict]:
        return self.made

    def vectors(self) -> Iterator[np.ndarray]:
        vectors = [_vector(one["text"][c["start"] : c["end"]]) for one in self.made for c in one["clauses"]]
        yield from np.array_split(np.array(vectors, np.int8).reshape(-1, VECTOR_SIZE), 3)


def numbered(records: Iterable[dict]) -> list[dict]:
    return [{"row": row} | one for row, one in enumerate(records, 1)]


def summary_of(records: Iterable[dict], **options) -> Summary:
    return summarise(MadeResults(numbered(records)), ReportOptions(threads=1, **options))
