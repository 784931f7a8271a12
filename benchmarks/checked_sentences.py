"""Models on raw sentences of 31 corpora: the development part of `recipes/clauses/checked.tsv`."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Annotated

import typer

import aspectra
from aspectra.results import KINDS, SENTIMENTS, Clause
from benchmarks.labelled_problems import f1
from recipes.clauses.checked import Checked, read_checked
from recipes.clauses.corpora import build_pool
from recipes.clauses.labels import KIND_MARKS

KIND_OF_MARK = dict(zip("-+?", KINDS, strict=True))


def mark_of(clause: Clause) -> str:
    return "?" if clause.request else KIND_MARKS[SENTIMENTS.index(clause.sentiment)]


def term_scores(analyzer: aspectra.Analyzer, sentences: Sequence[Checked]) -> dict[str, float]:
    """Of the terms that are praised or criticised."""
    right, reversed_, found = [], [], []
    for sentence, analysis in zip(sentences, analyzer.analyze_many(x.text for x in sentences), strict=True):
        if terms := [term for term in sentence.terms if term.sentiment != "neutral"]:
            given = analyzer.analyze(sentence.text, aspects=[term.span for term in terms]).aspects
            for term, answer in zip(terms, given, strict=True):
                right.append(answer.sentiment == term.sentiment)
                reversed_.append(answer.sentiment not in (term.sentiment, "neutral"))
                overlapping = (x for x in analysis.aspects if x.start < term.end and term.start < x.end)
                found.append(any(x.sentiment == term.sentiment for x in overlapping))
    shares = {"Terms: polarity": right, "Terms: on the wrong side": reversed_, "Terms: found and right": found}
    return {title: 100 * fmean(share) for title, share in shares.items()}


def clause_scores(analyzer: aspectra.Analyzer, sentences: Sequence[Checked]) -> dict[str, float]:
    said = [clause for analysis in analyzer.analyze_many(x.text for x in sentences) for clause in analysis.clauses]
    wanted = [label for sentence in sentences for label in zip(sentence.marks, sentence.specific, strict=True)]
    marks = [(mark_of(clause), mark) for clause, (mark, _) in zip(said, wanted, strict=True)]
    found = {"Clauses: on the wrong side": 100 * fmean("+" in pair and bool({"-", "?"} & {*pair}) for pair in marks)}
    for mark, kind in KIND_OF_MARK.items():
        ours = {row for row, clause in enumerate(said) if clause.kind == kind}
        found[f"Clauses: {kind} F1"] = f1(ours, {row for row, label in enumerate(wanted) if label == (mark, True)})
    return found


def scores(analyzer: aspectra.Analyzer, sentences: Sequence[Checked]) -> dict[str, float]:
    has_clauses = "clauses" in analyzer.manifest.outputs
    return term_scores(analyzer, sentences) | (clause_scores(analyzer, sentences) if has_clauses else {})


def main(models: list[str], data: Annotated[Path, typer.Option()]) -> None:
    sentences = read_checked(build_pool(data), "development")
    for model in models:
        found = scores(aspectra.load(model), sentences)
        print(f"{model}:", "; ".join(f"{title} {score:.1f}" for title, score in found.items()))


if __name__ == "__main__":
    typer.run(main)
