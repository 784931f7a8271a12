"""Rewritten copies of sentences, with their labels carried along: the hard cases that the sets have too few of."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from random import Random

from aspectra.labelled.example import AspectLabel, Span
from recipes.gold import Gold
from recipes.words import EMOJI, PRODUCT_NOUNS

OPPOSITE = {"positive": "negative", "negative": "positive"}
CONTRASTS = [", but ", ", but ", ", but ", " but ", ", though ", ", while ", "; ", " and ", ", "]
_FILLER = re.compile(r"^(The|I|It is|It was|This is) | (the|is|was|are|were)(?= )")
_VERB = re.compile(r"\b(is|was|are|were|did|does|would|will|could) (?!not\b)")
_LONG_WORD = re.compile(r"\b[a-z]{6,}\b")
_BEFORE_ADJECTIVE = re.compile(r"\b(is|was|are|were) $")
_AFTER_ADJECTIVE = re.compile(r"[.!,;]|$| but ")
_CLAUSE_MIDDLE = re.compile(r" (is|was|are|were) ((very|really|so|quite|too|extremely|a bit) )?")


def spliced(gold: Gold, start: int, end: int, new: str) -> Gold:
    """Replace text[start:end], which must be a labelled span, lie inside one, or touch none."""
    growth = len(new) - (end - start)

    def moved(span: Span) -> Span:
        return span[0] + growth * (span[0] >= end), span[1] + growth * (span[1] >= end and span[1] > start)

    def all_moved(spans: Iterable[Span] | None) -> tuple[Span, ...] | None:
        return None if spans is None else tuple(map(moved, spans))

    labels = [
        AspectLabel(*moved(label.span), label.sentiment, label.overall, all_moved(label.opinions))
        for label in gold.aspects.values()
    ]
    return replace(
        gold,
        text=gold.text[:start] + new + gold.text[end:],
        aspects={label.span: label for label in labels},
        terms=all_moved(gold.terms),
        targets=all_moved(gold.targets),
    )


class Variation:
    """Draws its replacement terms, adjectives and clauses from the training sentences."""

    def __init__(self, training: Iterable[Gold]) -> None:
        self.terms: dict[str, list[str]] = defaultdict(list)  # by source
        self.adjectives: dict[str, list[str]] = defaultdict(list)  # by sentiment
        self.clauses: dict[tuple[str, str], list[tuple[str, str, str]]] = defaultdict(list)  # term, middle, opinion
        for gold in training:
            for label in gold.aspects.values():
                if label.overall or label.sentiment not in OPPOSITE:
                    continue
                term = gold.text[label.start : label.end].lower()
                self.terms[gold.source].append(term)
                for start, end in label.opinions or ():
                    if _CLAUSE_MIDDLE.fullmatch(gold.text, label.end, start) and "too" not in gold.text[:start]:
                        opinion = gold.text[start:end].lower()
                        self.clauses[gold.source, label.sentiment].append((term, gold.text[label.end : start], opinion))
                        self.adjectives[label.sentiment] += [opinion] * (" " not in opinion)

    def labelled(self, gold: Gold, random: Random) -> Gold:
        """One change after which the labels are still right."""
        changes = [_terse, _terse, _recased, _misspelt, _with_emoji, _other_product]
        return _first_change(gold, [*changes, self._reversed, self._reversed, *[self._contrasted] * 3], random)

    def unlabelled(self, gold: Gold, random: Random) -> str:
        """A few changes, for a teacher to label."""
        for _ in range(random.randint(1, 3)):
            if random.random() < 0.5:
                gold = _first_change(gold, [self._other_term, self._other_term, self._other_opinion, _negated], random)
            else:
                gold = self.labelled(gold, random)
        return gold.text

    def _reversed(self, gold: Gold, random: Random) -> Gold | None:
        """One term's polarity turned round, by "not" or by another adjective."""
        if not (candidates := _predicates(gold)):
            return None
        label = random.choice(candidates)
        (start, end), sentiment = label.opinions[0], OPPOSITE[label.sentiment]
        turned = gold.aspects | {label.span: replace(label, sentiment=sentiment)}
        word = f"not {gold.text[start:end]}" if random.random() < 0.5 else random.choice(self.adjectives[sentiment])
        return spliced(replace(gold, aspects=turned, sentiment=None, themes={}), start, end, word)

    def _contrasted(self, gold: Gold, random: Random) -> Gold | None:
        """Up to three more terms of the opposite polarity, so that sentiment must be tied to its term."""
        polar = [label.sentiment for label in gold.aspects.values() if label.sentiment in OPPOSITE]
        sentiment = OPPOSITE[random.choice(polar or [*OPPOSITE])]
        if len(clauses := self.clauses[gold.source, sentiment]) < 20 or not (text := gold.text.rstrip(".! ")):
            return None
        added = []
        for joint in [random.choice(CONTRASTS), ", ", " and "][: random.randint(1, 3)]:
            term, middle, opinion = random.choice(clauses)
            text += joint + random.choice(("", "the ")) + term
            opinion_span = (len(text) + len(middle), len(text) + len(middle) + len(opinion))
            added.append(AspectLabel(len(text) - len(term), len(text), sentiment, False, (opinion_span,)))
            text += middle + opinion
        spans = tuple(label.span for label in added)
        return Gold(
            text + ".",
            gold.source,
            gold.aspects | dict(zip(spans, added, strict=True)),
            None if gold.terms is None else (*gold.terms, *spans),
            None if gold.targets is None else (*gold.targets, *spans),
            "mixed" if polar else None,
        )

    def _other_term(self, gold: Gold, random: Random) -> Gold | None:
        if not gold.aspects or not self.terms[gold.source]:
            return None
        return spliced(gold, *random.choice([*gold.aspects]), random.choice(self.terms[gold.source]))

    def _other_opinion(self, gold: Gold, random: Random) -> Gold | None:
        opinions = [span for label in gold.aspects.values() for span in label.opinions or ()]
        adjective = random.choice(self.adjectives[random.choice([*OPPOSITE])])
        return spliced(gold, *random.choice(opinions), adjective) if opinions else None


