"""One training job, whatever the network: split, train, calibrate, score, and only then replace the model folder."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from aspectra.analyzer import load
from aspectra.errors import AspectraError
from aspectra.labelled.evaluation import Evaluation, evaluate_examples
from aspectra.labelled.example import Example, split_off
from aspectra.labelled.formats import read_labelled
from aspectra.runtime.folder import MULTILINGUAL, SHIPPED, check_replaceable, read_manifest, write_folder
from aspectra.text.language import main_languages
from aspectra.training.calibration import temperature_factor
from aspectra.training.card import model_card

FEWEST_EXAMPLES = 10
HELD_OUT_SHARE, MOST_HELD_OUT = 0.15, 500
ENOUGH_TO_CHOOSE_EPOCHS = 500  # with fewer examples, a development set would be mostly noise
DEVELOPMENT_SHARE = 0.1
HEADLINES = {
    "polarity": ("accuracy", "Polarity accuracy, term given"),
    "terms": ("f1", "Terms, exact F1"),
    "terms_with_polarity": ("f1", "Terms with polarity, exact F1"),
    "topics": ("f1", "Topic detection, F1"),
    "sentences": ("accuracy", "Sentence sentiment, accuracy"),
}


@dataclass(frozen=True)
class Job:
    labelled: Sequence[Path]
    output: Path
    arch: str = "joint"
    base: Path | None = None
    encoder: str | None = None
    vectors: Path | None = None
    domain_vectors: Path | None = None
    documents: Path | None = None
    languages: Sequence[str] = ()
    epochs: int | None = None
    learning_rate: float | None = None
    seed: int = 0
    int8: bool = True
    device: str | None = None
    quiet: bool = False

    @property
    def name(self) -> str:
        return self.output.resolve().name

    @property
    def data_names(self) -> list[str]:
        return [path.name for path in self.labelled]

    @property
    def checkpoint(self) -> Path:
        return self.output.resolve().with_name(f".{self.name}.checkpoint.safetensors")

    @cached_property
    def identity(self) -> str:
        """Differs for any two jobs that could end with different weights."""
        digest = hashlib.sha256(repr(replace(self, quiet=False)).encode())
        for path in self.labelled:
            digest.update(path.read_bytes())
        return digest.hexdigest() + read_manifest(self.base or SHIPPED).hash


@dataclass(frozen=True)
class Outcome:
    """Scores on rows that training never saw: of the starting (or the shipped) model, and of the new one."""

    folder: Path
    held_out: int
    before: dict[str, float]
    after: dict[str, float]
    verdict: str


Trainer = Callable[[Job, Sequence[Example], Sequence[Example], Path], None]


def run_job(job: Job, trainer: Trainer) -> Outcome:
    """`trainer` gets the training and development examples, and writes a model folder where it is told to."""
    check_replaceable(job.output)
    examples = read_labelled(job.labelled)
    if len(examples) < FEWEST_EXAMPLES:
        raise AspectraError(f"Training needs at least {FEWEST_EXAMPLES} labelled texts, and there are {len(examples)}.")
    if job.arch == "joint" and not (job.base or job.encoder):
        languages = job.languages or main_languages(example.text for example in examples)
        job = replace(job, base=SHIPPED if set(languages) <= {"en"} else MULTILINGUAL)
    training, held_out = split_off(examples, min(HELD_OUT_SHARE, MOST_HELD_OUT / len(examples)), job.seed)
    if not held_out:
        raise AspectraError("The labelled texts are nearly all the same: label some different ones.")
    training, development = split_off(
        training, DEVELOPMENT_SHARE * (len(training) >= ENOUGH_TO_CHOOSE_EPOCHS), job.seed
    )
    before = evaluate_examples(load(job.base), held_out)
    with TemporaryDirectory() as scratch:
        trainer(job, training, development, draft := Path(scratch, "model"))
        analyzer = load(draft)
        after = evaluate_examples(analyzer, held_out)
        # The temperature changes no label, so it cannot flatter the scores.
        factor = temperature_factor(evaluate_examples(analyzer, development) if development else after)
        outcome = Outcome(job.output, len(held_out), _headlines(before), _headlines(after), _verdict(before, after))
        manifest = analyzer.manifest
        manifest = replace(
            manifest,
            thresholds=replace(manifest.thresholds, temperature=round(manifest.thresholds.temperature * factor, 3)),
            scores=outcome.after,
        )
        notes = f"Scores are in percent, on {len(held_out)} held-out texts of the training files. {outcome.verdict}"
        files = {name: (draft / name).read_bytes() for name in manifest.files}
        write_folder(job.output, manifest, files, model_card(manifest, notes))
    job.checkpoint.unlink(missing_ok=True)
    return outcome


def _headlines(evaluation: Evaluation) -> dict[str, float]:
    scores = evaluation.to_dict()
    found = {title: scores.get(measure, {}).get(score) for measure, (score, title) in HEADLINES.items()}
    return {title: value for title, value in found.items() if value is not None}


def _verdict(before: Evaluation, after: Evaluation) -> str:
    gains = after.minus(before)
    measure = next((name for name in ("terms_with_polarity", "polarity", "topics", "sentences") if name in gains), None)
    if measure is None:
        return "The held-out texts have no labels to compare the two models on."
    gain = gains[measure]
    interval = f"95% interval {gain['low']:+.1f} to {gain['high']:+.1f}"
    figures = f"{HEADLINES[measure][1]}: {gain['difference']:+.1f} points, {interval}"
    if gain["difference"] <= 0:
        return f"The new model is no better than the one before ({figures}). Keep the old one, or label more."
    if gain["low"] <= 0:
        return f"The new model scores higher, but on so few texts that may be chance ({figures})."
    return f"The new model is better ({figures})."
