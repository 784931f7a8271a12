"""The files that an experiment reads: those given by name, or else those in the data folder."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from aspectra.errors import AspectraError
from aspectra.files.reviews import ReadOptions
from aspectra.labelled.example import is_held_out
from aspectra.labelled.formats import read_labelled
from aspectra.papers.cases import Case, cases_of, dataset_path, read_dataset
from aspectra.papers.runs import identity_of
from aspectra.papers.vectors import train_vectors

DEVELOPMENT_SHARE = 0.2
OWN = "own"


@dataclass(frozen=True)
class Sources:
    data: Path | None = None
    train: Path | None = None
    dev: Path | None = None
    test: Path | None = None
    vectors: Path | None = None
    domain_vectors: Path | None = None
    documents: Path | None = None

    def __post_init__(self) -> None:
        if bool(self.train) != bool(self.test) or not (self.train or self.data):
            raise AspectraError("Give --data with the SemEval files, or your own --train and --test.")

    def cases(self, dataset: str, split: str) -> list[Case]:
        if self.data and dataset != OWN:
            return read_dataset(self.data, dataset, split)
        return cases_of(read_labelled([getattr(self, split)]))

    def development_split(self, dataset: str) -> tuple[list[Case], list[Case]]:
        """(to learn from, to score on)"""
        cases = self.cases(dataset, "train")
        if self.dev:
            return cases, self.cases(OWN, "dev")
        return (
            [case for case in cases if not is_held_out(case.text, DEVELOPMENT_SHARE)],
            [case for case in cases if is_held_out(case.text, DEVELOPMENT_SHARE)],
        )

    def files(self, dataset: str) -> list[Path | None]:
        """All that a run on `dataset` may read."""
        files = [self.train, self.dev, self.test, self.general_vectors, self.domain_vectors, self.documents]
        if self.data and dataset != OWN:
            files += [dataset_path(self.data, dataset, split) for split in ("train", "test")]
        return [*files, *self._corpus(dataset)]

    @property
    def general_vectors(self) -> Path | None:
        return self.vectors or (min(self.data.glob("vectors/*"), default=None) if self.data else None)

    def rated_reviews(self, dataset: str) -> list[Path]:
        return [self.documents] if self.documents else self._corpus(dataset)

    def vectors_of_domain(self, dataset: str, folder: Path, say: Callable[[str], None]) -> Path | None:
        """Unless they were given, they are trained once and kept in `folder`."""
        if self.domain_vectors or not (corpus := self._corpus(dataset)):
            return self.domain_vectors
        path = folder / f"{corpus[0].name.split('_')[0]}-vectors-{identity_of([], corpus)}.txt"
        if not path.exists():
            say(f"Training {path}")
            train_vectors(corpus, ReadOptions(), path)
        return path

    def _corpus(self, dataset: str) -> list[Path]:
        pattern = "corpora/electronics*" if dataset == "lap14" else "corpora/restaurants*"
        return sorted(self.data.glob(pattern)) if self.data and dataset != OWN else []
