"""Running a paper's table: each finished run is one line of a results file, so that an interrupted table resumes."""

import hashlib
import json
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, fields, replace
from functools import cache
from pathlib import Path
from typing import Any, Literal, get_args

from aspectra.errors import AspectraError
from aspectra.files.reading import ReadOptions
from aspectra.labelled.example import is_held_out
from aspectra.labelled.metrics import Judged, polarity_scores
from aspectra.labelled.reading import read_labelled
from aspectra.papers import svm
from aspectra.papers.base import Settings
from aspectra.papers.cases import Case, cases_of, read_dataset, read_documents
from aspectra.papers.catalogue import default_settings
from aspectra.papers.learner import Learner
from aspectra.papers.published import CASE_STUDIES, DATASETS, MODELS, SWEEP
from aspectra.papers.trainer import documents_for, vectors_for
from aspectra.papers.vectors import train_vectors
from aspectra.results import SENTIMENTS
from aspectra.runtime.folder import file_checksum
from aspectra.training.loop import choose_device

DEVELOPMENT_SHARE = 0.2
OWN = "own"
Run = dict[str, Any]


@dataclass(frozen=True)
class Experiment:
    paper: Literal["miad", "sa-lstm"]
    work: Path  # holds the results, the predictions and the domain vectors
    data: Path | None = None
    models: Sequence[str] = ()
    datasets: Sequence[str] = ()
    seeds: int = 3
    train: Path | None = None
    dev: Path | None = None
    test: Path | None = None
    vectors: Path | None = None
    domain_vectors: Path | None = None
    documents: Path | None = None
    overrides: Sequence[str] = ()
    development_only: bool = False
    device: str | None = None

    def __post_init__(self) -> None:
        if bool(self.train) != bool(self.test) or not (self.train or self.data):
            raise AspectraError("Give --data with the SemEval files, or your own --train and --test.")
        for chosen, known in ((self.models, MODELS[self.paper]), (self.datasets, DATASETS[self.paper])):
            if unknown := set(chosen) - set(known):
                raise AspectraError(f"{self.paper} has no {min(unknown)!r}: choose from {', '.join(known)}.")

    @property
    def dataset_names(self) -> Sequence[str]:
        return [OWN] if self.train else self.datasets or DATASETS[self.paper]

    def cases(self, dataset: str, split: str) -> list[Case]:
        if self.data and dataset != OWN:
            return read_dataset(self.data, dataset, split)
        return cases_of(read_labelled([getattr(self, split)]))

    def runs(self, say: Callable[[str], None]) -> Iterator[Run]:
        """Every run of the table, done now unless the results file has it."""
        self.work.mkdir(parents=True, exist_ok=True)
        results = self.work / ("development.jsonl" if self.development_only else "papers.jsonl")
        # A last line without its end was cut off by an interruption.
        lines = results.read_text(encoding="utf-8").split("\n")[:-1] if results.exists() else []
        results.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        done = {run["id"]: run for run in map(json.loads, lines)}
        for dataset in self.dataset_names:
            for model in self.models or MODELS[self.paper]:
                settings = None if model == "svm" else _overridden(default_settings(model, dataset), self.overrides)
                for seed in range(1 if model in SWEEP else self.seeds):
                    run: Run = {"paper": self.paper, "model": model, "dataset": dataset, "seed": seed}
                    run["settings"] = asdict(settings) if settings else {"parser": svm.has_parser()}
                    files = (self.train, self.dev, self.test, self.vectors, self.domain_vectors, self.documents)
                    run["id"] = hashlib.sha256(
                        json.dumps([run, [path and _digest(path) for path in files]]).encode()
                    ).hexdigest()[:12]
                    if run["id"] not in done:
                        done[run["id"]] = run | self._run(run, settings, say)
                        with results.open("a", encoding="utf-8") as file:
                            file.write(json.dumps(done[run["id"]]) + "\n")
                        say(f"{model} on {dataset}, seed {seed}: {accuracy_of(done[run['id']])}")
                    yield done[run["id"]]

    def _run(self, run: Run, settings: Settings | None, say: Callable[[str], None]) -> Run:
        started, dataset = time.monotonic(), run["dataset"]
        everything = self.cases(dataset, "train")
        training = (
            everything if self.dev else [case for case in everything if not is_held_out(case.text, DEVELOPMENT_SHARE)]
        )
        development = (
            self.cases(dataset, "dev")
            if self.dev
            else [c for c in everything if is_held_out(c.text, DEVELOPMENT_SHARE)]
        )
        scored = development if self.development_only else self.cases(dataset, "test")
        figures: Run = {}
        if settings is None:
            corpus = self._corpus(dataset, self.documents)
            examples = training if self.development_only else everything
            predictions = svm.svm_predictions(examples, scored, read_documents(corpus) if corpus else [], run["seed"])
        else:
            documents = documents_for(settings, self._corpus(dataset, self.documents))
            cases = [*everything, *development, *scored, *documents]
            general = self.vectors or next(iter(sorted(self.data.glob("vectors/*")) if self.data else ()), None)
            domain = self._domain_vectors(dataset, say) if settings.domain else None
            vectors = vectors_for(settings, general, domain, {word for case in cases for word in case.words})
            learner = Learner(run["model"], settings, vectors, cases, run["seed"]).to(choose_device(self.device))
            figures["epoch"] = learner.learn(training, development, documents)
            figures["development_accuracy"] = round(learner.accuracy(development), 2)
            predictions = learner.predict(scored)
        self._save_predictions(run, scored, predictions)
        return (
            figures
            | _scores(scored, predictions, self.development_only)
            | {"seconds": round(time.monotonic() - started)}
        )

    def _corpus(self, dataset: str, given: Path | None) -> list[Path]:
        pattern = "corpora/electronics*" if dataset == "lap14" else "corpora/restaurants*"
        return [given] if given else sorted(self.data.glob(pattern)) if self.data and dataset != OWN else []

    def _domain_vectors(self, dataset: str, say: Callable[[str], None]) -> Path | None:
        if self.domain_vectors or not (corpus := self._corpus(dataset, None)):
            return self.domain_vectors
        path = self.work / f"{corpus[0].name.split('_')[0]}-vectors.txt"
        if not path.exists():
            say(f"Training {path}")
            train_vectors(corpus, ReadOptions(), path)
        return path

    def _save_predictions(self, run: Run, cases: Sequence[Case], predictions: Sequence[Sequence[int]]) -> None:
        folder = self.work / ("development-predictions" if self.development_only else "predictions")
        folder.mkdir(exist_ok=True)
        lines = (json.dumps(answer) + "\n" for answer in _answers(cases, predictions))
        (folder / f"{run['model']}-{run['dataset']}-{run['seed']}-{run['id']}.jsonl").write_text(
            "".join(lines), encoding="utf-8"
        )