def _first_change(gold: Gold, changes: list[Callable[[Gold, Random], Gold | None]], random: Random) -> Gold:
    return next(filter(None, (change(gold, random) for change in random.sample(changes, len(changes)))), gold)


def _predicates(gold: Gold) -> list[AspectLabel]:
    """The terms whose only opinion is theirs alone and ends a clause, as in "the soup was cold, ..."."""
    opinions = [span for label in gold.aspects.values() for span in label.opinions or ()]
    return [
        label
        for label in gold.aspects.values()
        if label.sentiment in OPPOSITE
        and len(label.opinions or ()) == 1 == opinions.count(span := (label.opinions or [(0, 0)])[0])
        and _BEFORE_ADJECTIVE.search(gold.text, 0, span[0])
        and _AFTER_ADJECTIVE.match(gold.text, span[1])
        and " " not in gold.text[slice(*span)]
    ]


def _terse(gold: Gold, random: Random) -> Gold | None:
    """As people jot: "Food terrible, staff attentive"."""
    marked = [span for label in gold.aspects.values() for span in (label.span, *(label.opinions or ()))]
    fillers = [
        m.span() for m in _FILLER.finditer(gold.text) if not any(a < m.end() and b > m.start() for a, b in marked)
    ]
    for start, end in reversed(fillers):
        gold = spliced(gold, start, end, "")
    return replace(gold, text=gold.text[:1].upper()[:1] + gold.text[1:]) if fillers else None


def _recased(gold: Gold, random: Random) -> Gold | None:
    recase = random.choice((str.lower, str.lower, str.upper, str.title))
    return replace(gold, text=recase(gold.text).rstrip(".")) if gold.text.isascii() else None


def _misspelt(gold: Gold, random: Random) -> Gold | None:
    if not (words := list(_LONG_WORD.finditer(gold.text))):
        return None
    start, end = random.choice(words).span()
    at = random.randrange(start + 1, end - 2)
    first, second = gold.text[at : at + 2]
    return spliced(gold, at, at + 2, random.choice((second, second + first, first * 2 + second)))


def _with_emoji(gold: Gold, random: Random) -> Gold | None:
    if candidates := _predicates(gold):
        label = random.choice(candidates)
        return spliced(gold, *label.opinions[0], random.choice(EMOJI[label.sentiment]) * random.randint(1, 2))
    if gold.sentiment in EMOJI and random.random() < 0.3:
        emoji = random.choice(EMOJI[gold.sentiment]) * random.randint(1, 3)
        if random.random() < 0.1:
            return Gold(emoji, gold.source, terms=(), targets=(), sentiment=gold.sentiment)
        return replace(gold, text=gold.text + random.choice(("", " ")) + emoji)
    return None


def _other_product(gold: Gold, random: Random) -> Gold | None:
    products = [span for span, label in gold.aspects.items() if label.overall]
    return replace(spliced(gold, *products[0], random.choice(PRODUCT_NOUNS)), themes={}) if products else None


def _negated(gold: Gold, random: Random) -> Gold | None:
    verbs = list(_VERB.finditer(gold.text))
    at = random.choice(verbs).end() if verbs else 0
    return spliced(gold, at, at, "not ") if verbs else None
