"""Sentences as the papers' networks see them, and the four SemEval sets as the papers prepare them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from aspectra.errors import AspectraError
from aspectra.files.columns import name_words
from aspectra.files.reviews import ReadOptions, read_reviews
from aspectra.labelled.example import Example, Span
from aspectra.labelled.semeval import agreed_sentiments, annotated_sentences
from aspectra.results import SENTIMENTS
from aspectra.runtime.word_vectors import LONGEST_SENTENCE, split_words, word_range
from aspectra.text.sentences import sentence_spans

IMPLICIT = (0, 0)
DOCUMENTS_PER_CLASS = 10_000
DATASET_FILES = {
    "rest14": "semeval/2014/restaurants_{}.xml",
    "lap14": "semeval/2014/laptops_{}.xml",
    "rest15": "semeval/2015/restaurants_{}.xml",
    "rest16": "semeval/2016/restaurants_{}.xml",
}


@dataclass(frozen=True)
class Case:
    """A sentence with its aspects in order of appearance."""

    text: str
    words: list[str]
    ranges: list[Span]  # of words
    labels: list[int]

    @classmethod
    def of(cls, text: str, aspects: Iterable[tuple[Span | None, str]]) -> "Case":
        words, offsets = split_words(text)
        marked = sorted((word_range(offsets, span) if span else IMPLICIT, sentiment) for span, sentiment in aspects)
        return cls(text, words, [place for place, _ in marked], [SENTIMENTS.index(label) for _, label in marked])


def dataset_path(data: Path, dataset: str, split: str) -> Path:
    return data / DATASET_FILES[dataset].format(split)


def read_dataset(data: Path, dataset: str, split: str) -> list[Case]:
    """Conflicts are dropped. In 2015/16, as in He et al. 2018, every <Opinion> is an example, implicit or repeated."""
    path = dataset_path(data, dataset, split)
    if not path.is_file():
        raise AspectraError(f"There is no {path}: fetch the sets with aspectra download --data {data}")
    cases = []
    for element, text, judgements in annotated_sentences(path):
        judgements = [j for j in judgements if j.span or element.find("Opinions") is not None]
        # There, a target is its wording: two mentions of "food" that disagree are both dropped.
        targets = [
            j.span and (text[slice(*j.span)] if element.find("Opinions") is not None else j.span) for j in judgements
        ]
        agreed = agreed_sentiments(zip(targets, (j.polarity for j in judgements), strict=True))
        if aspects := [(j.span, j.polarity) for j, target in zip(judgements, targets, strict=True) if agreed[target]]:
            cases.append(Case.of(text, aspects))
    return cases


def cases_of(examples: Iterable[Example]) -> list[Case]:
    """A whole review gives one case for each sentence that has an aspect, as at analysis."""
    cases = []
    for example in examples:
        for start, end in sentence_spans(example.text):
            aspects = [
                ((a.start - start, a.end - start), a.sentiment)
                for a in example.aspects or ()
                if a.sentiment and start <= a.start < end
            ]
            if aspects:
                cases.append(Case.of(example.text[start:end], aspects))
    return cases


def read_documents(paths: Sequence[Path]) -> list[Case]:
    """Reviews rated 1-5 as a balanced three-class set: under 3 is negative, 3 neutral, over 3 positive."""
    by_label: list[list[str]] = [[], [], []]
    for path in paths:
        for review in read_reviews(path, ReadOptions()):
            rating = next((str(v) for name, v in review.fields.items() if {"rating", "star"} & {*name_words(name)}), "")
            if rating[:1] in tuple("12345") and review.text.strip():
                by_label[(rating[0] > "2") + (rating[0] > "3")].append(review.text)
    if not (size := min(DOCUMENTS_PER_CLASS, *map(len, by_label))):
        raise AspectraError(f"{paths[0]} needs a rating column from 1 to 5, with low, middle and high ratings in it.")
    return [
        Case(text, split_words(text)[0][:LONGEST_SENTENCE], [IMPLICIT], [label])
        for label, texts in enumerate(by_label)
        for text in texts[:size]
    ]
