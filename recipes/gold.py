"""All the labelled sets as one list of distinct sentences, without test sentences and with conventions kept apart."""

import csv
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from aspectra.labelled.example import AspectLabel, Span, is_held_out, text_key
from aspectra.labelled.semeval import Judgement, agreed_sentiments, sentence_sentiment
from aspectra.results import SentenceSentiment, Sentiment
from aspectra.text.sentences import sentence_spans
from recipes import formats
from recipes.themes import CATEGORIES
from recipes.words import PRODUCT_NOUNS

DEVELOPMENT_SHARE = 0.1
DISTINCTIVE = 20  # letters and digits

# Conventions. TERMS: every feature is marked, the product is not (SemEval-2014). TARGETS: whatever an opinion is aimed
# at, and every opinion is recorded. PARTIAL: the labels given are right, but an unmarked word tells us nothing.
TERMS, TARGETS, PARTIAL = "terms", "targets", "partial"

# name, files, reader, convention, kind of categories. Raw text comes first: later sets are projected onto it.
SETS = [
    ("restaurants14", "semeval/2014/restaurants_train.xml", formats.semeval, TERMS, "restaurants14"),
    ("laptops14", "semeval/2014/laptops_train.xml", formats.semeval, TERMS, None),
    ("mams", "mams/atsa_[tv][ra]*.xml", formats.semeval, PARTIAL, None),
    ("mams_categories", "mams/acsa_[tv][ra]*.xml", formats.semeval, PARTIAL, "mams"),
    ("restaurants16", "semeval/2016/restaurants_train.xml", formats.semeval, TARGETS, "restaurants"),
    ("laptops16", "semeval/2016/laptops_train.xml", formats.semeval, TARGETS, "laptops"),
    ("aste", "aste/1[46]*_[td][re][av]*.txt", formats.triplet_texts, PARTIAL, None),
    ("acos_laptops", "acos/laptop_[td][re][av]*.tsv", formats.acos, TARGETS, "laptops"),
    ("memd_restaurants", "memd/restaurant_[td][re][av]*.json", formats.memd, TARGETS, "restaurants"),
    ("memd_clothing", "memd/clothing_[td][re][av]*.json", formats.memd, TARGETS, "clothing"),
    ("memd_lets", "memd/hotel_[td][re][av]*.json", formats.memd, TARGETS, "hotels"),
    ("oats_hotels", "oats/hotels_all.xml", formats.oats, TARGETS, "hotels"),
    ("oats_groceries", "oats/amazon_ff_all.xml", formats.oats, TARGETS, "groceries"),
    ("dmaste", "dmaste/*_train.txt", formats.dmaste, TARGETS, None),
    ("televisions", "tv/tv_train.seg", formats.three_lines, PARTIAL, None),
]
RESERVED = [
    ("semeval/201[46]/*_test.xml", formats.semeval),
    ("mams/*_test.xml", formats.semeval),
    ("aste/14*_test.txt", formats.triplet_texts),
    ("dmaste/*_test.txt", formats.dmaste),
    ("dmaste/*_dev.txt", formats.dmaste),
    ("memd/*_test.json", formats.memd),
    ("acos/*_test.tsv", formats.acos),
    ("tv/tv_test.seg", formats.three_lines),
]
PRONOUNS = {"it", "they", "them", "this", "these", "that", "those", "he", "she", "him", "her", "one", "you", "their"}
PRODUCT = re.compile(r"(RESTAURANT|LAPTOP|HOTEL|FOOD|SHOES|CLOTHING|TOP|BOTTOM|SOCKS)#(GENERAL|RECOMMENDATION)")
INTENSIFIERS = re.compile(
    r"((very|so|really|super|extremely|quite|absolutely|incredibly|pretty|just) )+", re.IGNORECASE
)
MAYBE_REQUEST = re.compile(r"\b(wish\w*|please|should|would be|needs?|hope)\b", re.IGNORECASE)
LONGEST_OPINION = 6  # words; OATS and DMASTE sometimes mark a whole clause


@dataclass
class Gold:
    """Everything that any set says about one sentence."""

    text: str
    source: str
    aspects: dict[Span, AspectLabel] = field(default_factory=dict)
    terms: Sequence[Span] | None = None
    targets: Sequence[Span] | None = None
    sentiment: SentenceSentiment | None = None
    request: bool | None = None
    themes: dict[str, tuple[bool, Sentiment | None]] = field(default_factory=dict)

    @property
    def for_training(self) -> bool:
        return not is_held_out(self.text, DEVELOPMENT_SHARE)


def detokenised(text: str) -> str:
    """Undo the spaces that tokenised sets put around punctuation."""
    text = re.sub(r"(?<=\w) ?' ?(?=(s|t|m|d|re|ve|ll)\b)", "'", text)
    text = re.sub(r" (?=[.,!?;:)%]+(\s|$)|n't\b|'(s|m|d|re|ve|ll)\b)", "", text)
    return re.sub(r"(?<=[($]) ", "", text).replace("` `", '"').replace("``", '"').replace("''", '"')


def reserved_keys(data: Path) -> set[str]:
    """The sentences that nothing may be trained on, labelled or not."""
    texts = [text for pattern, read in RESERVED for path in data.glob(pattern) for text, _ in read(path)]
    texts += [case["sentence"] for path in data.glob("arts/*.json") for case in json.loads(path.read_bytes()).values()]
    texts += [text for text, _ in suggestions(data / "suggestions/test.csv")]
    return {key for text in texts for key in sentence_keys(text)}


def suggestions(path: Path) -> Iterator[tuple[str, bool]]:
    with path.open(encoding="utf-8", errors="replace", newline="") as file:
        for row in csv.reader(file):
            if len(row) == 3 and row[2] in ("0", "1"):
                yield row[1].strip('" '), row[2] == "1"


