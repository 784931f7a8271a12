"""The student's main run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

import numpy as np
import torch

from aspectra.runtime import channels
from aspectra.training.batches import batches_by_length, padded, padded_ids
from aspectra.training.checkpoint import Checkpoint
from aspectra.training.export import JointParts
from aspectra.training.loop import Schedule, choose_device, fit
from aspectra.training.losses import joint_loss
from aspectra.training.network import JointNetwork
from recipes.clauses.queries import QueryQuiz, reworded
from recipes.clauses.rehearsal import TopicQuiz
from recipes.clauses.student import Lesson, optimizer_of

BATCH_TOKENS = 2048
QUERIES, QUERY_WEIGHT = 28, 0.05  # for each batch
THEMES_ASKED = 20


@dataclass(frozen=True)
class Round:
    rate: float
    topic_weight: float = 1.0  # of the labelled sets' topics
    margin: float = 0.0  # a typed topic must clear this logit: new clauses lie further off than the teacher's own
    opposite_weight: float = 1.0  # of a clause on a statement's subject that says the reverse


MAIN = Round(2.5e-4)
SETTLING = Round(1.3e-4, topic_weight=4.0, margin=1.5, opposite_weight=6.0)
SHARPENING = Round(1e-4, topic_weight=4.0)
PARTING = Round(1.8e-4, topic_weight=4.0)
MENDING = Round(1.5e-4, topic_weight=4.0)


@torch.no_grad()
def turn_towards(network: JointNetwork, lessons: Sequence[Lesson]) -> None:
    """The tuned teacher's space has other axes than the one that the student was refreshed on."""
    ids, real = padded_ids([lesson.targets.ids for lesson in lessons], network.device)
    pooled = padded([lesson.clauses.pooling for lesson in lessons], network.device) @ network(ids, real)
    own = torch.cat([row[: len(lesson.spans), channels.MEANING] for row, lesson in zip(pooled, lessons, strict=True)])
    wanted = torch.from_numpy(np.concatenate([lesson.clauses.meanings for lesson in lessons])).to(network.device)
    left, _, right = torch.linalg.svd(channels.unit(own).T @ wanted)
    turn = left @ right
    network.lexicon.weight.copy_(network.lexicon.weight @ turn)
    for weight in (network.output.weight, network.output.bias):
        weight[channels.MEANING] = turn.T @ weight[channels.MEANING]


def distil(
    student: JointParts, lessons: Sequence[Lesson], quiz: QueryQuiz | TopicQuiz, stage: Round, checkpoint: Path
) -> None:
    network, tokenizer = student.network.to(choose_device()), student.tokenizer
    if stage is MAIN:
        turn_towards(network, [lesson for lesson in lessons if len(lesson) <= 16][:2000])

    def loss(batch: tuple[list[Lesson], int]) -> torch.Tensor:
        random = Random(batch[1])
        names = sorted({name for lesson in batch[0] for name in lesson.targets.topics})
        asked = reworded(random.sample(names, min(THEMES_ASKED, len(names))), random)
        targets = [
            replace(x.targets, topics={asked[name]: a for name, a in x.targets.topics.items() if name in asked})
            for x in batch[0]
        ]
        typed = quiz.loss(network, tokenizer, random.sample(quiz.queries, QUERIES))
        return joint_loss(network, tokenizer, targets, stage.topic_weight) + QUERY_WEIGHT * typed

    def batches(random: Random) -> list[tuple[list[Lesson], int]]:
        return [(batch, random.getrandbits(32)) for batch in batches_by_length(lessons, len, BATCH_TOKENS, random)]

    schedule = Schedule(1, warmup=0.03)
    fit(
        network,
        optimizer_of(network, stage.rate),
        batches,
        loss,
        schedule,
        checkpoint=Checkpoint(checkpoint, str(len(lessons))),
    )
