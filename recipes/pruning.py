"""How much accuracy fewer feed-forward units and heads cost: prune the shipped English model, distil it, score it.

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
from aspectra.points.wording import wordings
from aspectra.runtime import channels
from aspectra.runtime.folder import GRAPH, SHIPPED
from aspectra.runtime.joint import marked_windows, run_by_length
from aspectra.runtime.session import open_session
from aspectra.text.clauses import clause_spans
from aspectra.training.batches import batches_by_length, padded_ids
from aspectra.training.checkpoint import Checkpoint
from aspectra.training.export import JointParts, calibrated, export_joint, open_for_training
from aspectra.training.loop import Schedule, fast_arithmetic, fit
from aspectra.training.network import JointNetwork
from benchmarks.labelled_problems import labelled_sets, matched_f1, topic_scores
from benchmarks.points import our_points
from recipes.clauses import written
from recipes.clauses.corpora import build_pool
from recipes.publishing import tuned
from recipes.scoring import scores
from recipes.stages import kept

BATCH_TOKENS, RATE = 1024, 1e-4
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
Moments = dict[str, tuple[Tensor, Tensor]]


def inputs(pool: Sequence[str], tokenizer: Tokenizer) -> Ids:
    random, ids = Random(0), []
    for sentence in pool:
        ids.append(marked_windows(tokenizer, sentence)[0].ids)
        if random.random() < PHRASE_SHARE:
            start, end = random.choice(clause_spans(sentence))
            phrase = " ".join(sentence[start:end].split()[-random.randint(1, 6) :])
            ids.append(marked_windows(tokenizer, phrase, random.choice(["", "topic", *channels.MARKERS]))[0].ids)
    return ids


def written_inputs(data: Path, tokenizer: Tokenizer) -> Ids:
    """Hard sentences, questions, typed topics and names of points, which reviews do not show."""
    marked = [(sentence.text, sentence.stance) for sentence in written.marked_sentences()]
    marked += [(query, "topic") for queries in written.typed_queries().values() for query in queries]
    texts = [text for text, _ in written.questions()] + [text for _, text, _ in written.paraphrases(data)]
    texts += [wording.text for kind in ("problem", "strength", "request") for wording in wordings(kind)]
    marked += [(text, "") for text in texts]
    return [marked_windows(tokenizer, text, marker)[0].ids for text, marker in dict.fromkeys(marked)]


@torch.no_grad()
def input_moments(network: JointNetwork, sentences: Ids) -> Moments:
    """The mean and the covariance of the inputs of each layer's `shrink` and `mix`, by name."""
    linears = {name: module for name, module in network.named_modules() if name.endswith((".shrink", ".mix"))}
    sums, products, count = dict.fromkeys(linears, 0), dict.fromkeys(linears, 0), sum(map(len, sentences))

    def add(name: str, _: nn.Module, inputs: tuple[Tensor]) -> None:
        with torch.autocast("cpu", enabled=False):
            units = inputs[0][real].float()
            sums[name] += units.sum(0)
            products[name] += units.T @ units

    hooks = [linear.register_forward_pre_hook(partial(add, name)) for name, linear in linears.items()]
    for batch in batches_by_length(sentences, len, BATCH_TOKENS, Random(0)):
        ids, real = padded_ids(batch, network.device)
        with fast_arithmetic(network.device):
            network.encoder(ids, real)
    for hook in hooks:
        hook.remove()
    means = {name: total / count for name, total in sums.items()}
    return {name: (mean, products[name] / count - mean.outer(mean)) for name, mean in means.items()}


