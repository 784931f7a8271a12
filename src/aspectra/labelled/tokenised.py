"""The two text formats of research toolkits: ASTE triplets, and three lines with `$T$` for the term."""

import ast
from collections.abc import Iterator, Sequence
from itertools import accumulate

from aspectra.labelled.checking import LabelError, Problems, sentiment_of
from aspectra.labelled.example import AspectLabel, Example, Span
from aspectra.labelled.semeval import Judgement, agreed_sentiments

Sentences = Iterator[tuple[str, list[Judgement]]]


def word_span(words: Sequence[str], first: int, stop: int) -> Span | None:
    """The characters of words[first:stop] once joined by spaces; None for an implicit target (-1)."""
    if first < 0:
        return None
    if not first < stop <= len(words):
        raise LabelError(f"words {first}-{stop - 1} are outside the text, which has {len(words)}.")
    starts = [0, *accumulate(len(word) + 1 for word in words[:stop])]
    return starts[first], starts[stop] - 1


def triplet_sentences(lines: Sequence[str], problems: Problems) -> Sentences:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        with problems.at(f"line {number}"):
            try:
                text, triplets, *_ = line.split("####")
                words = text.split()
                judgements = [
                    Judgement(
                        sentiment_of(polarity, problems) or "conflict",
                        word_span(words, term[0], term[-1] + 1),
                        None,
                        word_span(words, opinion[0], opinion[-1] + 1),
                    )
                    for term, opinion, polarity in ast.literal_eval(triplets.strip())
                ]
            except (ValueError, SyntaxError, TypeError, IndexError, RecursionError, MemoryError) as error:
                raise LabelError("expected text####[([term words], [opinion words], 'POS')].") from error
            yield " ".join(words), judgements


def three_line_sentences(lines: Sequence[str], problems: Problems) -> Sentences:
    numbered = [(number, line.strip()) for number, line in enumerate(lines, 1) if line.strip()]
    sentences: dict[str, list[Judgement]] = {}
    for first in range(0, len(numbered), 3):
        group = [line for _, line in numbered[first : first + 3]]
        with problems.at(f"line {numbered[first][0]}"):
            if len(group) < 3 or "$T$" not in group[0]:
                raise LabelError("expected three lines: a sentence with $T$, the term, and its sentiment.")
            template, term, polarity = group
            start = template.index("$T$")
            judgement = Judgement(sentiment_of(polarity, problems) or "conflict", (start, start + len(term)))
            sentences.setdefault(template.replace("$T$", term), []).append(judgement)
    yield from sentences.items()


def examples_of(sentences: Sentences) -> list[Example]:
    examples = []
    for text, judgements in sentences:
        sentiments = agreed_sentiments((j.span, j.polarity) for j in judgements if j.span)
        opinions: dict[Span, set[Span]] = {}
        for judgement in judgements:
            if judgement.span and judgement.opinion:
                opinions.setdefault(judgement.span, set()).add(judgement.opinion)
        aspects = (
            AspectLabel(*span, sentiments[span], None, tuple(sorted(opinions[span])) if span in opinions else None)
            for span in sorted(sentiments)
        )
        examples.append(Example(text, tuple(aspects)))
    return examples
