"""The multilingual model's scores and thresholds, through the public API. Thresholds see development data only."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

import aspectra
from aspectra.analyzer import Analyzer
from aspectra.labelled.evaluation import Convention, evaluate_examples
from aspectra.labelled.example import Example, is_held_out
from aspectra.runtime import channels
from aspectra.runtime.folder import SHIPPED, Thresholds
from aspectra.training.calibration import temperature_factor
from recipes.gold import DEVELOPMENT_SHARE
from recipes.multilingual import modelled, public
from recipes.multilingual.curriculum import MODELLED_DEVELOPMENT_SHARE
from recipes.multilingual.sentences import LANGUAGES, Sentence
from recipes.scoring import with_thresholds

SHORT = range(2, 6)  # words
CHARACTERS_IN_A_WORD = 2  # in Chinese and Japanese
TUNED = {
    "term": (-1.2, -0.9, -0.6, -0.3, 0.0),
    "neutral_aspect": (-1.5, -0.9, -0.3),
}


def _examples(sentences: Sequence[Sentence]) -> list[Example]:
    return [Example(sentence.text, tuple(sentence.terms)) for sentence in sentences]


def _scored(analyzer: Analyzer, sentences: Sequence[Sentence], convention: Convention = "targets") -> dict[str, Any]:
    """Neutral terms are left out, as the `targets` convention says."""
    found = evaluate_examples(analyzer, _examples(sentences), convention).to_dict()
    pairs = found["terms_with_polarity"]
    return {"polarity": found["polarity"]["accuracy"], "found and right": pairs["recall"], "exact F1": pairs["f1"]}


def public_set(data: Path, name: str, test: bool) -> list[Sentence]:
    return [s for s in public.labelled_set(data, name, test) if test or is_held_out(s.text, DEVELOPMENT_SHARE)]


def model_labelled(data: Path, language: str, test: bool) -> list[Sentence]:
    sentences = list(modelled.labelled(data, language, test))
    if test:
        return sentences
    written = (s for s in modelled.written(language) if s.unmarked == 1)
    return [s for s in (*sentences, *written) if is_held_out(s.text, MODELLED_DEVELOPMENT_SHARE)]


def _vectors(analyzer: Analyzer, texts: Sequence[str]) -> np.ndarray:
    """A sentence's vector is the mean of its clauses', each by its length."""
    sums = [
        np.array([clause.end - clause.start for clause in analysis.clauses]) @ analysis.clause_vectors()
        for analysis in analyzer.analyze_many(texts)
    ]
    return channels.unit(np.array(sums, np.float32))


def translations_found(analyzer: Analyzer, sentences: Sequence[Sentence]) -> float:
    """How often the nearest of all the English sentences, as the English model reads them, is the translation."""
    english = sorted({sentence.parts[0].english for sentence in sentences})
    cosines = _vectors(analyzer, [s.text for s in sentences]) @ _vectors(aspectra.load(SHIPPED), english).T
    return 100 * fmean(
        english[best] == s.parts[0].english for best, s in zip(cosines.argmax(1), sentences, strict=True)
    )


def _is_short_complaint(sentence: Sentence) -> bool:
    unspaced = sentence.language in ("zh", "ja")
    words = sum(map(str.isalnum, sentence.text)) // CHARACTERS_IN_A_WORD if unspaced else len(sentence.text.split())
    return sentence.sentiment == "negative" and words in SHORT


def _leans(analysis: aspectra.Analysis) -> int:
    sides = [clause.sentiment for clause in analysis.clauses]
    return int(np.sign(sides.count("positive") - sides.count("negative")))


def as_praise(analyzer: Analyzer, sentences: Sequence[Sentence]) -> float:
    """A complaint counts as praise if the sentence or most of its clauses come out positive."""
    analyses = analyzer.analyze_many(sentence.text for sentence in sentences)
    return 100 * fmean(_leans(a) > 0 or {s.sentiment for s in a.sentences} == {"positive"} for a in analyses)


def _sides_right(analyzer: Analyzer, sentences: Sequence[Sentence]) -> float:
    wanted = [s for s in sentences if s.sentiment in ("negative", "positive")]
    analyses = analyzer.analyze_many(sentence.text for sentence in wanted)
    return 100 * fmean(
        _leans(a) == (1 if s.sentiment == "positive" else -1) for a, s in zip(analyses, wanted, strict=True)
    )


def scores(analyzer: Analyzer, data: Path, test: bool) -> dict[str, dict[str, float]]:
    """set -> measure -> score"""
    found = {name: _scored(analyzer, public_set(data, name, test)) for name in public.SETS}
    del found["ABSAPT hotels, pt"]["exact F1"]  # it does not mark every term
    phones = list(public.m_absa([data / f"multilingual/m-absa/phone_{'test' if test else 'dev'}.jsonl.gz"]))
    complaints = []
    for language in LANGUAGES:
        if translated := [sentence for sentence in phones if sentence.language == language]:
            nearest = {"translation nearest": translations_found(analyzer, translated)}
            found[f"M-ABSA phones, {language}"] = _scored(analyzer, [s for s in translated if s.unmarked]) | nearest
        native = model_labelled(data, language, test)
        found[f"Model-labelled reviews, {language}"] = _scored(analyzer, native) | {
            "sentence's side": _sides_right(analyzer, native)
        }
        complaints += filter(_is_short_complaint, native)
    found[f"{len(complaints)} model-labelled complaints of two to five words"] = {
        "praise": as_praise(analyzer, complaints)
    }
    if test:
        one_star = list(filter(_is_short_complaint, public.rated(data, test=True)))
        found[f"{len(one_star)} one-star reviews of two to five words"] = {"praise": as_praise(analyzer, one_star)}
    return {name: {measure: round(score, 1) for measure, score in row.items()} for name, row in found.items()}


def tuned_thresholds(analyzer: Analyzer, data: Path, english: Thresholds) -> Thresholds:
    """The student imitates the English model, and so takes over the thresholds that its own data cannot choose."""
    restaurants = [s for name in public.SETS if "restaurants" in name for s in public_set(data, name, test=False)]
    others = [sentence for language in LANGUAGES for sentence in model_labelled(data, language, test=False)]
    phones = [s for s in public.m_absa([data / "multilingual/m-absa/phone_dev.jsonl.gz"]) if s.unmarked][::5]
    thresholds = replace(english, temperature=1.0, opinion=0.0, request=0.0)

    def total(candidate: Thresholds) -> float:
        """Recall counts too, most in a new field: a missed complaint costs a reader more than a term too many."""
        with_thresholds(analyzer, candidate)
        first, second, far = (_scored(analyzer, sentences) for sentences in (restaurants, others, phones))
        return first["exact F1"] + second["exact F1"] + second["found and right"] / 4 + far["found and right"]

    for field, values in TUNED.items():
        thresholds = max((replace(thresholds, **{field: value}) for value in values), key=total)
    with_thresholds(analyzer, thresholds)
    judged = evaluate_examples(analyzer, _examples(restaurants + others))
    return replace(thresholds, temperature=temperature_factor(judged))