@torch.no_grad()
def prune(
    reader: nn.Linear, writers: Sequence[nn.Linear], moments: tuple[Tensor, Tensor], left: int, size: int = 1
) -> None:
    """Optimal brain surgeon: drop the `size` inputs that the others can best stand in for, and let them, in turn."""
    mean, covariance = moments
    ridge = DAMPING * covariance.diagonal().mean() * torch.eye(len(mean))
    inverse, weight = (covariance + ridge).double().inverse().float(), reader.weight.clone()
    groups = torch.arange(len(mean)).view(-1, size)
    while len(groups) > left:
        blocks, columns = inverse[groups[:, :, None], groups[:, None]].inverse(), weight.T[groups]
        cheapest = int((columns * (blocks @ columns)).sum((1, 2)).argmin())
        dropped, groups = groups[cheapest], torch.cat([groups[:cheapest], groups[cheapest + 1 :]])
        shares = blocks[cheapest] @ inverse[dropped]
        weight.addmm_(weight[:, dropped], shares, alpha=-1)
        inverse.addmm_(inverse[:, dropped], shares, alpha=-1)
    stays = groups.flatten()
    reader.bias += reader.weight @ mean - weight[:, stays] @ mean[stays]
    reader.weight = nn.Parameter(weight[:, stays])
    for writer in writers:
        writer.weight, writer.bias = (nn.Parameter(part[stays]) for part in writer.parameters())


def distil(student: JointNetwork, teacher: JointNetwork, sentences: Ids, checkpoint: Path) -> None:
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
    batches = partial(batches_by_length, sentences, len, BATCH_TOKENS)
    fit(student, optimizer, batches, loss, Schedule(1), checkpoint=Checkpoint(checkpoint, str(len(sentences))))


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


def pruned(parts: JointParts, moments: Moments, width: int, heads: int) -> JointParts:
    student, shape = copy.deepcopy(parts.network), parts.network.encoder.shape
    for name, layer in student.encoder.layers.named_children():
        prune(layer.shrink, [layer.expand], moments[f"encoder.layers.{name}.shrink"], width)
        attention = layer.query, layer.key, layer.value
        prune(layer.mix, attention, moments[f"encoder.layers.{name}.mix"], heads, shape.width // shape.heads)
        layer.heads = heads
    student.encoder.shape = replace(shape, feed_forward=width)
    return replace(parts, network=student, manifest=replace(parts.manifest, scores={}))


def main(
    data: Annotated[Path, typer.Option(help="The research data; docs/model.md gives the layout.")],
    work: Path = Path("out/pruning"),
    shapes: Annotated[str, typer.Option(help="Feed-forward units/heads.")] = "1152/10",
    sentences: Annotated[int, typer.Option(help="Of the pool, to distil on.")] = 150_000,
) -> None:
    parts = open_for_training(SHIPPED)
    pool = [text for _, text in kept(work / "pool.json", lambda: build_pool(data))]
    ids = inputs(pool[:sentences], parts.tokenizer)
    lessons = [*ids, *written_inputs(data, parts.tokenizer)]
    moments = cache(lambda: input_moments(parts.network, ids[:MEASURING_SENTENCES]))
    export_joint(replace(parts, ranges=None), work / "unfixed")
    folders = {"Shipped": SHIPPED, "A scale for each token": work / "unfixed"}
    for width, heads in (map(int, shape.split("/")) for shape in shapes.split(",")):
        folders[f"{width} units, {heads} heads"] = folder = work / f"{width}-{heads}"
        if not folder.exists():
            started = time.process_time()
            student = pruned(parts, moments(), width, heads)
            distil(student.network, parts.network, lessons, folder.with_suffix(".checkpoint"))
            export_joint(tuned(calibrated(student, pool[:CALIBRATING_SENTENCES]), data, work), folder)
            print(f"{folder.name}: made in {(time.process_time() - started) / 60:.1f} CPU minutes", flush=True)
    for (name, folder), speed in zip(folders.items(), graph_speeds([*folders.values()], ids[:800]), strict=True):
        found = kept(work / f"{folder.name}.json", partial(development_scores, folder, data))
        print(f"{name}: speed {speed:.2f};", "; ".join(f"{title} {score:.1f}" for title, score in found.items()))


if __name__ == "__main__":
    typer.run(main)
