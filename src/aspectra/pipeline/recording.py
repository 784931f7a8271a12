"""From reviews to the records of a result file."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import tee

from aspectra.analyzer import Analyzer
from aspectra.files.records import FORMAT, Record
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


def recorded(
    analyzer: Analyzer, query: Query, reviews: Iterable[Review], questions: Questions
) -> Iterator[tuple[Record, bytes]]:
    """Each review's record, with the vectors of its clauses."""
    make = RecordMaker(analyzer.manifest, query)
    understood = ((review, *questions.understood(review, analyzer)) for review in reviews)
    for_texts, for_stances, for_records = tee(understood, 3)
    texts = (review.text for review, _, _ in for_texts)
    analyses = analyzer.stream(texts, query, (stance for _, _, stance in for_stances))
    for (review, wording, stance), analysis in zip(for_records, analyses, strict=True):
        yield make(review, analysis, wording, stance), analysis.vectors


def analysed(analyzer: Analyzer, query: Query, reviews: Iterable[Review]) -> Iterator[Record]:
    return (record for record, _ in recorded(analyzer, query, reviews, Questions()))


def with_hints(record: Record, topics: Sequence[TopicQuery]) -> Record:
    """For the first record of a run, from which `--append` learns them. On every line they would double the file."""
    hints = {topic.name: list(topic.hints) for topic in topics if topic.hints}
    return record | {"asked": record["asked"] | {"hints": hints}} if hints else record
