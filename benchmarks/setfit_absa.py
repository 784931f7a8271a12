"""SetFit's ABSA model on SemEval-2014, under our scorer. It needs an environment of its own: see docs/speed.md."""

import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import typer
from datasets import Dataset
from setfit import AbsaModel, AbsaTrainer, TrainingArguments

import aspectra
from aspectra.labelled.evaluation import evaluate_examples
from aspectra.labelled.example import Example, Span
from aspectra.labelled.formats import read_labelled
from aspectra.results import Analysis, Aspect
from aspectra.runtime.folder import Manifest
from benchmarks.inputs import texts

ENCODER, PARSER = "sentence-transformers/all-MiniLM-L6-v2", "en_core_web_sm"


class AsAnalyzer:
    """SetFit's own three steps, called one by one because `predict` gives no offsets."""

    manifest = Manifest("setfit", "joint", ["terms", "polarity"], {})

    def __init__(self, model: AbsaModel) -> None:
        self.model = model

    def analyze_many(self, reviews: Iterable[str], topics: None = None) -> Iterator[Analysis]:
        docs, candidates = self.model.aspect_extractor(list(reviews))
        return self._judged(docs, self.model.aspect_model(docs, candidates), None)

    def analyze(self, text: str, aspects: Iterable[Span]) -> Analysis:
        (doc,), _ = self.model.aspect_extractor([text])
        words = [doc.char_span(*span, alignment_mode="expand") for span in aspects]
        return next(self._judged([doc], [[slice(span.start, span.end) for span in words]], list(aspects)))

    def _judged(self, docs: list, terms: list[list[slice]], given: list[Span] | None) -> Iterator[Analysis]:
        for doc, places, sentiments in zip(docs, terms, self.model.polarity_model(docs, terms), strict=True):
            spans = given or [(doc[place].start_char, doc[place].end_char) for place in places]
            found = (
                Aspect(doc.text[start:end], start, end, str(sentiment), 1.0, {}, False, ())
                for (start, end), sentiment in zip(spans, sentiments, strict=True)
            )
            yield Analysis(doc.text, "ok", tuple(found), (), ())


def rows(examples: list[Example]) -> Dataset:
    """SetFit places a term by which occurrence of it is meant."""
    terms = ((e.text, e.text[a.start : a.end], a) for e in examples for a in e.aspects if a.sentiment)
    return Dataset.from_list(
        [
            {"text": text, "span": term, "label": a.sentiment, "ordinal": text.count(term, 0, a.start)}
            for text, term, a in terms
        ]
    )


def trained(training: Path, folder: Path, steps: int) -> AbsaModel:
    if not (folder / "polarity").exists():
        model = AbsaModel.from_pretrained(ENCODER, ENCODER, spacy_model=PARSER)
        settings = TrainingArguments(str(folder), max_steps=steps, save_strategy="no", report_to="none")
        AbsaTrainer(model, settings, train_dataset=rows(read_labelled([training]))).train()
        model.save_pretrained(folder / "aspect", folder / "polarity")
    return AbsaModel.from_pretrained(str(folder / "aspect"), str(folder / "polarity"), spacy_model=PARSER)


def main(data: Annotated[Path, typer.Option()], work: Path = Path("out/setfit"), steps: int = 250) -> None:
    sets = data / "semeval/2014"
    models = {name: trained(sets / f"{name}_train.xml", work / name, steps) for name in ("restaurants", "laptops")}
    short = texts(data, "short", 1000)
    for name, analyse in (("SetFit", models["restaurants"].predict), ("aspectra", aspectra.load().analyze_many)):
        started = time.perf_counter()
        list(analyse(short))
        print(f"{name}: {len(short) / (time.perf_counter() - started):,.0f} sentences/s")
    for name, model in models.items():
        scores = evaluate_examples(AsAnalyzer(model), read_labelled([sets / f"{name}_test.xml"]), "features").to_dict()
        print(f"{name}: polarity accuracy {scores['polarity']['accuracy']}, F1 {scores['terms_with_polarity']['f1']}")


if __name__ == "__main__":
    typer.run(main)