def read_gold(data: Path) -> list[Gold]:
    merged: dict[str, Gold] = {}
    for name, pattern, read, convention, kind in SETS:
        sentences = [sentence for path in sorted(data.glob(pattern)) for sentence in read(path)]
        product_share = _product_share(sentences)
        if kind == "groceries":  # "coffee" is the product here, but a feature of every café and hotel
            product_share = {term: share * (term in PRODUCT_NOUNS) for term, share in product_share.items()}
        marks_terms = any(j.span for _, judgements in sentences for j in judgements)
        marks_opinions = any(j.opinion for _, judgements in sentences for j in judgements)
        raw = read in (formats.semeval, formats.three_lines)
        for text, judgements in sentences:
            gold = merged.setdefault(text_key(text), Gold(text if raw else detokenised(text), name))
            judgements = [_projected(judgement, text, gold.text) for judgement in judgements]
            spans = _add_aspects(gold, judgements, product_share, marks_opinions)
            if convention == TERMS:
                gold.terms = spans
                gold.aspects = {span: replace(label, overall=False) for span, label in gold.aspects.items()}
            if convention == TARGETS:
                gold.targets = spans if marks_terms else gold.targets
                gold.sentiment = sentence_sentiment(j.polarity for j in judgements)
                if name == "dmaste" and not judgements:  # it leaves implied complaints unmarked
                    gold.sentiment = None
                if gold.sentiment == "positive" and not MAYBE_REQUEST.search(text):
                    gold.request = False
            if kind and judgements:
                gold.themes = _themes(judgements, kind) | gold.themes
    for file in ("train.csv", "dev.csv"):
        for text, request in suggestions(data / "suggestions" / file):
            merged.setdefault(text_key(text), Gold(text, "suggestions", request=request))
    for line in Path(__file__).with_name("requests.tsv").read_text(encoding="utf-8").splitlines()[1:]:
        label, text = line.split("\t")
        merged.setdefault(text_key(text), Gold(text, "requests", request=label == "1"))
    reserved = reserved_keys(data)
    return [gold for key, gold in merged.items() if key and not leaks(gold.text, reserved)]


def sentence_keys(text: str) -> set[str]:
    """The key of a text, and those of its sentences that are long enough not to recur by chance."""
    keys = (text_key(text[start:end]) for start, end in sentence_spans(text))
    return {text_key(text), *(key for key in keys if len(key) >= DISTINCTIVE)}


def leaks(text: str, reserved: set[str]) -> bool:
    return not reserved.isdisjoint(sentence_keys(text))


def _projected(judgement: Judgement, source: str, target: str) -> Judgement:
    """Carry offsets to another spelling of the sentence by counting letters and digits. Pronouns become implicit."""

    def project(span: Span | None) -> Span | None:
        if span is None or source == target:
            return span
        letters = [index for index, character in enumerate(target) if character.isalnum()]
        inside = letters[sum(map(str.isalnum, source[: span[0]])) : sum(map(str.isalnum, source[: span[1]]))]
        return (inside[0], inside[-1] + 1) if inside else None

    pronoun = judgement.span and source[slice(*judgement.span)].lower() in PRONOUNS
    return replace(judgement, span=None if pronoun else project(judgement.span), opinion=project(judgement.opinion))


def _product_share(sentences: list[tuple[str, list[Judgement]]]) -> dict[str, float]:
    """For each term, how often its category is the product as a whole."""
    seen: Counter[str] = Counter()
    as_product: Counter[str] = Counter()
    for text, judgements in sentences:
        for judgement in judgements:
            if judgement.span and judgement.category:
                term = text_key(text[slice(*judgement.span)])
                seen[term] += 1
                as_product[term] += bool(PRODUCT.match(judgement.category))
    return {term: as_product[term] / count for term, count in seen.items()}


def _add_aspects(
    gold: Gold, judgements: list[Judgement], product_share: dict[str, float], opinions: bool
) -> list[Span]:
    sentiments = agreed_sentiments((j.span, j.polarity) for j in judgements if j.span)
    for span, sentiment in sentiments.items():
        label = gold.aspects.get(span, AspectLabel(*span, sentiment))
        share = product_share.get(text_key(gold.text[slice(*span)]))
        if label.overall is None and share is not None:
            label = replace(label, overall=True if share >= 0.4 else False if share <= 0.15 else None)
        words = tuple(sorted({_bare(j.opinion, gold.text) for j in judgements if j.span == span and j.opinion}))
        short = all(len(gold.text[slice(*opinion)].split()) <= LONGEST_OPINION for opinion in words)
        if opinions and short and label.opinions is None:
            label = replace(label, opinions=words)
        gold.aspects[span] = label
    # A neutral term has no opinion word, which the sets that mark only opinion targets never show.
    for span, label in gold.aspects.items():
        if opinions and label.sentiment == "neutral" and label.opinions is None:
            gold.aspects[span] = replace(label, opinions=())
    return sorted(sentiments)


def _bare(opinion: Span, text: str) -> Span:
    """ASTE marks "good" where the other sets mark "very good"; we follow ASTE."""
    intensifier = INTENSIFIERS.match(text, *opinion)
    return (intensifier.end(), opinion[1]) if intensifier else opinion


def _themes(judgements: list[Judgement], kind: str) -> dict[str, tuple[bool, Sentiment | None]]:
    found = agreed_sentiments(
        (theme, j.polarity)
        for j in judgements
        for theme, pattern in CATEGORIES[kind].items()
        if j.category and re.search(pattern, j.category)
    )
    return {theme: (theme in found, found.get(theme)) for theme in CATEGORIES[kind]}
