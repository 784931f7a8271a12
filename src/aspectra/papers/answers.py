"""A run's answers, one for each aspect, and the figures that the papers report of them."""

import json
from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import Path
from statistics import fmean
from typing import Any

from aspectra.labelled.metrics import Judged, polarity_scores
from aspectra.papers.cases import Case
from aspectra.papers.published import CASE_STUDIES
from aspectra.papers.runs import Run
from aspectra.results import SENTIMENTS

Predictions = Sequence[Sequence[int]]  # for each case, a label for each aspect


def save_answers(cases: Sequence[Case], predictions: Predictions, path: Path) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(json.dumps(answer) + "\n" for answer in _answers(cases, predictions)), encoding="utf-8")


def figures_of(cases: Sequence[Case], predictions: Predictions, split: str) -> Run:
    answers = list(_answers(cases, predictions))
    scores = polarity_scores([Judged(answer["gold"], answer["predicted"], 1.0, answer["alone"]) for answer in answers])
    return {
        f"{split}_accuracy": scores["accuracy"],
        **{name: scores[name] for name in ("macro_f1", "single_aspect_accuracy", "multi_aspect_accuracy")},
        **{f"{label}_accuracy": found["recall"] for label, found in scores["per_class"].items()},
        "told_apart": _told_apart(cases, predictions),
        "case_studies": {
            a["term"]: a["predicted"] == a["gold"] for a in answers if a["text"].lower().startswith(CASE_STUDIES)
        },
    }


def _told_apart(cases: Sequence[Case], predictions: Predictions) -> float | None:
    """Of the pairs of aspects in one sentence whose labels differ, the percentage whose answers differ."""
    differ = [
        labels[one] != labels[other]
        for case, labels in zip(cases, predictions, strict=True)
        for one, other in combinations(range(len(labels)), 2)
        if case.labels[one] != case.labels[other]
    ]
    return round(100 * fmean(differ), 2) if differ else None


def _answers(cases: Sequence[Case], predictions: Predictions) -> Iterator[dict[str, Any]]:
    for case, labels in zip(cases, predictions, strict=True):
        for (first, stop), gold, label in zip(case.ranges, case.labels, labels, strict=True):
            term = " ".join(case.words[first:stop]) or None
            yield {
                "text": case.text,
                "term": term,
                "gold": SENTIMENTS[gold],
                "predicted": SENTIMENTS[label],
                "alone": len(labels) == 1,
            }
