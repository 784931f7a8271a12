"""Running a paper's table: development data chooses the number of epochs, then each seed trains on everything."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Literal

from aspectra.errors import AspectraError
from aspectra.papers import svm
from aspectra.papers.answers import Predictions, figures_of, save_answers
from aspectra.papers.base import Settings
from aspectra.papers.cases import Case, read_documents
from aspectra.papers.catalogue import ARCHITECTURES, default_settings, overridden, settled_epoch
from aspectra.papers.learner import Learner
from aspectra.papers.published import DATASETS, MODELS, SWEEP
from aspectra.papers.runs import ResultsFile, Run, accuracy_of, identity_of
from aspectra.papers.sources import OWN, Sources
from aspectra.papers.trainer import documents_for, vectors_for
from aspectra.training.checkpoint import Checkpoint
from aspectra.training.loop import choose_device


@dataclass(frozen=True)
class Experiment:
    paper: Literal["miad", "sa-lstm"]
    work: Path  # holds the results, the predictions and the domain vectors
    sources: Sources
    say: Callable[[str], None]
    models: Sequence[str] = ()
    datasets: Sequence[str] = ()
    seeds: int = 3
    overrides: Sequence[str] = ()
    development_only: bool = False
    device: str | None = None

    def __post_init__(self) -> None:
        for chosen, known in ((self.models, MODELS[self.paper]), (self.datasets, DATASETS[self.paper])):
            if unknown := set(chosen) - set(known):
                raise AspectraError(f"{self.paper} has no {min(unknown)!r}: choose from {', '.join(known)}.")

    @property
    def dataset_names(self) -> Sequence[str]:
        return [OWN] if self.sources.train else self.datasets or DATASETS[self.paper]

    def runs(self) -> Iterator[Run]:
        """Every run of the table, done now unless the results file has it."""
        for dataset in self.dataset_names:
            for model in self.models or MODELS[self.paper]:
                for seed in range(1 if model in SWEEP else self.seeds):
                    yield self._recorded(model, dataset, seed)

    @cached_property
    def _results(self) -> ResultsFile:
        return ResultsFile(self.work / ("development.jsonl" if self.development_only else "papers.jsonl"))

    @cached_property
    def _trials(self) -> "Experiment":
        return replace(self, development_only=True)

    def _recorded(self, model: str, dataset: str, seed: int) -> Run:
        settings = None if model == "svm" else overridden(default_settings(model, dataset), self.overrides)
        run: Run = {"paper": self.paper, "model": model, "dataset": dataset, "seed": seed}
        run["settings"] = asdict(settings) if settings else {"parser": svm.has_parser()}
        run["id"] = self._identity(run)
        if done := self._results.find(run["id"]):
            run = done | run
        else:
            if settings and not self.development_only:
                run |= self._chosen_epoch(run)
            run |= self._run(run, settings)
            self.say(f"{model} on {dataset}{' (development)' * self.development_only}, seed {seed}: {accuracy_of(run)}")
        self._results.add(run)
        return run

    def _identity(self, run: Run) -> str:
        # Two names for one network with the same settings, as in the table and the sweep, share their runs.
        network = ARCHITECTURES[run["model"]][0].__name__ if run["model"] in ARCHITECTURES else run["model"]
        return identity_of([network, run["dataset"], run["seed"], run["settings"]], self.sources.files(run["dataset"]))

    def _chosen_epoch(self, run: Run) -> Run:
        model, dataset = run["model"], run["dataset"]
        if not self.overrides and (epoch := settled_epoch(model, dataset)):
            return {"epoch": epoch}
        trial = self._results.find(self._identity(run | {"seed": 0})) or self._trials._recorded(model, dataset, 0)
        return {name: trial[name] for name in ("epoch", "development_accuracy") if name in trial}

    def _run(self, run: Run, settings: Settings | None) -> Run:
        started, dataset = time.monotonic(), run["dataset"]
        if self.development_only:
            split, folder = "development", "development-predictions"
            training, scored = self.sources.development_split(dataset)
        else:
            split, folder = "test", "predictions"
            training, scored = self.sources.cases(dataset, "train"), self.sources.cases(dataset, "test")
        if settings:
            predictions, figures = self._train(run, settings, training, scored)
        else:
            corpus = self.sources.rated_reviews(dataset)
            documents = read_documents(corpus) if corpus else []
            predictions, figures = svm.svm_predictions(training, scored, documents, run["seed"]), {}
        name = f"{run['model']}-{dataset}-{run['seed']}-{run['id']}.jsonl"
        save_answers(scored, predictions, self.work / folder / name)
        return figures | figures_of(scored, predictions, split) | {"seconds": round(time.monotonic() - started)}

    def _train(
        self, run: Run, settings: Settings, training: Sequence[Case], scored: Sequence[Case]
    ) -> tuple[Predictions, Run]:
        """A network's answers for `scored`, and the figures that only its training can give."""
        dataset = run["dataset"]
        documents = documents_for(settings, self.sources.rated_reviews(dataset))
        # As in He et al., the network is pretrained once and every seed starts from it.
        pretraining = Checkpoint(
            self.work / f"{dataset}-pretrained.safetensors", identity_of([run["settings"]], self.sources.files(dataset))
        )
        if self.development_only:
            learner = self._learner(run, settings, documents)
            epoch = learner.learn(training, scored, documents, pretraining=pretraining)
            return learner.predict(scored), {"epoch": epoch}
        if self.paper == "miad":
            # Training goes on past the chosen epoch, only to show what choosing it on the test set would add.
            by_epoch = self._learner(run, settings, documents).answers_by_epoch(training, scored)
            best = max(accuracy_of(figures_of(scored, predictions, "test")) for predictions in by_epoch)
            return by_epoch[run["epoch"] - 1], {"test_chosen_accuracy": best}
        learner = self._learner(run, replace(settings, epochs=run["epoch"]), documents)
        learner.learn(training, [], documents, pretraining=pretraining)
        return learner.predict(scored), {}

    def _learner(self, run: Run, settings: Settings, documents: Sequence[Case]) -> Learner:
        sources, dataset = self.sources, run["dataset"]
        # Every run on a set holds the same words, so that they can share a pretrained network.
        cases = [*chain(*sources.development_split(dataset)), *sources.cases(dataset, "test"), *documents]
        domain = sources.vectors_of_domain(dataset, self.work, self.say) if settings.domain else None
        words = {word for case in cases for word in case.words}
        vectors = vectors_for(settings, sources.general_vectors, domain, words)
        return Learner(run["model"], settings, vectors, cases, run["seed"]).to(choose_device(self.device))
