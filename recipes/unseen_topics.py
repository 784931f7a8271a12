"""Topics in a new domain: a short build that never reads the hotel categories, beside two baselines, on hotels."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

import aspectra
from aspectra.labelled.metrics import Overlap, f1_scores
from recipes.gold import Gold, read_gold
from recipes.plan import Plan
from recipes.publishing import tuned
from recipes.similarity import SentenceEncoder
from recipes.stages import trained_student
from recipes.themes import CATEGORIES

NAMES = list(CATEGORIES["hotels"])


def short_plan(data: Path, work: Path) -> Plan:
    return Plan(data, work, teachers=1, passes=2, sentences=300_000, epochs=3, batch_tokens=8192, left_out="hotels")


def detection_f1(found: Sequence[set[str]], gold: Sequence[Gold]) -> float:
    wanted = ({name for name in NAMES if sentence.themes[name][0]} for sentence in gold)
    return f1_scores(list(map(Overlap.of, found, wanted)))["f1"]


def by_model(folder: Path | None, gold: Sequence[Gold]) -> float:
    results = aspectra.load(folder).analyze_many((sentence.text for sentence in gold), topics=NAMES)
    return detection_f1([{topic.name for topic in result.topics} for result in results], gold)


def by_keyword(gold: Sequence[Gold]) -> float:
    """A word counts if it starts as the name does, so "clean" finds cleanliness."""
    starts = {name: re.compile(rf"\b{name.rstrip('s')[:5]}", re.IGNORECASE) for name in NAMES}
    return detection_f1([{name for name in NAMES if starts[name].search(s.text)} for s in gold], gold)


def by_similarity(encoder_name: str, gold: Sequence[Gold]) -> float:
    """At its best threshold for these very sentences, which flatters it."""
    encoder = SentenceEncoder(encoder_name)
    cosines = (encoder([sentence.text for sentence in gold]) @ encoder(NAMES).T).cpu().numpy()
    return max(
        detection_f1([set(np.compress(row >= threshold, NAMES)) for row in cosines], gold)
        for threshold in np.arange(0.05, 0.6, 0.01)
    )


def main(data: Annotated[Path, typer.Option()], work: Path = Path("out/unseen-topics")) -> None:
    plan = short_plan(data, work)
    tuned(*trained_student(plan), plan)
    hotels = [g for g in read_gold(data) if g.source == "oats_hotels" and g.themes and not g.for_training]
    print(f"Detection F1 on {len(hotels)} held-out OATS sentences, for {', '.join(NAMES)}")
    print(f"Without the hotel categories: {by_model(work / 'int8', hotels)}")
    print(f"The shipped model, which learnt them: {by_model(None, hotels)}")
    print(f"Keywords: {by_keyword(hotels)}")
    for name in (plan.student, plan.similarity):
        print(f"Similarity by {name}: {by_similarity(name, hotels)}")


if __name__ == "__main__":
    typer.run(main)
