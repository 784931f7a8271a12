"""Turning labels as people write them into examples, and naming every problem with its place."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

from aspectra.errors import AspectraError
from aspectra.labelled.example import AspectLabel, Example, SentenceLabel, Span, TopicLabel
from aspectra.results import SentenceSentiment, Sentiment
from aspectra.text.words import occurrences, whole_words

PROBLEMS_SHOWN = 30

_SENTIMENTS: dict[str, Sentiment | None] = {
    **dict.fromkeys(("negative", "neg", "-1"), "negative"),
    **dict.fromkeys(("neutral", "neu", "0"), "neutral"),
    **dict.fromkeys(("positive", "pos", "1"), "positive"),
    **dict.fromkeys(("conflict", ""), None),
}
_FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False, "": None}
_SENTIMENT_FIELDS = ("sentiment", "polarity", "label")
_OTHER_FIELDS = {"term", "name", "text", "start", "end", "confidence", "scores", "overall", "opinions", "request"}


class LabelError(Exception):
    """One faulty label; `Problems.at` adds where it is."""


class Problems:
    """Collects the faults of a file, so that the user can fix them all in one go."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.found: list[str] = []
        self.sentiments: set[str] = set()  # as the file spells them

    @contextmanager
    def at(self, place: str) -> Iterator[None]:
        try:
            yield
        except LabelError as error:
            self.found.append(f"{self.name}, {place}: {error}")

    def raise_any(self) -> None:
        if "0" in self.sentiments and "-1" not in self.sentiments:
            self.found.insert(
                0,
                f"{self.name}: no sentiment is -1, so 0 could mean negative or neutral. "
                "Replace the numbers with the words negative, neutral and positive.",
            )
        if self.found:
            more = [f"... and {len(self.found) - PROBLEMS_SHOWN} more."] if len(self.found) > PROBLEMS_SHOWN else []
            raise AspectraError("\n".join(self.found[:PROBLEMS_SHOWN] + more))


def cell_text(value: Any) -> str:
    return "" if value is None else str(value).strip()


def _spelling(value: Any) -> str:
    return cell_text(value).lower().removesuffix(".0")  # pandas writes a column with blanks as floats


def is_sentiment(value: Any) -> bool:
    return _spelling(value) in _SENTIMENTS


def sentiment_of(value: Any, problems: Problems) -> Sentiment | None:
    if not is_sentiment(value):
        raise LabelError(f"unknown sentiment {value!r:.40}; use negative, neutral or positive.")
    problems.sentiments.add(_spelling(value))
    return _SENTIMENTS[_spelling(value)]


def _sentiment_in(label: Mapping[str, Any]) -> Any:
    """A label may have none, but not because it is under a key that we do not know."""
    for name in _SENTIMENT_FIELDS:
        if name in label:
            return label[name]
    if unknown := sorted(label.keys() - _OTHER_FIELDS):
        raise LabelError(f'a label has {unknown[0]!r:.40} but no "sentiment"; rename it, or give "sentiment": null.')
    return None


def _flag(value: Any) -> bool | None:
    if (word := _spelling(value)) not in _FLAGS:
        raise LabelError(f"{value!r:.40} is neither true nor false.")
    return _FLAGS[word]


def offset_of(value: Any) -> int:
    digits = _spelling(value)
    if not (digits.isdecimal() and len(digits) < 12):
        raise LabelError(f"the offset {value!r:.40} is not a whole number of 0 or more.")
    return int(digits)


