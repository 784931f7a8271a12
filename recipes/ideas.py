"""Do the papers' ideas help the joint network? Short runs on gold labels or on lessons, scored on development data."""

from pathlib import Path
from random import Random
from statistics import fmean, stdev
from typing import Annotated

import torch
import typer
from torch import Tensor, nn

from aspectra.runtime import channels
from aspectra.training.batches import TargetBatch, batches_by_length
from aspectra.training.encoder import Encoder
from aspectra.training.layers import FAR_BELOW, positions
from aspectra.training.loop import Schedule, choose_device, fit
from aspectra.training.losses import sentence_losses
from aspectra.training.network import JointNetwork
from aspectra.training.pretrained import load_pretrained
from recipes.development import polarity_accuracy
from recipes.gold import Gold, read_gold
from recipes.labelling import read_lessons
from recipes.plan import Plan
from recipes.teacher import gold_targets

IDEAS = ("none", "gates", "focal loss", "distance")
SOURCES = ("restaurants14", "laptops14", "mams")
GOLD_EPOCHS, RATE, BATCH_TOKENS, GAMMA = 5, 2e-4, 2048, 2


class WithIdea(JointNetwork):
    """Each token's polarity also reads a summary of the other tokens."""

    def __init__(self, encoder: Encoder, idea: str) -> None:
        super().__init__(encoder)
        self.idea = idea
        self.by_target, self.by_other = (nn.Linear(encoder.width, encoder.width) for _ in range(2))
        self.nearness = nn.Parameter(-torch.arange(4.0 * channels.REACH) / 4)
        self.polarity = nn.Linear(encoder.width, 3)

    def forward(self, ids: Tensor, real: Tensor) -> Tensor:
        states = self.encoder(ids, real)
        output = self.read(states)
        distance = (positions(real)[0][:, None] - positions(real)[0]).abs()
        if self.idea == "gates":  # MIAD's eq. 5-7, over the first tokens of the other terms that the network finds
            found = output[..., channels.TAGS].softmax(-1)[:, None, :, channels.BEGIN].detach()
            others = (found * real[:, None] * (distance > 0))[..., None]
            gates = torch.sigmoid(self.by_target(states)[:, :, None] + self.by_other(states)[:, None]).exp() * others
            summary = (gates * states[:, None]).sum(2) / gates.sum(2).clamp(min=1)
        elif self.idea == "distance":  # attention that knows how far each word is from the term, as in SA-LSTM
            scores = self.by_target(states) @ self.by_other(states).mT / states.shape[-1] ** 0.5
            scores = scores + self.nearness[distance.clamp(max=len(self.nearness) - 1)] + FAR_BELOW * ~real[:, None]
            summary = scores.softmax(-1) @ states
        else:
            return output
        output = output.clone()
        output[..., channels.POLARITY] += self.polarity(summary)
        return output


def accuracy_with(idea: str, gold: list[Gold], lessons: list[TargetBatch], seed: int) -> dict[str, float]:
    torch.manual_seed(seed)
    encoder, tokenizer = load_pretrained(Plan.student)
    network = WithIdea(encoder, idea).to(device := choose_device())
    batches = lessons
    if not lessons:
        targets = [gold_targets(g, tokenizer).shared for g in gold if g.for_training and g.source in SOURCES]
        groups = batches_by_length(targets, lambda entry: len(entry.ids), BATCH_TOKENS, Random(seed))
        batches = [TargetBatch.of(group, device) for group in groups] * GOLD_EPOCHS

    def loss(wanted: TargetBatch) -> Tensor:
        output = network(wanted.ids, wanted.real)
        if idea == "focal loss":
            wrong = 1 - output[..., channels.POLARITY].softmax(-1)
            wanted = wanted._replace(polarity=wanted.polarity * wrong**GAMMA)
        return sentence_losses(output, wanted) / wanted.real.sum()

    optimizer = torch.optim.AdamW(network.parameters(), RATE, fused=True)
    fit(network, optimizer, lambda r: r.sample(batches, len(batches)), loss, Schedule(1, seed, quiet=True))
    return polarity_accuracy(network, tokenizer, gold)


def main(
    data: Annotated[Path, typer.Option()],
    work: Annotated[Path | None, typer.Option(help="A build whose lessons take the place of gold labels.")] = None,
    idea: list[str] | None = None,
    seeds: int = 3,
) -> None:
    gold, columns = read_gold(data), (*SOURCES, "all")
    paths = sorted(work.glob("lessons/*.safetensors")) if work else []
    lessons = [lesson.widened().wanted for path in paths for lesson in read_lessons(path, choose_device())]
    print(f"| Idea | {' | '.join(columns)} |")
    for name in idea or IDEAS:
        runs = [accuracy_with(name, gold, lessons, seed) for seed in range(seeds)]
        scores = ([run[column] for run in runs] for column in columns)
        print(f"| {name} | {' | '.join(f'{fmean(values):.1f} ± {stdev(values):.1f}' for values in scores)} |")


if __name__ == "__main__":
    typer.run(main)
