"""Running a paper's table: each finished run is one line of a results file, so that an interrupted table resumes."""

import hashlib
import json
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, fields, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Literal, get_args

from aspectra.errors import AspectraError
from aspectra.files.reviews import ReadOptions
from aspectra.labelled.example import is_held_out
from aspectra.labelled.formats import read_labelled
from aspectra.labelled.metrics import Judged, polarity_scores
from aspectra.papers import svm
from aspectra.papers.base import Settings
from aspectra.papers.cases import Case, cases_of, dataset_path, read_dataset, read_documents
from aspectra.papers.catalogue import default_settings
from aspectra.papers.learner import Learner
from aspectra.papers.published import CASE_STUDIES, DATASETS, MODELS, SWEEP
from aspectra.papers.trainer import documents_for, vectors_for
from aspectra.papers.vectors import train_vectors
from aspectra.results import SENTIMENTS
from aspectra.runtime.folder import file_checksum
from aspectra.training.checkpoint import Checkpoint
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
        for dataset in self.dataset_names:
            for model in self.models or MODELS[self.paper]:
                for seed in range(1 if model in SWEEP else self.seeds):
                    yield self._recorded(model, dataset, seed, say)

    @property
    def _results(self) -> Path:
        return self.work / ("development.jsonl" if self.development_only else "papers.jsonl")

    @cached_property
    def _done(self) -> dict[str, Run]:
        return {run["id"]: run for run in _finished(self._results)}

    @cached_property
    def _trials(self) -> "Experiment":
        return replace(self, development_only=True)

    def _recorded(self, model: str, dataset: str, seed: int, say: Callable[[str], None]) -> Run:
        settings = None if model == "svm" else _overridden(default_settings(model, dataset), self.overrides)
        run: Run = {"paper": self.paper, "model": model, "dataset": dataset, "seed": seed}
        run["settings"] = asdict(settings) if settings else {"parser": svm.has_parser()}
        run["id"] = self._identity(dataset, run)
        if done := self._done.get(run["id"]):
            return done
        if settings and not self.development_only:
            # One run on the development split says how long every seed trains on all the data.
            trial = self._trials._recorded(model, dataset, 0, say)
            run |= {name: trial[name] for name in ("epoch", "development_accuracy")}
            settings = replace(settings, epochs=run["epoch"])
        run |= self._run(run, settings, say)
        with self._results.open("a", encoding="utf-8") as file:
            file.write(json.dumps(run) + "\n")
        self._done[run["id"]] = run
        say(f"{model} on {dataset}{' (development)' * self.development_only}, seed {seed}: {accuracy_of(run)}")
        return run

    def _identity(self, dataset: str, choices: Run) -> str:
        """Changes with the choices and with any file that a run on `dataset` may read."""
        files = [self.train, self.dev, self.test, self._general_vectors, self.domain_vectors, self.documents]
        if self.data and dataset != OWN:
            files += [dataset_path(self.data, dataset, split) for split in ("train", "test")]
        return _name_for(choices, [*files, *self._corpus(dataset, None)])

    @property
    def _general_vectors(self) -> Path | None:
        return self.vectors or (min(self.data.glob("vectors/*"), default=None) if self.data else None)

    def _run(self, run: Run, settings: Settings | None, say: Callable[[str], None]) -> Run:
        started, dataset = time.monotonic(), run["dataset"]
        training, test = self.cases(dataset, "train"), self.cases(dataset, "test")
        development = self.cases(dataset, "dev") if self.dev else [case for case in training if _held_out(case)]
        everything = [*training, *development, *test]
        if self.development_only and not self.dev:
            training = [case for case in training if not _held_out(case)]
        scored = development if self.development_only else test
        corpus = self._corpus(dataset, self.documents)
        figures: Run = {}
        if settings is None:
            predictions = svm.svm_predictions(training, scored, read_documents(corpus) if corpus else [], run["seed"])
        else:
            documents = documents_for(settings, corpus)
            learner = self._learner(run, settings, [*everything, *documents], say)
            # As in He et al., the network is pretrained once and every seed starts from it.
            pretraining = Checkpoint(
                self.work / f"{dataset}-pretrained.safetensors", self._identity(dataset, run["settings"])
            )
            figures["epoch"] = learner.learn(
                training, development if self.development_only else [], documents, pretraining=pretraining
            )
            predictions = learner.predict(scored)
        self._save_predictions(run, scored, predictions)
        figures |= _scores(scored, predictions, self.development_only)
        return figures | {"seconds": round(time.monotonic() - started)}

    def _learner(self, run: Run, settings: Settings, cases: Sequence[Case], say: Callable[[str], None]) -> Learner:
        domain = self._domain_vectors(run["dataset"], say) if settings.domain else None
        vectors = vectors_for(settings, self._general_vectors, domain, {word for case in cases for word in case.words})
        return Learner(run["model"], settings, vectors, cases, run["seed"]).to(choose_device(self.device))

    def _corpus(self, dataset: str, given: Path | None) -> list[Path]:
        pattern = "corpora/electronics*" if dataset == "lap14" else "corpora/restaurants*"
        return [given] if given else sorted(self.data.glob(pattern)) if self.data and dataset != OWN else []

    def _domain_vectors(self, dataset: str, say: Callable[[str], None]) -> Path | None:
        if self.domain_vectors or not (corpus := self._corpus(dataset, None)):
            return self.domain_vectors
        path = self.work / f"{corpus[0].name.split('_')[0]}-vectors-{_name_for({}, corpus)}.txt"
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


def by_model_and_dataset(runs: Iterable[Run]) -> dict[tuple[str, str], list[Run]]:
    groups = defaultdict(list)
    for run in runs:
        groups[run["model"], run["dataset"]].append(run)
    return groups


def _held_out(case: Case) -> bool:
    return is_held_out(case.text, DEVELOPMENT_SHARE)


def _finished(results: Path) -> list[Run]:
    """A last line without its end was cut off by an interruption, and is removed."""
    results.parent.mkdir(parents=True, exist_ok=True)
    with results.open("a+b") as file:
        file.seek(0)
        whole, _, cut = file.read().rpartition(b"\n")
        if cut:
            file.truncate(file.tell() - len(cut))
    return [json.loads(line) for line in whole.splitlines()]


def _name_for(choices: Run, files: Sequence[Path | None]) -> str:
    # A missing file is left for its reader to report.
    contents = [_digest(path, path.stat().st_mtime_ns) if path and path.is_file() else None for path in files]
    return hashlib.sha256(json.dumps([choices, contents]).encode()).hexdigest()[:12]


@cache  # GloVe is 5 GB, and every run names it
def _digest(path: Path, _modified: int) -> str:
    return file_checksum(path)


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
