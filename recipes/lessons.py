"""From the teacher's two conventions to the one that we ship: every feature, plus the product when it is judged."""

from dataclasses import dataclass, replace

import numpy as np
from tokenizers import Tokenizer

from aspectra.results import SENTENCE_SENTIMENTS, SENTIMENTS
from aspectra.runtime import channels
from aspectra.runtime.channels import OUTSIDE
from aspectra.runtime.decoding import tags_of, token_runs
from aspectra.training.distillation import aligned, sigmoid, soft_targets, softmax
from aspectra.training.targets import Floats, Targets, one_hot, term_tags
from recipes.gold import Gold
from recipes.labelling import Labelled
from recipes.teacher import TARGET_TAGS
from recipes.themes import CATEGORIES, THEMES, WORDINGS

# Where the teacher was taught SemEval-2014's convention, it needs no help from opinion targets to find features.
RESTAURANTS = ("restaurants", "mams", "memd_restaurants", "aste")
LAPTOPS = ("laptops", "acos_laptops", "electronics_tablets")
# The sources on whose text the teacher's labelled themes can be taken as they are.
_KINDS = {
    RESTAURANTS: ("restaurants14", "mams", "restaurants"),
    (*LAPTOPS, "electronics", "mix_phones"): ("laptops",),
    ("oats_hotels", "memd_lets", "mix_hotels"): ("hotels",),
    ("oats_groceries", "mix_grocery"): ("groceries",),
    ("memd_clothing", "mix_fashion"): ("clothing",),
}
_COLUMN = {theme: index for index, theme in enumerate(WORDINGS)}


@dataclass
class Lesson:
    """One sentence for the student."""

    source: str
    targets: Targets
    terms: dict[str, Floats]  # each term is an example of its own name: name -> polarity
    presence: Floats  # [themes in WORDINGS]
    polarity: Floats  # [themes in WORDINGS, 3]
    words: str  # the lower-cased text


def merged_tags(output: Floats, source: str) -> Floats:
    """The teacher's channels with opinion targets folded into the term tags."""
    terms, targets = softmax(output[:, channels.TAGS]), softmax(output[:, TARGET_TAGS])
    overall = softmax(output[:, channels.OVERALL])[:, 1:]
    in_term = tags_of(output[:, channels.TAGS], 0.0) != OUTSIDE
    taught = source.startswith(RESTAURANTS + LAPTOPS)
    # How far each token follows the opinion targets: the product always does, and so is found only when it is judged.
    follows = overall if taught else np.maximum(overall, (targets[:, :1] < terms[:, :1]) & ~in_term[:, None])
    for first, stop in token_runs(tags_of(output[:, TARGET_TAGS], 0.0).tolist()):
        whole = overall[first:stop].mean()
        if whole > 0.5 or not (taught or in_term[first:stop].any()):
            follows[first:stop] = 1
        elif in_term[first:stop].any():
            follows[first:stop] = whole  # the term's own edges stand
    merged = output.copy()
    merged[:, channels.TAGS] = np.log(follows * targets + (1 - follows) * terms + 1e-6)
    return merged


def lesson(
    source: str, text: str, labelled: Labelled, similar: tuple[Floats, Floats], gold: Gold | None, tokenizer: Tokenizer
) -> Lesson:
    encoding = tokenizer.encode(text)
    offsets = encoding.offsets
    output = merged_tags(labelled.output, source)
    targets = soft_targets(output, encoding.ids, aligned(labelled.offsets, offsets))
    presence, polarity = _themes(source, labelled, similar, targets, offsets)
    if gold:
        targets.label_aspects(offsets, gold.aspects.values())
        # A sentence without a recorded opinion is often not neutral, so there the teacher's word stands.
        targets.label_sentence(None if gold.sentiment == "neutral" else gold.sentiment, gold.request)
        if gold.terms is not None:
            feature = targets.overall[:, 1] < 0.2
            targets.tags[feature] = (targets.tags + term_tags(offsets, gold.terms))[feature] / 2
        for theme, (present, sentiment) in gold.themes.items():
            presence[_COLUMN[theme]] = (presence[_COLUMN[theme]] + present) / 2
            if sentiment:
                polarity[_COLUMN[theme]] = one_hot(sentiment, SENTIMENTS)
    terms = {}
    for first, stop in token_runs(tags_of(np.log(targets.tags + 1e-6), 0.0).tolist()):
        weights = targets.polarity[first:stop].sum(0)
        terms[text[offsets[first][0] : offsets[stop - 1][1]].lower()] = weights / (weights.sum() + 1e-6)
    return Lesson(source, targets, terms, presence, polarity, text.lower())


def _themes(
    source: str, labelled: Labelled, similar: tuple[Floats, Floats], targets: Targets, offsets: list[tuple[int, int]]
) -> tuple[Floats, Floats]:
    logits, position = similar[0].copy(), similar[1]
    # A theme taught by similarity takes the polarity of its best-matching word if that is a term, else the sentence's.
    tokens = np.minimum(np.searchsorted([end for _, end in offsets[:-1]], position, side="right"), len(offsets) - 1)
    at_word = targets.polarity[tokens]
    polarity = at_word + 0.15 * targets.sentence[:3]
    polarity /= polarity.sum(1, keepdims=True)
    kinds = next((kinds for sources, kinds in _KINDS.items() if source.startswith(sources)), ())
    trusted = np.array([theme == "price" or any(theme in CATEGORIES[kind] for kind in kinds) for theme in THEMES])
    taught = labelled.themes[:, 0]
    logits[: len(THEMES)] = np.where(trusted, taught, (taught + logits[: len(THEMES)]) / 2)
    polarity[: len(THEMES)][trusted] = softmax(labelled.themes[trusted, 1:])
    return sigmoid(logits), polarity


def joined(first: Lesson, second: Lesson, joint: list[int], closing: set[int]) -> Lesson:
    """Two sentences as one: each keeps its labels, so the student must tie sentiment to the right term."""
    a, b = first.targets, second.targets
    keep = len(a.ids) - 1 - (a.ids[-2] in closing)
    between = Targets.unknown(joint)
    between.tags[:, OUTSIDE] = 1
    both = Targets.unknown([*a.ids[:keep], *joint, *b.ids[1:]])
    for name in ("tags", "polarity", "overall", "link_weight"):
        getattr(both, name)[:] = np.concatenate([getattr(a, name)[:keep], getattr(between, name), getattr(b, name)[1:]])
    both.links[:keep, :keep] = a.links[:keep, :keep]
    both.links[keep + len(joint) :, keep + len(joint) :] = b.links[1:, 1:]
    if {a.sentence.argmax(), b.sentence.argmax()} == {0, 2}:
        both.sentence = 0.3 * one_hot("mixed", SENTENCE_SENTIMENTS)
    polarity = first.polarity * first.presence[:, None] + second.polarity * second.presence[:, None]
    return replace(
        first,
        targets=both,
        terms=first.terms | second.terms,
        presence=np.maximum(first.presence, second.presence),
        polarity=polarity / (polarity.sum(1, keepdims=True) + 1e-9),
        words=f"{first.words} {second.words}",
    )
