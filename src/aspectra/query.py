"""What a caller asks of a text, checked once, and the passages of the text that answer it."""

import operator
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from aspectra.errors import AspectraError
from aspectra.runtime.protocol import TopicPhrases
from aspectra.runtime.tokens import Span
from aspectra.text.language_names import language_codes
from aspectra.text.markup import Readable
from aspectra.text.words import occurrences
from aspectra.topics import TopicQuery, topic_queries

Aspects = Iterable[str | Sequence[int]]
Topics = Iterable[str | TopicQuery]
Languages = str | Iterable[str]


@dataclass(frozen=True)
class Query:
    finds_terms: bool = True
    terms: tuple[str, ...] = ()
    spans: tuple[Span, ...] = ()
    topics: tuple[str, ...] = ()
    phrases: TopicPhrases = ()
    languages: tuple[str, ...] = ()  # with none, all that the model reads

    @classmethod
    def of(cls, aspects: Aspects | None, topics: Topics | None, languages: Languages | None = None) -> "Query":
        if isinstance(aspects, str) or not isinstance(aspects, Iterable | None):
            raise AspectraError(f"aspects must be a list: write aspects=[{aspects!r}].")
        given = [] if aspects is None else list(aspects)
        terms = tuple(aspect for aspect in given if isinstance(aspect, str))
        if not all(map(str.strip, terms)):
            raise AspectraError("An aspect term cannot be blank.")
        queries = () if topics is None else topic_queries(topics)
        return cls(
            aspects is None,
            terms,
            tuple(_span(aspect) for aspect in given if not isinstance(aspect, str)),
            tuple(query.name for query in queries),
            tuple(tuple(Readable(phrase).text for phrase in query.phrases) for query in queries),
            () if languages is None else language_codes(languages),
        )

    def check_spans(self, text: str) -> None:
        for start, end in self.spans:
            if end > len(text):
                raise AspectraError(f"The span ({start}, {end}) is outside the text, which has {len(text)} characters.")

    def passages(self, readable: Readable, sentences: Sequence[Span]) -> dict[Span, list[Span]]:
        """The stretches of readable text to read, each with the original spans to judge in it.

        These are the sentences, and an extra stretch for a span that reaches outside a single one. So no span's
        context depends on any other span.
        """
        found = (readable.to_original(*span) for term in self.terms for span in occurrences(term, readable.text))
        passages: dict[Span, list[Span]] = {sentence: [] for sentence in sentences}
        for span in sorted({*self.spans, *found}):
            start, end = readable.from_original(*span)
            touched = sentences[
                bisect_right(sentences, start, key=lambda s: s[1]) : bisect_left(sentences, end, key=lambda s: s[0])
            ]
            context = (min(start, touched[0][0]), max(end, touched[-1][1])) if touched else (start, end)
            passages.setdefault(context, []).append(span)
        return passages


def _span(value: Any) -> Span:
    try:
        start, end = map(operator.index, value)
    except (TypeError, ValueError) as error:
        raise AspectraError(
            f"An aspect is a term or a (start, end) pair of whole numbers, not {value!r:.60}."
        ) from error
    if not 0 <= start < end:
        raise AspectraError(f"The span ({start}, {end}) is empty or outside the text: it needs 0 <= start < end.")
    return start, end
