"""SetFit's ABSA model on SemEval-2014, under our scorer. It needs an environment of its own: see docs/speed.md."""

import time
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Annotated

import typer
from datasets import Dataset
from setfit import AbsaModel, AbsaTrainer, TrainingArguments

import aspectra
from aspectra.labelled.example import Example
from aspectra.labelled.metrics import Overlap, f1_scores
from aspectra.labelled.reading import read_labelled
from benchmarks.inputs import texts

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


def rows(examples: list[Example]) -> Dataset:
    """SetFit places a term by which occurrence of it is meant."""
    return Dataset.from_list(
        [
            {
                "text": e.text,
                "span": (term := e.text[a.start : a.end]),
                "label": a.sentiment,
                "ordinal": e.text.count(term, 0, a.start),
            }
            for e in examples
            for a in e.aspects
            if a.sentiment
        ]
    )


def exact_f1(model: AbsaModel, examples: list[Example]) -> float:
    """SetFit gives no offsets, so a find counts as right if a term of the same wording has its sentiment."""
    overlaps = []
    for example, finds in zip(examples, model.predict([e.text for e in examples]), strict=True):
        gold = {(example.text[a.start : a.end], a.sentiment) for a in example.aspects}
        found = {(find["span"], find["polarity"]) for find in finds if (find["span"], None) not in gold}
        overlaps.append(Overlap.of(found, {label for label in gold if label[1]}))
    return f1_scores(overlaps)["f1"]


def main(
    data: Annotated[Path, typer.Option()], domain: str = "restaurants", sentences: int = 1000, steps: int = 300
) -> None:
    training, test = (read_labelled([data / f"semeval/2014/{domain}_{split}.xml"]) for split in ("train", "test"))
    model = AbsaModel.from_pretrained(ENCODER, ENCODER, spacy_model="en_core_web_sm")
    with TemporaryDirectory() as scratch:
        settings = TrainingArguments(scratch, max_steps=steps, num_iterations=2, save_strategy="no", report_to="none")
        AbsaTrainer(model, settings, train_dataset=rows(Random(0).sample(training, sentences))).train()
    print(f"SetFit on {domain}: term and polarity F1 {exact_f1(model, test)}")
    short, analyzer = texts(data, "short", 1000), aspectra.load()
    for name, analyse in (("SetFit", model.predict), ("aspectra", analyzer.analyze_many)):
        started = time.perf_counter()
        list(analyse(short))
        print(f"{name}: {len(short) / (time.perf_counter() - started):,.0f} sentences/s")


if __name__ == "__main__":
    typer.run(main)
