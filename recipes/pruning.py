"""How much accuracy a narrower feed-forward layer costs: prune the shipped English model, distil it again, score it.

The shipped model is not pruned. docs/speed.md has the table that this prints.
"""

import copy
import re
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from random import Random
from statistics import fmean, median
from typing import Annotated

import torch
import typer
from tokenizers import Tokenizer
from torch import Tensor, nn

import aspectra
from aspectra.runtime import channels
from aspectra.runtime.folder import GRAPH, SHIPPED
from aspectra.runtime.joint import marked_windows, run_by_length
from aspectra.runtime.session import open_session
from aspectra.text.clauses import clause_spans
from aspectra.training.batches import batches_by_length, padded_ids
from aspectra.training.encoder import EncoderLayer
from aspectra.training.export import JointParts, calibrated, export_joint, open_for_training
from aspectra.training.loop import Schedule, fast_arithmetic, fit
from aspectra.training.network import JointNetwork
from benchmarks.labelled_problems import labelled_sets, matched_f1, topic_scores
from benchmarks.points import our_points
from recipes.clauses.corpora import build_pool
from recipes.scoring import scores
from recipes.stages import kept

BATCH_TOKENS, RATE = 1024, 4e-5
MEASURING_SENTENCES = 2500  # on which the units' importance is measured
PHRASE_SHARE = 0.25  # topics, questions and short answers are phrases, which the pool has few of
DAMPING = 0.001
CALIBRATING_SENTENCES = 500
# Each is the mean of the development scores whose titles match.
MEANS = {
    "Polarity accuracy": "polarity accuracy$",
    "Term and polarity F1": ": term and polarity F1",
    "With opinions, F1": "opinion and polarity F1",
    "Sentence accuracy": ": accuracy on",
    "Request F1": "request F1",
    "Topic detection F1": "topic detection F1",
}

Ids = Sequence[Sequence[int]]


def inputs(pool: Sequence[str], tokenizer: Tokenizer) -> Ids:
    random, ids = Random(0), []
    for sentence in pool:
        ids.append(marked_windows(tokenizer, sentence)[0].ids)
        if random.random() < PHRASE_SHARE:
            start, end = random.choice(clause_spans(sentence))
            phrase = " ".join(sentence[start:end].split()[-random.randint(1, 6) :])
            ids.append(marked_windows(tokenizer, phrase, random.choice(["", "topic", *channels.MARKERS]))[0].ids)
    return ids


@torch.no_grad()
def unit_moments(network: JointNetwork, sentences: Ids) -> list[tuple[Tensor, Tensor]]:
    """For each layer, the mean and the covariance of its feed-forward units."""
    shrinks = [layer.shrink for layer in network.encoder.layers]
    sums, products, count = dict.fromkeys(shrinks, 0), dict.fromkeys(shrinks, 0), sum(map(len, sentences))

    def add(shrink: nn.Module, inputs: tuple[Tensor]) -> None:
        with torch.autocast("cpu", enabled=False):
            units = inputs[0][real].float()
            sums[shrink] += units.sum(0)
            products[shrink] += units.T @ units

    hooks = [shrink.register_forward_pre_hook(add) for shrink in shrinks]
    for batch in batches_by_length(sentences, len, BATCH_TOKENS, Random(0)):
        ids, real = padded_ids(batch, network.device)
        with fast_arithmetic(network.device):
            network.encoder(ids, real)
    for hook in hooks:
        hook.remove()
    means = [sums[shrink] / count for shrink in shrinks]
    return [(mean, products[shrink] / count - mean.outer(mean)) for mean, shrink in zip(means, shrinks, strict=True)]


@torch.no_grad()
def prune(layer: EncoderLayer, mean: Tensor, covariance: Tensor, width: int) -> None:
    """Optimal brain surgeon: drop the unit that the others can best stand in for, and let them, one at a time."""
    ridge = DAMPING * covariance.diagonal().mean() * torch.eye(len(mean))
    inverse, weight = (covariance + ridge).double().inverse().float(), layer.shrink.weight.clone()
    stays = torch.ones(len(mean), dtype=torch.bool)
    for _ in range(len(mean) - width):
        unit = torch.where(stays, weight.square().sum(0) / inverse.diagonal(), torch.inf).argmin()
        shares = inverse[unit] / inverse[unit, unit]
        weight.addr_(weight[:, unit].clone(), shares, alpha=-1)
        inverse.addr_(inverse[:, unit].clone(), shares, alpha=-1)
        stays[unit] = False
    layer.shrink.bias += layer.shrink.weight @ mean - weight[:, stays] @ mean[stays]
    layer.shrink.weight = nn.Parameter(weight[:, stays])
    layer.expand.weight, layer.expand.bias = (nn.Parameter(part[stays]) for part in layer.expand.parameters())


