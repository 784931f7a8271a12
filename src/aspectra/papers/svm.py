"""The feature SVM (Kiritchenko et al. 2014), reduced: docs/papers.md lists what it lacks."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from importlib.util import find_spec
from itertools import pairwise
from typing import Any

from aspectra.errors import require_extra
from aspectra.labelled.example import Span
from aspectra.papers.cases import IMPLICIT, Case

SURFACE_REACH, PARSE_REACH, RAREST = 10, 3, 5
COSTS = (0.005, 0.01, 0.05, 0.1, 0.5, 1)
PARSER = "en_core_web_sm"
NEGATORS = {"not", "n't", "no", "never", "nothing", "none", "nobody", "neither", "nor", "without", "cannot"}

Features = dict[str, float]


def has_parser() -> bool:
    return find_spec(PARSER) is not None


def with_negation(words: Sequence[str]) -> Iterator[str]:
    """A word between a negator and the next punctuation mark is a different word."""
    negated = False
    for word in words:
        negated &= word[0].isalnum()
        yield word + "_NEG" * negated
        negated |= word in NEGATORS


def induced_lexicon(documents: Sequence[Case]) -> dict[str, float]:
    negative, positive = (
        Counter(w for d in documents if d.labels == [label] for w in with_negation(d.words)) for label in (0, 2)
    )
    ratio = negative.total() / max(positive.total(), 1)
    return {
        word: math.log2((positive[word] + 0.5) * ratio / (negative[word] + 0.5))
        for word, count in (positive + negative).items()
        if count >= RAREST
    }


def _lexicon_features(name: str, words: Sequence[str], lexicons: Sequence[Mapping[str, float]]) -> Features:
    features: Features = {}
    for number, lexicon in enumerate(lexicons):
        scores = [lexicon.get(word, 0.0) for word in words] or [0.0]
        measures = (sum(s > 0.5 for s in scores), sum(s < -0.5 for s in scores), sum(scores), max(scores))
        features |= {f"{name} lexicon {number} {kind}": value / 2 for kind, value in enumerate(measures)}
    return features


def _grams(name: str, words: Sequence[str]) -> list[str]:
    return [f"{name} {word}" for word in words] + [f"{name} {first} {second}" for first, second in pairwise(words)]


def aspect_features(case: Case, place: Span, lexicons: Sequence[Mapping[str, float]], parse: Any) -> Features:
    words = list(with_negation(case.words))
    first, stop = place
    term = " ".join(case.words[first:stop])
    left, right = (
        words[max(0, first - SURFACE_REACH) : first],
        words[stop : len(words) if place == IMPLICIT else stop + SURFACE_REACH],
    )
    names = _grams("term", case.words[first:stop]) + _grams("near", left) + _grams("near", right)
    names += [f"left {word} of {term}" for word in left] + [f"right {word} of {term}" for word in right]
    features = _lexicon_features("near", left + right, lexicons)
    if parse is not None and place != IMPLICIT:
        paths = {parse[first:stop].root: ""}
        for _ in range(PARSE_REACH):
            for token, path in list(paths.items()):
                paths.setdefault(token.head, f"{path} up {token.dep_}")
                for child in token.children:
                    paths.setdefault(child, f"{path} down {child.dep_}")
        linked = [words[token.i] for token in sorted(paths)]
        names += _grams("parse", linked) + _grams("tags", [token.tag_ for token in sorted(paths)])
        names += [f"parse {word} of {term}" for word in linked] + [
            f"path{path} {words[t.i]}" for t, path in paths.items()
        ]
        features |= _lexicon_features("parse", linked, lexicons)
    return dict.fromkeys(names, 1.0) | features


def svm_predictions(
    training: Sequence[Case], test: Sequence[Case], documents: Sequence[Case], seed: int
) -> list[list[int]]:
    """The cost is chosen by five-fold cross-validation over the training sentences."""
    require_extra("papers", "sklearn", "vaderSentiment")
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.model_selection import GridSearchCV, GroupKFold
    from sklearn.svm import LinearSVC
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    vader = SentimentIntensityAnalyzer().lexicon
    lexicons = [vader | {f"{word}_NEG": -score for word, score in vader.items()}, induced_lexicon(documents)]

    def features(cases: Sequence[Case]) -> list[Features]:
        return [
            aspect_features(c, place, lexicons, parse)
            for c, parse in zip(cases, _parses(cases), strict=True)
            for place in c.ranges
        ]

    vectorizer = DictVectorizer()

    def matrix(rows: Any) -> Any:
        rows.indices, rows.indptr = rows.indices.astype("int32"), rows.indptr.astype("int32")  # as LIBLINEAR needs
        return rows

    folds = GroupKFold(5, shuffle=True, random_state=seed)
    search = GridSearchCV(LinearSVC(random_state=seed, max_iter=5000), {"C": COSTS}, cv=folds)
    search.fit(
        matrix(vectorizer.fit_transform(features(training))),
        [label for case in training for label in case.labels],
        groups=[index for index, case in enumerate(training) for _ in case.labels],
    )
    labels = iter(search.predict(matrix(vectorizer.transform(features(test)))).tolist())
    return [[next(labels) for _ in case.labels] for case in test]


def _parses(cases: Sequence[Case]) -> Sequence[Any]:
    if not has_parser():
        return [None] * len(cases)
    import spacy

    parser = spacy.load(PARSER, exclude=["ner", "lemmatizer"])
    return list(parser.pipe(spacy.tokens.Doc(parser.vocab, case.words) for case in cases))
