"""From reviews to the records of a result file."""

from collections.abc import Iterable, Iterator
from itertools import tee

from aspectra.analyzer import Analyzer
from aspectra.files.records import FORMAT, Record
from aspectra.files.reviews import Review
from aspectra.query import Query
from aspectra.results import Analysis
from aspectra.runtime.folder import Manifest


class RecordMaker:
    """Makes the records of one run."""

    def __init__(self, manifest: Manifest, query: Query) -> None:
        self._model = {"name": manifest.name, "hash": manifest.hash}
        aspects = None if query.finds_terms else [*query.terms, *map(list, query.spans)]
        self._asked = {"aspects": aspects, "topics": list(query.topics)}

    def __call__(self, review: Review, analysis: Analysis) -> Record:
        return {
            "format": FORMAT,
            "model": self._model,
            "source": review.source,
            "row": review.row,
            "column": review.column,
            "asked": self._asked,
            **analysis.to_dict(),
            "fields": review.fields,
        }


def analysed(analyzer: Analyzer, query: Query, reviews: Iterable[Review]) -> Iterator[Record]:
    for_texts, for_records = tee(reviews)
    analyses = analyzer.stream((review.text for review in for_texts), query)
    return map(RecordMaker(analyzer.manifest, query), for_records, analyses)