def accuracy_of(run: Run) -> float:
    return float(run["test_accuracy"] if "test_accuracy" in run else run["development_accuracy"])


_digest = cache(file_checksum)  # GloVe is 5 GB, and every run names it


def _answers(cases: Sequence[Case], predictions: Sequence[Sequence[int]]) -> Iterator[dict[str, Any]]:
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


def _scores(cases: Sequence[Case], predictions: Sequence[Sequence[int]], development: bool) -> Run:
    answers = list(_answers(cases, predictions))
    scores = polarity_scores([Judged(answer["gold"], answer["predicted"], 1.0, answer["alone"]) for answer in answers])
    return {
        "development_accuracy" if development else "test_accuracy": scores["accuracy"],
        **{name: scores[name] for name in ("macro_f1", "single_aspect_accuracy", "multi_aspect_accuracy")},
        **{f"{label}_accuracy": found["recall"] for label, found in scores["per_class"].items()},
        "case_studies": {
            a["term"]: a["predicted"] == a["gold"] for a in answers if a["text"].lower().startswith(CASE_STUDIES)
        },
    }


def _overridden(settings: Settings, overrides: Sequence[str]) -> Settings:
    kinds: dict[str, Any] = {field.name: field.type for field in fields(Settings)}
    for override in overrides:
        name, _, text = override.partition("=")
        try:
            kind = kinds[name]
            choices: dict[str, Any] = (
                {"true": True, "false": False} if kind is bool else {choice: choice for choice in get_args(kind)}
            )
            settings = replace(settings, **{name: choices[text.lower()] if choices else kind(text)})
        except (KeyError, ValueError) as error:
            raise AspectraError(
                f"Cannot use --set {override}: write NAME=VALUE with one of {', '.join(kinds)}."
            ) from error
    return settings
