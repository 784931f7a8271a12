"""Points and topics against labelled problems, and beside BERTopic if that is installed."""

import csv
import time
from collections import defaultdict
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

import typer
from sklearn.metrics import average_precision_score

import aspectra
from aspectra.insights.summary import Summary
from aspectra.runtime.channels import unit
from benchmarks.labelled_problems import LabelledSet, labelled_sets, matched_f1, pure_share, topic_scores

MPNET = "sentence-transformers/all-mpnet-base-v2"


def problem_rows_of(summary: Summary) -> list[dict[str, str]]:
    """As a user gets them: from the table of points and reviews."""
    with TemporaryDirectory() as folder:
        summary.save(table := Path(folder, "points.csv"))
        with table.open(encoding="utf-8-sig", newline="") as file:
            return [row for row in csv.DictReader(file) if row["kind"] == "problem"]


def problem_rows(analyzer: aspectra.Analyzer, texts: list[str]) -> list[dict[str, str]]:
    with aspectra.summarize(texts=texts, analyzer=analyzer, quiet=True) as summary:
        return problem_rows_of(summary)


def our_points(analyzer: aspectra.Analyzer, labelled: LabelledSet) -> list[set[int]]:
    rows = defaultdict(set)
    for row in problem_rows(analyzer, labelled.texts):
        rows[int(row["rank"])].add(int(row["row"]))
    return [rows[rank] for rank in sorted(rows)]


def bertopic_points(analyzer: aspectra.Analyzer, labelled: LabelledSet, least: int) -> tuple[list[set[int]], float]:
    """BERTopic on the sentences that we judge to be complaints, and its seconds."""
    from bertopic import BERTopic
    from umap import UMAP

    complaints = [
        (row, analysis.text[sentence.start : sentence.end])
        for row, analysis in enumerate(analyzer.analyze_many(labelled.texts), 1)
        for sentence in analysis.sentences
        if sentence.sentiment in ("negative", "mixed")
    ]
    started = time.perf_counter()
    seeded = UMAP(n_neighbors=15, n_components=5, min_dist=0.0, metric="cosine", random_state=0)  # else its default
    topics, _ = BERTopic(min_topic_size=least, umap_model=seeded).fit_transform([text for _, text in complaints])
    rows = defaultdict(set)
    for (row, _), topic in zip(complaints, topics, strict=True):
        rows[topic].add(row)
    rows.pop(-1, None)
    return sorted(rows.values(), key=len, reverse=True), time.perf_counter() - started


def key_point_precision(analyzer: aspectra.Analyzer, data: Path) -> dict[str, float]:
    """Average precision on ABKPA's Yelp pairs: does this sentence make this point?"""
    from recipes.clauses.teacher import Teacher

    with (data / "points/abkpa_yelp.csv").open(encoding="utf-8", newline="") as file:
        pairs = [(row["full_comment"], row["full_key_point"], int(row["label"])) for row in csv.DictReader(file)]
    texts = sorted({text for pair in pairs for text in pair[:2]})
    clauses = {a.text: unit(a.clause_vectors().astype(float)) for a in analyzer.analyze_many(texts)}
    points = dict(zip(texts, analyzer.meanings.vectors(texts), strict=True))
    general = dict(zip(texts, Teacher(MPNET).requires_grad_(False)(texts).numpy(), strict=True))
    scores = {
        "aspectra": [(clauses[sentence] @ points[point]).max(initial=-1) for sentence, point, _ in pairs],
        MPNET: [general[sentence] @ general[point] for sentence, point, _ in pairs],
    }
    return {name: 100 * average_precision_score([pair[2] for pair in pairs], found) for name, found in scores.items()}


def main(
    data: Annotated[Path, typer.Option(help="The research data.")],
    model: Path | None = None,
    use: Annotated[Literal["development", "test"], typer.Option(help="Which sets.")] = "development",
    key_points: Annotated[bool, typer.Option(help="Also score ABKPA's pairs, beside all-mpnet-base-v2.")] = False,
) -> None:
    analyzer, sets = aspectra.load(model), labelled_sets(data, use)
    table = defaultdict(list)
    for labelled in sets:
        started = time.perf_counter()
        points = our_points(analyzer, labelled)
        table["Seconds, with the analysis"].append(time.perf_counter() - started)
        table["Matched F1"].append(matched_f1(points, labelled.problems))
        table["First five that are one problem, %"].append(pure_share(points, labelled.problems))
        for name, score in zip(
            ("Topic F1", "Counts within three times, %"), topic_scores(analyzer, labelled), strict=True
        ):
            table[name].append(score)
        for least in (10, 5) if find_spec("bertopic") else ():
            points, seconds = bertopic_points(analyzer, labelled, least)
            table[f"BERTopic, min_topic_size={least}: matched F1"].append(matched_f1(points, labelled.problems))
            table[f"BERTopic, min_topic_size={least}: seconds"].append(seconds)
    print("| |", " | ".join(labelled.name for labelled in sets), "| Mean |")
    for name, scores in table.items():
        print(f"| {name} |", " | ".join(f"{score:.1f}" for score in [*scores, fmean(scores)]), "|")
    if key_points:
        print(key_point_precision(analyzer, data))


if __name__ == "__main__":
    typer.run(main)
