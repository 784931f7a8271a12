"""Scoring a model on labelled examples, through the same calls that users make."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from aspectra.analyzer import Analyzer
from aspectra.labelled.example import Example, fingerprint
from aspectra.labelled.metrics import Judged, Overlap, f1_scores, paired_difference, percent, polarity_scores
from aspectra.results import Analysis, Aspect
from aspectra.runtime.folder import SEEN
from aspectra.text.sentences import sentence_spans
from aspectra.text.words import word_count

# Which terms a set marks. features: every feature, but not the product (SemEval-2014, ASTE). targets: whatever an
# opinion is aimed at, so neutral terms are left out. all: what aspectra itself finds.
Convention = Literal["features", "targets", "all"]
WORST_SHOWN = 10
TELLING_WORDS = 6  # a shorter sentence may be in two sets by chance


@dataclass
class Evaluation:
    examples: int
    convention: Convention
    seen_in_training: int
    judged: list[Judged] = field(default_factory=list)
    scores: list[list[float]] = field(default_factory=list)  # for each of `judged`
    errors: list[dict[str, Any]] = field(default_factory=list)
    overlaps: dict[str, list[Overlap]] = field(default_factory=dict)  # measure -> one for each text that has it

    def add(self, measure: str, found: set[Any], wanted: set[Any]) -> None:
        self.overlaps.setdefault(measure, []).append(Overlap.of(found, wanted))

    def to_dict(self) -> dict[str, Any]:
        summary: dict[str, Any] = {
            "examples": self.examples,
            "convention": self.convention,
            "seen_in_training": self.seen_in_training,
        }
        for measure, overlaps in self.overlaps.items():
            scores = f1_scores(overlaps)
            if measure == "polarity":
                summary[measure] = polarity_scores(self.judged)
            elif measure in ("sentences", "topic_polarity"):
                summary[measure] = {
                    "accuracy": percent(sum(o.right for o in overlaps), scores["count"]),
                    "count": scores["count"],
                }
            else:
                summary[measure] = scores
        return summary | {"worst_errors": sorted(self.errors, key=lambda error: -error["confidence"])[:WORST_SHOWN]}

    def minus(self, other: "Evaluation") -> dict[str, dict[str, float]]:
        """The gain over another model on the same examples. For labels that are given a place, F1 is accuracy."""
        return {
            measure: paired_difference(overlaps, other.overlaps[measure])
            for measure, overlaps in self.overlaps.items()
            if measure in other.overlaps
        }


def evaluate_examples(
    analyzer: Analyzer, examples: Sequence[Example], convention: Convention | None = None, topics: Sequence[str] = ()
) -> Evaluation:
    """`topics` narrows the topics that are scored."""
    if convention is None:
        features_only = all(aspect.overall is False for example in examples for aspect in example.aspects or ())
        convention = "features" if features_only else "all"
    evaluation = Evaluation(len(examples), convention, _seen(analyzer, examples))
    outputs = analyzer.manifest.outputs
    names = [*topics] or sorted({name for example in examples for name in example.topics_checked})
    analyses = analyzer.analyze_many((e.text for e in examples), topics=names if "topics" in outputs else None)
    for example, analysis in zip(examples, analyses, strict=True):
        if "polarity" in outputs:
            _score_polarity(evaluation, example, analyzer)
        if example.aspects is not None and example.all_terms:
            _score_terms(evaluation, example, analysis, "opinions" in outputs)
        if "sentences" in outputs:
            _score_sentences(evaluation, example, analysis, "requests" in outputs)
        if "topics" in outputs and example.topics is not None:
            _score_topics(evaluation, example, analysis, set(names) & set(example.topics_checked))
    return evaluation


def seen_file(texts: Sequence[str]) -> bytes:
    """Checksums of the sentences that a model was trained on, for its folder."""
    return np.unique(np.array([mark for text in texts for mark in _marks(text)], "<u4")).tobytes()


def _marks(text: str) -> list[int]:
    sentences = (text[start:end] for start, end in sentence_spans(text))
    return [fingerprint(sentence) for sentence in sentences if word_count(sentence) >= TELLING_WORDS]


def _seen(analyzer: Analyzer, examples: Sequence[Example]) -> int:
    files = [folder / SEEN for folder in analyzer.models.folders if (folder / SEEN).exists()]
    seen = {mark for file in files for mark in np.fromfile(file, "<u4").tolist()}
    return sum(bool(marks) and seen.issuperset(marks) for marks in (_marks(example.text) for example in examples))


def _score_polarity(evaluation: Evaluation, example: Example, analyzer: Analyzer) -> None:
    gold = {aspect.span: aspect.sentiment for aspect in example.aspects or () if aspect.sentiment}
    if not gold:
        return
    answers = analyzer.analyze(example.text, aspects=gold).aspects
    evaluation.add("polarity", {((a.start, a.end), a.sentiment) for a in answers}, set(gold.items()))
    for answer in answers:
        wanted = gold[answer.start, answer.end]
        evaluation.judged.append(Judged(wanted, answer.sentiment, answer.confidence, len(gold) == 1))
        evaluation.scores.append(list(answer.scores.values()))
        if answer.sentiment != wanted:
            error = {
                "term": answer.term,
                "gold": wanted,
                "predicted": answer.sentiment,
                "confidence": answer.confidence,
            }
            evaluation.errors.append(error | {"text": example.text})


def _score_terms(evaluation: Evaluation, example: Example, analysis: Analysis, opinions: bool) -> None:
    labels = example.aspects or ()
    conflicts = {label.span for label in labels if label.sentiment is None}

    def counts(aspect: Aspect) -> bool:
        left_out = {"features": aspect.overall, "targets": aspect.sentiment == "neutral", "all": False}
        return (aspect.start, aspect.end) not in conflicts and not left_out[evaluation.convention]

    found = list(filter(counts, analysis.aspects))
    gold = [g for g in labels if g.sentiment and not (evaluation.convention == "targets" and g.sentiment == "neutral")]
    evaluation.add("terms", {(a.start, a.end) for a in found}, {g.span for g in gold})
    evaluation.add(
        "terms_with_polarity", {((a.start, a.end), a.sentiment) for a in found}, {(g.span, g.sentiment) for g in gold}
    )
    if opinions and any(g.opinions is not None for g in gold):
        evaluation.add(
            "triplets",
            {((a.start, a.end), (o.start, o.end), a.sentiment) for a in found for o in a.opinions},
            {(g.span, opinion, g.sentiment) for g in gold for opinion in g.opinions or ()},
        )


def _score_sentences(evaluation: Evaluation, example: Example, analysis: Analysis, requests: bool) -> None:
    for label in example.sentences:
        # Where we split the labelled sentence, its longest part answers for it.
        parts = [s for s in analysis.sentences if s.start < label.end and s.end > label.start]
        longest = max(parts, key=lambda s: min(s.end, label.end) - max(s.start, label.start), default=None)
        if label.sentiment:
            evaluation.add("sentences", {longest and longest.sentiment}, {label.sentiment})
        if requests and label.request is not None:
            evaluation.add("requests", {part.request for part in parts} - {False}, {label.request} - {False})


def _score_topics(evaluation: Evaluation, example: Example, analysis: Analysis, names: set[str]) -> None:
    gold = {topic.name: topic.sentiment for topic in example.topics or () if topic.name in names}
    found = {t.name: t.sentiment for t in sorted(analysis.topics, key=lambda t: t.confidence) if t.name in names}
    evaluation.add("topics", set(found), set(gold))
    detected = [name for name in found if gold.get(name)]
    evaluation.add(
        "topic_polarity", {(name, found[name]) for name in detected}, {(name, gold[name]) for name in detected}
    )
