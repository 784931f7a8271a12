"""From reviews to the records of a result file."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from aspectra.analyzer import Analyzer, Question, Result
from aspectra.files.records import FORMAT, Record, json_bytes
from aspectra.files.reviews import Review
from aspectra.pipeline.questions import Questions
from aspectra.query import Query
from aspectra.results import Analysis, Stance
from aspectra.runtime.folder import Manifest
from aspectra.topics import TopicQuery


class RecordMaker:
    """Makes the records of one run."""

    def __init__(self, manifest: Manifest, query: Query) -> None:
        self._model = {"name": manifest.name, "hash": manifest.hash}
        self._knows_clauses = "clauses" in manifest.outputs
        aspects = None if query.finds_terms else [*query.terms, *map(list, query.spans)]
        self._asked = {"aspects": aspects, "topics": list(query.topics)}
        if query.languages:
            self._asked["languages"] = list(query.languages)

    def __call__(
        self, review: Review, analysis: Analysis, question: str | None = None, stance: Stance = Stance.NONE
    ) -> Record:
        record = {
            "format": FORMAT,
            "model": self._model,
            "source": review.source,
            "row": review.row,
            "column": review.column,
            "question": question,
            "stance": stance.value,
            "asked": self._asked,
            **analysis.to_dict(),
            "fields": review.fields,
        }
        if review.wording:
            record["wording"] = review.wording
        if not self._knows_clauses:  # the shipped model supplies these when a report needs them
            del record["clauses"]
            if stance is Stance.NONE:
                del record["stance"]
        return record


class Asked(NamedTuple):
    review: Review
    wording: str | None
    question: Question  # the wording again, or what it is known to mean


def records_of(query: Query, chunk: Sequence[Asked], analyzer: Analyzer) -> list[tuple[Record, bytes]]:
    """Each review's record, with the vectors of its clauses."""
    make, stances = RecordMaker(analyzer.manifest, query), [analyzer.stance(asked.question) for asked in chunk]
    analyses = analyzer.answer([asked.review.text for asked in chunk], query, stances)
    return [
        (make(asked.review, analysis, asked.wording, stance), analysis.vectors)
        for asked, analysis, stance in zip(chunk, analyses, stances, strict=True)
    ]


def lines_of(query: Query, chunk: Sequence[Asked], analyzer: Analyzer) -> list[tuple[bytes, bytes]]:
    """The records as JSON, which leaves next to nothing to do for the one thread that writes them."""
    return [(json_bytes(record), vectors) for record, vectors in records_of(query, chunk, analyzer)]


def recorded(
    form: Callable[[Query, Sequence[Asked], Analyzer], list[Result]],
    analyzer: Analyzer,
    query: Query,
    reviews: Iterable[Review],
    questions: Questions,
) -> Iterator[Result]:
    """`form` is `records_of` or `lines_of`."""
    asked = (Asked(review, *questions.understood(review, analyzer)) for review in reviews)
    return analyzer.spread(partial(form, query), asked, lambda item: len(item.review.text))


def analysed(analyzer: Analyzer, query: Query, reviews: Iterable[Review]) -> Iterator[Record]:
    return (record for record, _ in recorded(records_of, analyzer, query, reviews, Questions()))


def with_hints(record: Record, topics: Sequence[TopicQuery]) -> Record:
    """For the first record of a run, from which `--append` learns them. On every line they would double the file."""
    hints = {topic.name: list(topic.hints) for topic in topics if topic.hints}
    return record | {"asked": record["asked"] | {"hints": hints}} if hints else record
