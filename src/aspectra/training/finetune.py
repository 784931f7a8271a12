"""Training a joint model on a user's labels, from the shipped model or from a pretrained encoder."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
import torch

from aspectra.labelled.evaluation import seen_file
from aspectra.labelled.example import Example
from aspectra.runtime.folder import OUTPUTS, SHIPPED, Manifest
from aspectra.text.language import ANY_LANGUAGE, main_languages
from aspectra.training.batches import batches_by_length
from aspectra.training.checkpoint import Checkpoint
from aspectra.training.export import JointParts, export_joint, open_for_training
from aspectra.training.job import Job
from aspectra.training.loop import Schedule, choose_device, fit
from aspectra.training.losses import joint_loss
from aspectra.training.network import JointNetwork
from aspectra.training.pretrained import load_pretrained
from aspectra.training.quantisation import dither
from aspectra.training.supervision import (
    Sample,
    apply_labels,
    outputs_labelled,
    remember,
    samples_of,
    under_questions,
    with_some_topics,
)

BATCH_TOKENS = 384
TOPICS_PER_BATCH = 8
EPOCHS, PATIENCE = 4, 2
FEWEST_STEPS, FEWEST_STEPS_FROM_ENCODER = 60, 250  # a small set gets more epochs
ADAPTING_RATE, NEW_HEAD_RATE = 1.5e-4, 1e-3
KEPT = 0.4  # the share of the starting weights mixed back in: it halves the forgetting and costs little of the gain
MULTILINGUAL_VOCABULARY = 100_000


def train_joint(job: Job, training: Sequence[Example], development: Sequence[Example], folder: Path) -> None:
    torch.manual_seed(job.seed)
    start = _from_encoder(job, job.encoder) if job.encoder else open_for_training(job.base or SHIPPED)
    network, tokenizer = start.network.to(choose_device(job.device)), start.tokenizer
    samples, held = samples_of(training, tokenizer), samples_of(development, tokenizer)
    starting_weights = {}
    if not job.encoder:
        if "clauses" in start.manifest.outputs:
            samples += under_questions(training, tokenizer, Random(job.seed))
        remember(samples, start)
        starting_weights = {name: weight.clone() for name, weight in network.state_dict().items()}
    apply_labels(samples)
    apply_labels(held)
    for module in network.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.1

    def batches(of: Sequence[Sample], random: Random) -> list[tuple[list[Sample], int]]:
        grouped = batches_by_length(of, lambda sample: len(sample.offsets), BATCH_TOKENS, random)
        return [(batch, random.getrandbits(32)) for batch in grouped]

    def loss(batch: tuple[list[Sample], int]) -> torch.Tensor:
        return joint_loss(network, tokenizer, with_some_topics(batch[0], TOPICS_PER_BATCH, Random(batch[1])))

    def score() -> float:
        return -100 * float(np.mean([loss(batch).item() for batch in batches(held, Random(0))]))

    steps = FEWEST_STEPS_FROM_ENCODER if job.encoder else FEWEST_STEPS
    epochs = job.epochs or max(EPOCHS, steps // len(batches(samples, Random(0))))
    fit(
        network,
        _optimizer(network, job),
        lambda random: batches(samples, random),
        loss,
        Schedule(epochs, job.seed, PATIENCE if held else None, quiet=job.quiet),
        score if held else None,
        Checkpoint(job.checkpoint, job.identity),
    )
    for name, weight in starting_weights.items():
        network.get_parameter(name).data.lerp_(weight, KEPT)
    labelled = {*start.manifest.outputs, *outputs_labelled(training)}
    detected = {*start.manifest.languages, *main_languages(example.text for example in training)}
    manifest = replace(
        start.manifest,
        name=job.name,
        architecture={"origin": job.encoder or start.manifest.name},
        outputs=[output for output in OUTPUTS if output in labelled],
        languages=[*job.languages] or ([ANY_LANGUAGE] if ANY_LANGUAGE in detected else sorted(detected) or ["en"]),
        training_data=[*job.data_names, *start.manifest.training_data],
        scores={},
    )
    seen = start.seen + seen_file([example.text for example in training])
    if job.int8 and not job.encoder:
        dither(network)
    export_joint(JointParts(network.cpu(), tokenizer, manifest, seen), folder, job.int8)


def _from_encoder(job: Job, name: str) -> JointParts:
    encoder, tokenizer = load_pretrained(name)
    languages = [ANY_LANGUAGE] if tokenizer.get_vocab_size() >= MULTILINGUAL_VOCABULARY else []
    return JointParts(JointNetwork(encoder), tokenizer, Manifest(job.name, "joint", [], {}, languages))


def _optimizer(network: JointNetwork, job: Job) -> torch.optim.Optimizer:
    # A few labels cannot improve the word embeddings, which are most of the weights.
    for module in network.modules():
        if isinstance(module, torch.nn.Embedding):
            module.requires_grad_(False)
    # A narrow encoder wants a higher rate: 1.5e-4 at width 384, 4e-5 at 768.
    rate = job.learning_rate or (1.5e-4 * (384 / network.encoder.width) ** 2 if job.encoder else ADAPTING_RATE)
    encoder = [weight for weight in network.encoder.parameters() if weight.requires_grad]
    heads = [*network.hidden.parameters(), *network.output.parameters()]
    groups = [{"params": encoder, "lr": rate}, {"params": heads, "lr": NEW_HEAD_RATE if job.encoder else rate}]
    return torch.optim.AdamW(groups, fused=True)