def span_of(text: str, label: Mapping[str, Any], term_field: str = "term") -> Span:
    """The label's offsets, checked against its term; or the one place where its term occurs."""
    term = cell_text(label.get(term_field))
    if cell_text(label.get("start")) or cell_text(label.get("end")):
        start, end = offset_of(label.get("start")), offset_of(label.get("end"))
        if not start < end <= len(text) or not text[start:end].strip():
            raise LabelError(f"offsets {start}-{end} hold no words of the text, which has {len(text)} characters.")
        if term and term.casefold().split() != text[start:end].casefold().split():
            raise LabelError(f"offsets {start}-{end} hold {text[start:end]!r:.60}, not {term!r}; fix or clear them.")
        marked = text[start:end]
        span = end - len(marked.lstrip()), start + len(marked.rstrip())
        if not term and max(text[:end]) > "\uffff" and whole_words(text, *span) != span:
            raise LabelError(f"offsets {start}-{end} hold {marked!r:.60}; count an emoji as one, or give the words.")
        return span
    if not term:
        raise LabelError(f"a label needs start and end, or a {term_field}.")
    found = list(occurrences(term, text))
    if not found:
        raise LabelError(f"{term!r} is not in the text as whole words.")
    if len(found) > 1:
        raise LabelError(
            f"{term!r} occurs {len(found)} times; give start and end ({found[0][0]} and {found[0][1]} for the first)."
        )
    return found[0]


def aspect_label(text: str, label: Mapping[str, Any], problems: Problems) -> AspectLabel:
    opinions = _objects(label, "opinions")
    return AspectLabel(
        *span_of(text, label),
        sentiment_of(_sentiment_in(label), problems),
        _flag(label.get("overall")),
        None if opinions is None else tuple(span_of(text, opinion, "text") for opinion in opinions),
    )


def topic_label(text: str, label: Mapping[str, Any], problems: Problems) -> TopicLabel:
    if not (name := cell_text(label.get("name"))):
        raise LabelError("a topic needs a name.")
    where = span_of(text, label, "sentence") if cell_text(label.get("start")) else None
    return TopicLabel(name, sentiment_of(_sentiment_in(label), problems), where)


def without_overlaps(text: str, aspects: Sequence[AspectLabel]) -> tuple[AspectLabel, ...]:
    ordered = sorted(dict.fromkeys(aspects), key=lambda aspect: aspect.span)
    for first, second in pairwise(ordered):
        if second.start < first.end:
            terms = " and ".join(repr(text[aspect.start : aspect.end]) for aspect in (first, second))
            raise LabelError(f"the spans of {terms} overlap; keep one.")
    return tuple(ordered)


def example_from_record(record: Mapping[str, Any], problems: Problems, place: str) -> Example | None:
    """From our own JSON form. A result that was not analysed has no labels to learn from."""
    with problems.at(place):
        if not isinstance(text := record.get("text"), str):
            raise LabelError('there is no "text".')
        if not text.strip() or (record.get("status", "ok") != "ok" and not record.get("aspects")):
            return None
        aspects, topics, sentences = (_objects(record, field) for field in ("aspects", "topics", "sentences"))
        asked = _asked(record)
        labels = []
        for aspect in aspects or ():
            with problems.at(place):
                labels.append(aspect_label(text, aspect, problems))
        return Example(
            text,
            None if aspects is None else without_overlaps(text, labels),
            tuple(_sentence_label(text, sentence, problems) for sentence in sentences or ()),
            None
            if topics is None or (not topics and asked.get("topics") == [])
            else tuple(topic_label(text, t, problems) for t in topics),
            tuple(asked.get("topics") or ()),
            asked.get("aspects") is None,
        )
    return None


def _sentence_label(text: str, label: Mapping[str, Any], problems: Problems) -> SentenceLabel:
    given = _sentiment_in(label)
    sentiment: SentenceSentiment | None = "mixed" if _spelling(given) == "mixed" else sentiment_of(given, problems)
    span = span_of(text, label, "text") if label.keys() & {"start", "text"} else (0, len(text))
    return SentenceLabel(*span, sentiment, _flag(label.get("request")))


def _asked(record: Mapping[str, Any]) -> Mapping[str, Any]:
    asked = record["asked"] if isinstance(record.get("asked"), dict) else {}
    topics = asked.get("topics")
    if topics is not None and not (isinstance(topics, list) and all(isinstance(name, str) for name in topics)):
        raise LabelError('"topics" under "asked" must be a list of names.')
    return asked


def _objects(record: Mapping[str, Any], field: str) -> list[Mapping[str, Any]] | None:
    value = record.get(field)
    if value is not None and not (isinstance(value, list) and all(isinstance(item, dict) for item in value)):
        raise LabelError(f'"{field}" must be a list of objects.')
    return value
