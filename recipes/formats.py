"""Readers for the research sets that only the recipe uses. Each yields (text, judgements) for a sentence."""

import json
import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from defusedxml import ElementTree

from aspectra.labelled.checking import Problems
from aspectra.labelled.example import Span
from aspectra.labelled.semeval import Judgement, annotated_sentences
from aspectra.labelled.tokenised import Sentences, three_line_sentences, triplet_sentences, word_span
from aspectra.results import SENTIMENTS

POLARITIES = {"NEG": "negative", "NEU": "neutral", "POS": "positive"}


def _span(words: Sequence[str], first: int, stop: int) -> Span | None:
    return word_span(words, first, stop) if first < stop <= len(words) else None


def _lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").rstrip("\n").split("\n")


def semeval(path: Path) -> Sentences:
    for _, text, judgements in annotated_sentences(path):
        yield text, judgements


def acos(path: Path) -> Sentences:
    for line in _lines(path):
        text, *quadruples = line.split("\t")
        words = text.split()
        yield (
            " ".join(words),
            [
                Judgement(
                    SENTIMENTS[int(polarity)],
                    _span(words, *map(int, term.split(","))),
                    category,
                    _span(words, *map(int, opinion.split(","))),
                )
                for term, category, polarity, opinion in map(str.split, quadruples)
            ],
        )


def memd(path: Path) -> Sentences:
    for record in json.loads(path.read_bytes()):
        words = record["raw_words"].split()
        yield (
            " ".join(words),
            [
                Judgement(
                    POLARITIES[quadruple["sentiment"]],
                    _span(words, quadruple["aspect"]["from"], quadruple["aspect"]["to"]),
                    quadruple["category"].upper(),
                    _span(words, quadruple["opinion"]["from"], quadruple["opinion"]["to"]),
                )
                for quadruple in record["quadruples"]
            ],
        )


def triplet_texts(path: Path) -> Sentences:
    """ASTE's sentences or DMASTE's whole reviews."""
    return triplet_sentences(_lines(path), Problems(str(path)))


def dmaste(path: Path) -> Sentences:
    """DMASTE's reviews cut into sentences. An opinion whose term is in another sentence becomes implicit."""
    for text, judgements in triplet_texts(path):
        cuts = [0, *(match.end() for match in re.finditer(r"( [.!?]+)+ ", text)), len(text)]
        for start, end in pairwise(cuts):

            def local(span: Span | None, start: int = start, end: int = end) -> Span | None:
                return (span[0] - start, span[1] - start) if span and start <= span[0] and span[1] <= end else None

            found = [Judgement(j.polarity, local(j.span), None, local(j.opinion)) for j in judgements]
            yield text[start:end].rstrip(), [j for j in found if j.span or j.opinion]


def oats(path: Path) -> Sentences:
    for review in ElementTree.fromstring(path.read_bytes()).iter("Review"):
        if review.find(".//Opinion") is None:  # never labelled
            continue
        for sentence in review.iter("sentence"):
            text = sentence.findtext("text") or ""
            yield (
                text,
                [
                    Judgement(
                        mark.attrib["polarity"].lower(),
                        _nearest(text, mark.attrib["target"], mark.attrib["target_from"]),
                        mark.attrib["category"],
                        _nearest(text, mark.attrib["opinion_phrase"], mark.attrib["opinion_phrase_from"]),
                    )
                    for mark in sentence.iter("Opinion")
                ],
            )


def _nearest(text: str, phrase: str, start: str) -> Span | None:
    """OATS's offsets are unreliable and some phrases lack their last letter, so find the whole words near them."""
    if phrase.strip() in ("NULL", ""):
        return None
    found = [match.span() for match in re.finditer(rf"\w*{re.escape(phrase.strip())}\w*", text)]
    return min(found, key=lambda span: abs(span[0] - int(start or 0)), default=None)


def three_lines(path: Path) -> Sentences:
    return three_line_sentences(_lines(path), Problems(str(path)))
