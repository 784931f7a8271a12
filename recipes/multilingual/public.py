"""The public data in other languages: labelled sets, translations and rated reviews."""

import csv
import gzip
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from aspectra.labelled.example import AspectLabel, Span, is_held_out
from aspectra.labelled.semeval import Judgement, agreed_sentiments, sentence_sentiment
from aspectra.labelled.tokenised import Sentences
from aspectra.results import SENTIMENTS
from aspectra.text.sentences import sentence_spans
from recipes import formats
from recipes.gold import PRODUCT
from recipes.multilingual.sentences import LANGUAGES, Sentence, whole

SEMEVAL = "semeval/2016-multilingual"
TEST_SHARE = 0.2  # of a set that has no public test
RATED = {"-": 1500, "+": 700}  # short reviews from each corpus
SHORT_REVIEW = 200  # bytes, which evens out the scripts
_ARTICLE = re.compile(r"(el|la|los|las|un|una|unos|unas|su|sus|este|esta|del|al) ", re.IGNORECASE)


def opener(path: Path) -> Sentences:
    """Its targets include the article, which no other set's do."""
    for record in json.loads(path.read_bytes()):
        judgements = []
        for opinion in record["opinions"]:
            term, words = (_first_span(opinion[key][1]) for key in ("Target", "Polar_expression"))
            if term and (article := _ARTICLE.match(record["text"], *term)):
                term = article.end(), term[1]
            judgements.append(Judgement(opinion["Polarity"].lower(), term, None, words))
        yield record["text"], judgements


def _first_span(spans: list[str]) -> Span | None:
    return tuple(map(int, spans[0].split(":"))) if spans else None


def absapt(path: Path) -> Sentences:
    """The sentences that have a labelled term."""
    reviews = defaultdict(list)
    with path.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter=";"):
            start, end = int(row["start_position"]), int(row["end_position"])
            if row["texto"][start:end].lower() == row["aspect"].lower():
                reviews[row["texto"]].append((start, end, SENTIMENTS[int(row["polarity"]) + 1]))
    for text, terms in reviews.items():
        for first, last in sentence_spans(text):
            if found := [Judgement(side, (a - first, b - first)) for a, b, side in terms if first <= a < b <= last]:
                yield text[first:last], found


# name -> (language, training files, test file, reader, how sure it is that an unmarked word is no term)
SETS = {
    **{
        f"SemEval-2016 restaurants, {code}": (
            code,
            f"{SEMEVAL}/{code}_restaurants_train.xml",
            f"{SEMEVAL}/restaurants_{code}_test.xml" if code in ("es", "fr", "nl") else None,
            formats.semeval,
            1.0,
        )
        for code in ("es", "fr", "nl", "ru", "tr")
    },
    "SemEval-2016 hotels, ar": (
        "ar",
        f"{SEMEVAL}/ar_hotels_train.xml",
        f"{SEMEVAL}/ar_hotels_test.xml",
        formats.semeval,
        0.5,
    ),
    "OpeNER hotels, es": (
        "es",
        "multilingual/opener/*_[td][re][av]*.json",
        "multilingual/opener/es_hotels_test.json",
        opener,
        0.5,
    ),
    "IndoLEGO hotels, id": (
        "id",
        "multilingual/indonesian/*_[td][re][av]*.txt",
        "multilingual/indonesian/hotels_test.txt",
        formats.triplet_texts,
        1.0,
    ),
    "ABSAPT hotels, pt": ("pt", "multilingual/absapt/*.csv", None, absapt, 0.0),
}


def labelled_set(data: Path, name: str, test: bool) -> list[Sentence]:
    language, training, testing, read, unmarked = SETS[name]
    rows = [row for path in sorted(data.glob(testing if test and testing else training)) for row in read(path)]
    if not testing:
        rows = [(text, judgements) for text, judgements in rows if is_held_out(f"{text} test", TEST_SHARE) == test]
    return [judged(language, text, judgements, unmarked) for text, judgements in rows]


def judged(language: str, text: str, judgements: list[Judgement], unmarked: float) -> Sentence:
    terms = []
    for span, sentiment in sorted(agreed_sentiments((j.span, j.polarity) for j in judgements if j.span).items()):
        own = [judgement for judgement in judgements if judgement.span == span]
        categories = [bool(PRODUCT.match(j.category)) for j in own if j.category and "#" in j.category]
        opinions = tuple(j.opinion for j in own if j.opinion and len(text[slice(*j.opinion)].split()) <= 3)
        terms.append(AspectLabel(*span, sentiment, all(categories) if categories else None, opinions or None))
    sentiment = sentence_sentiment(j.polarity for j in judgements) if judgements and unmarked else None
    return Sentence(language, text, (), terms, unmarked, sentiment)


def json_lines(path: Path) -> Iterator[dict[str, Any]]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def m_absa(paths: Iterable[Path]) -> Iterator[Sentence]:
    """Each translation, with its English as its one part. The labels have no offsets, and some are not in the text."""
    for line in (line for path in paths for line in json_lines(path)):
        for language in filter(line.__contains__, LANGUAGES):
            text, labels = line[language]["text"], line[language]["labels"]
            named = [(term, side) for term, _, side in labels or () if term != "NULL"]
            found = [(text.find(term), len(term), side) for term, side in named if term in text]
            judgements = [Judgement(side, (start, start + size)) for start, size, side in found if size]
            complete = labels is not None and len(judgements) == len(named)
            sentence = judged(language, text, judgements, 0.4 if complete else 0.0)
            yield sentence._replace(parts=whole(text, english=line["en"]["text"]), sentiment=None)


def translations(path: Path) -> Iterator[Sentence]:
    """A review is paired sentence by sentence, where both sides have as many."""
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        for line in lines:
            sides = [[text[a:b] for a, b in sentence_spans(text)] for text in line.rstrip("\n").split("\t")]
            if len(sides) == 2 and len(sides[0]) == len(sides[1]):
                for english, text in zip(*sides, strict=True):
                    yield Sentence(path.name[:2], text, whole(text, english=english))


def is_test_review(number: int) -> bool:
    return number % 5 == 0


def native_reviews(data: Path, corpus: str) -> Iterator[tuple[int, str, int | None]]:
    """(number, text, rating)"""
    for number, row in enumerate(json_lines(data / f"multilingual/corpora/{corpus}.jsonl.gz")):
        yield number, " ".join(row["text"].split()), row["rating"]


def corpus_names(data: Path) -> list[str]:
    return sorted(path.name.split(".")[0] for path in data.glob("multilingual/corpora/*.jsonl.gz"))


def rated(data: Path, test: bool = False) -> Iterator[Sentence]:
    """Short reviews of one star or five, which seldom say anything else."""
    for corpus in corpus_names(data):
        taken: Counter[str] = Counter()
        for number, text, rating in native_reviews(data, corpus):
            mark = {1: "-", 5: "+"}.get(rating)
            short = len(text.encode()) <= SHORT_REVIEW
            if mark and short and is_test_review(number) == test and taken[mark] < RATED[mark]:
                taken[mark] += 1
                yield Sentence(corpus[:2], text, sentiment="negative" if mark == "-" else "positive")