def distil(student: JointNetwork, teacher: JointNetwork, sentences: Ids) -> None:
    """The heads stay as they are, so matching the states before them keeps every output, and the space of vectors."""

    def loss(batch: Ids) -> Tensor:
        ids, real = padded_ids(batch, student.device)
        with torch.no_grad():
            wanted = teacher.encoder(ids, real)[real]
        states = student.encoder(ids, real)[real]
        pairs = (states, wanted), (student.read(states), student.read(wanted))
        return sum((said - target).square().mean() / target.var(0).mean() for said, target in pairs)

    student.requires_grad_(False)
    trained = student.encoder.layers.requires_grad_().parameters()
    optimizer = torch.optim.AdamW(trained, RATE, betas=(0.9, 0.98), weight_decay=0, fused=True)
    fit(student, optimizer, lambda random: batches_by_length(sentences, len, BATCH_TOKENS, random), loss, Schedule(1))


def graph_speeds(folders: Sequence[Path], sentences: Ids) -> list[float]:
    """Against the first, by CPU time and in turns."""
    sessions = [open_session(folder / GRAPH) for folder in folders]

    def seconds(session: object) -> float:
        started = time.process_time()
        list(run_by_length(session, sentences))
        return time.process_time() - started

    turns = [list(map(seconds, sessions)) for _ in range(3)]
    return [median(turn[0] / turn[index] for turn in turns) for index in range(len(folders))]


def development_scores(folder: Path, data: Path) -> dict[str, float]:
    analyzer = aspectra.load(folder)
    sets, found = labelled_sets(data), scores(analyzer, data, test=False)
    means = {name: fmean(s for title, s in found.items() if re.search(part, title)) for name, part in MEANS.items()}
    means["Typed topics, F1"] = fmean(topic_scores(analyzer, labelled)[0] for labelled in sets)
    means["Points, matched F1"] = fmean(matched_f1(our_points(analyzer, s), s.problems) for s in sets)
    return means


def pruned(parts: JointParts, moments: Sequence[tuple[Tensor, Tensor]], width: int, sentences: Ids) -> JointParts:
    student = copy.deepcopy(parts.network)
    for layer, (mean, covariance) in zip(student.encoder.layers, moments, strict=True):
        prune(layer, mean, covariance, width)
    student.encoder.shape = replace(student.encoder.shape, feed_forward=width)
    distil(student, parts.network, sentences)
    return replace(parts, network=student, manifest=replace(parts.manifest, scores={}))


def main(
    data: Annotated[Path, typer.Option(help="The research data; docs/model.md gives the layout.")],
    work: Path = Path("out/pruning"),
    widths: str = "1152,768",
    sentences: Annotated[int, typer.Option(help="Of the pool, to distil on.")] = 12_000,
) -> None:
    parts = open_for_training(SHIPPED)
    pool = [text for _, text in kept(work / "pool.json", lambda: build_pool(data))]
    ids = inputs(pool[:sentences], parts.tokenizer)
    moments = cache(lambda: unit_moments(parts.network, ids[:MEASURING_SENTENCES]))
    export_joint(replace(parts, ranges=None), work / "unfixed")
    folders = {"Shipped": SHIPPED, "A scale for each token": work / "unfixed"}
    for width in map(int, filter(None, widths.split(","))):
        folders[f"{width} feed-forward units"] = folder = work / str(width)
        if not folder.exists():
            started = time.process_time()
            export_joint(calibrated(pruned(parts, moments(), width, ids), pool[:CALIBRATING_SENTENCES]), folder)
            print(f"{width}: made in {(time.process_time() - started) / 60:.1f} CPU minutes", flush=True)
    for (name, folder), speed in zip(folders.items(), graph_speeds([*folders.values()], ids[:800]), strict=True):
        found = kept(work / f"{folder.name}.json", partial(development_scores, folder, data))
        print(f"{name}: speed {speed:.2f};", "; ".join(f"{title} {score:.1f}" for title, score in found.items()))


if __name__ == "__main__":
    typer.run(main)
