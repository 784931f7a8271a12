"""Sets of reviews whose commonest problems are labelled, and the scores of points and topics against them."""

import csv
import gzip
import json
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from scipy.optimize import linear_sum_assignment

from aspectra import Analyzer
from recipes.clauses.corpora import reviews

LARGEST, LISTED, FIRST = 10, 15, 5


class Problem(NamedTuple):
    query: str
    rows: set[int]


class LabelledSet(NamedTuple):
    name: str
    texts: list[str]
    problems: list[Problem]  # the largest first


def labelled_sets(data: Path, use: str = "development") -> list[LabelledSet]:
    """Those in the data folder, and ours, which name reviews of the corpora that no training saw."""
    sets = []
    for path in [*sorted(data.glob("points/*.json")), *sorted(Path(__file__).with_name("problems").glob("*.json"))]:
        described = json.loads(path.read_bytes())
        if described.get("use", "development") == use:
            problems = [Problem(problem["query"], set(problem["rows"])) for problem in described["problems"]]
            problems.sort(key=lambda problem: -len(problem.rows))
            sets.append(LabelledSet(path.stem, _texts(data, described), problems))
    return sets


def _texts(data: Path, described: dict[str, Any]) -> list[str]:
    if "source" in described:
        with (data / "points" / described["source"]).open(encoding="utf-8", newline="") as file:
            return [row[described["text_column"]] for row in csv.DictReader(file)]
    if described["corpus"] == "insurance":  # French reviews, machine-translated
        with gzip.open(data / "multilingual/parallel/fr_reviews_mt.tsv.gz", "rt", encoding="utf-8") as lines:
            texts = [line.split("\t")[0].strip() for line in lines]
    else:
        texts = [review.text for review in reviews(data, described["corpus"])]
    return [texts[number] for number in described["reviews"]]


def f1(found: set[int], wanted: set[int]) -> float:
    return 200 * len(found & wanted) / (len(found) + len(wanted))


def matched_f1(points: Sequence[set[int]], problems: Sequence[Problem]) -> float:
    """The largest problems paired one to one with the first points."""
    scores = [[f1(point, problem.rows) for point in points[:LISTED]] for problem in problems[:LARGEST]]
    return sum(scores[row][column] for row, column in zip(*linear_sum_assignment(scores, True), strict=True)) / LARGEST


def pure_share(points: Sequence[set[int]], problems: Sequence[Problem]) -> float:
    """Of the first points, how many have half their reviews in one problem."""
    return 100 * sum(any(2 * len(p & problem.rows) >= len(p) for problem in problems) for p in points[:FIRST]) / FIRST


def topic_scores(analyzer: Analyzer, labelled: LabelledSet) -> tuple[float, float]:
    """The mean F1 of each problem's query, and the share of counts within three times of the truth."""
    found: dict[str, set[int]] = {problem.query: set() for problem in labelled.problems}
    for row, analysis in enumerate(analyzer.analyze_many(labelled.texts, topics=list(found)), 1):
        for topic in analysis.topics:
            if topic.sentiment == "negative":
                found[topic.name].add(row)
    pairs = [(found[problem.query], problem.rows) for problem in labelled.problems]
    return fmean(f1(*pair) for pair in pairs), 100 * fmean(1 / 3 <= len(ours) / len(rows) <= 3 for ours, rows in pairs)
