"""`aspectra.train` and `aspectra.evaluate`."""

from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from aspectra.analyzer import load
from aspectra.errors import AspectraError
from aspectra.labelled.evaluation import Convention, evaluate_examples
from aspectra.labelled.formats import read_labelled
from aspectra.runtime.folder import model_folder

if TYPE_CHECKING:
    from aspectra.training.job import Outcome

AnyPath = str | PathLike[str]


def train(
    labelled: AnyPath | Iterable[AnyPath],
    output: AnyPath,
    *,
    arch: str = "joint",
    base: AnyPath | None = None,
    encoder: AnyPath | None = None,
    vectors: AnyPath | None = None,
    domain_vectors: AnyPath | None = None,
    documents: AnyPath | None = None,
    languages: Sequence[str] = (),
    epochs: int | None = None,
    learning_rate: float | None = None,
    seed: int = 0,
    int8: bool = True,
    device: str | None = None,
    quiet: bool = False,
) -> "Outcome":
    """Train a model on labelled files and write it to the folder `output`. docs/training.md explains the options."""
    from aspectra.training.job import Job, run_job

    if (encoder and base) or (arch != "joint" and (encoder or base)):
        raise AspectraError("Choose one of --base, --encoder and --arch.")
    if arch == "joint" and (vectors or domain_vectors or documents):
        raise AspectraError("Word vectors and documents are for the papers' networks: choose one with --arch.")
    if (epochs is not None and epochs < 1) or (learning_rate is not None and learning_rate <= 0):
        raise AspectraError("The number of epochs and the learning rate must be above zero.")
    job = Job(
        _paths(labelled),
        Path(output),
        arch,
        None if base is None else model_folder(base),
        None if encoder is None else str(encoder),
        _path(vectors),
        _path(domain_vectors),
        _path(documents),
        [languages] if isinstance(languages, str) else list(languages),
        epochs,
        learning_rate,
        seed,
        int8,
        device,
        quiet,
    )
    if arch == "joint":
        from aspectra.training.finetune import train_joint

        return run_job(job, train_joint)
    from aspectra.papers.trainer import paper_trainer

    return run_job(job, paper_trainer(job))


def evaluate(
    labelled: AnyPath | Iterable[AnyPath],
    model: AnyPath | None = None,
    *,
    against: AnyPath | None = None,
    convention: Convention | None = None,
    topics: Sequence[str] = (),
) -> dict[str, Any]:
    """Score a model (by default the shipped one) on labelled files; `against` is another folder, or "shipped"."""
    examples = read_labelled(_paths(labelled))
    analyzer = load(model)
    evaluation = evaluate_examples(analyzer, examples, convention, topics)
    scores = {"model": analyzer.manifest.name} | evaluation.to_dict()
    if against is not None:
        rival = load(None if str(against) == "shipped" and not Path(against).exists() else against)
        other = evaluate_examples(rival, examples, convention, topics)
        scores["against"] = {
            "model": rival.manifest.name,
            "seen_in_training": other.seen_in_training,
            "gain": evaluation.minus(other),
        }
    return scores


def _paths(paths: AnyPath | Iterable[AnyPath]) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | PathLike) else list(map(Path, paths))


def _path(path: AnyPath | None) -> Path | None:
    return None if path is None else Path(path)
