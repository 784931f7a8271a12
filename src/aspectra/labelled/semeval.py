"""SemEval 2014, 2015 and 2016 XML (MAMS uses the 2014 form)."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar
from xml.etree.ElementTree import Element

from defusedxml import DefusedXmlException, ElementTree

from aspectra.errors import AspectraError
from aspectra.files.text_files import open_bytes
from aspectra.labelled.example import AspectLabel, Example, SentenceLabel, Span, TopicLabel
from aspectra.results import SENTIMENTS, SentenceSentiment, Sentiment

Key = TypeVar("Key")


@dataclass(frozen=True, slots=True)
class Judgement:
    """One annotation as the file has it. `span` is None for an implicit target or a bare category."""

    polarity: str
    span: Span | None = None
    category: str | None = None
    opinion: Span | None = None


def read_semeval(path: Path) -> list[Example]:
    sentences = list(annotated_sentences(path))
    judgements = [judgement for _, _, found in sentences for judgement in found]
    # The 2015/16 laptop sets mark no terms at all, and the 2014 laptop set no categories.
    has_terms = any(judgement.span for judgement in judgements)
    has_topics = any(judgement.category for judgement in judgements)
    examples = []
    for element, text, found in sentences:
        terms = agreed_sentiments((j.span, j.polarity) for j in found if j.span)
        topics = agreed_sentiments((_topic_name(j.category), j.polarity) for j in found if j.category)
        # Only the 2015/16 form records every opinion, so only it tells the sentence's own sentiment.
        whole = sentence_sentiment(j.polarity for j in found) if element.find("Opinions/*") is not None else None
        # The 2014 form marks features only, never the product.
        overall = False if element.find("aspectTerms") is not None else None
        examples.append(
            Example(
                text,
                tuple(AspectLabel(*span, terms[span], overall) for span in sorted(terms)) if has_terms else None,
                (SentenceLabel(0, len(text), whole),) if whole else (),
                tuple(TopicLabel(*topic) for topic in topics.items()) if has_topics else None,
            )
        )
    return examples


def annotated_sentences(path: Path) -> Iterator[tuple[Element, str, list[Judgement]]]:
    """Each labelled sentence with its annotations, repeats and conflicts included."""
    try:
        with open_bytes(path) as stream:
            root = ElementTree.fromstring(stream.read())
    except (ElementTree.ParseError, DefusedXmlException) as error:
        raise AspectraError(f"{path} is not SemEval XML: {error}.") from error
    for number, sentence in enumerate(root.iter("sentence"), 1):
        if sentence.get("OutOfScope", "").upper() == "TRUE":
            continue
        text = sentence.findtext("text") or ""
        marks = (mark for mark in sentence.iter() if mark.tag in ("aspectTerm", "aspectCategory", "Opinion"))
        try:
            yield sentence, text, [_judgement(mark, text) for mark in marks]
        except ValueError as error:
            raise AspectraError(f"{path}, sentence {sentence.get('id', number)}: {error}.") from error


def agreed_sentiments(polarities: Iterable[tuple[Key, str]]) -> dict[Key, Sentiment | None]:
    """Each key's sentiment, or None where its labels conflict."""
    seen: dict[Key, set[str]] = defaultdict(set)
    for key, polarity in polarities:
        seen[key].add(polarity)
    return {key: next((s for s in SENTIMENTS if found == {s}), None) for key, found in seen.items()}


def sentence_sentiment(polarities: Iterable[str]) -> SentenceSentiment:
    found = set(polarities)
    if "conflict" in found or {"positive", "negative"} <= found:
        return "mixed"
    return "positive" if "positive" in found else "negative" if "negative" in found else "neutral"


def _topic_name(category: str) -> str:
    """FOOD#STYLE_OPTIONS is "food style options", and SERVICE#GENERAL is just "service"."""
    return category.lower().removesuffix("#general").replace("#", " ").replace("_", " ")


def _judgement(mark: Element, text: str) -> Judgement:
    polarity = mark.get("polarity", "").lower()
    if polarity not in (*SENTIMENTS, "conflict"):
        raise ValueError(f"unknown polarity {polarity!r}")
    term = mark.get("term") or mark.get("target", "NULL")
    if term == "NULL":
        return Judgement(polarity, None, mark.get("category"))
    start, end = int(mark.get("from", "")), int(mark.get("to", ""))
    # The published Dutch sets give terms in lower case, and a few Turkish offsets are one too far.
    for first, last in ((start, end), (start - 1, end - 1)):
        if text[first:last].casefold().split() == term.casefold().split():
            return Judgement(polarity, (first, last), mark.get("category"))
    raise ValueError(f"offsets {start}-{end} hold {text[start:end]!r}, not the term {term!r}")
