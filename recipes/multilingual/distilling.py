"""One round of the student's training."""

from collections.abc import Sequence
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch import Tensor

from aspectra.runtime import channels
from aspectra.training.batches import batches_by_length
from aspectra.training.checkpoint import Checkpoint
from aspectra.training.export import JointParts
from aspectra.training.loop import Schedule, choose_device, fit
from aspectra.training.losses import described_topics, joint_loss
from aspectra.training.network import JointNetwork
from recipes.clauses.student import Lesson
from recipes.multilingual.curriculum import Curriculum

BATCH_TOKENS, BATCH_TOPICS = 1280, 128
FROZEN_LAYERS = 2  # the lowest: they hold the languages' words together, and sparing them saves a tenth of the time
HEAD_RATE = 4  # times that of the encoder

Topics = tuple[list[str], np.ndarray]  # names, and the teacher's mean channels


def distil(student: JointParts, curriculum: Curriculum, lessons: Sequence[Lesson], checkpoint: Path) -> None:
    network, tokenizer, teacher = student.network.to(choose_device()), student.tokenizer, curriculum.teacher
    topics = curriculum.topics()
    teacher.read((english, "topic") for _, english in topics)

    def batches(random: Random) -> list[list[Lesson] | Topics]:
        typed = batches_by_length(topics, lambda topic: len(topic[0]) // 4 + 3, 6 * BATCH_TOPICS, random)
        epoch = [([text for text, _ in b], np.array([teacher.means[x, "topic"] for _, x in b])) for b in typed]
        epoch += batches_by_length(lessons, len, BATCH_TOKENS, random)
        random.shuffle(epoch)
        return epoch

    def loss(batch: list[Lesson] | Topics) -> Tensor:
        if isinstance(batch, list):
            return joint_loss(network, tokenizer, [lesson.targets for lesson in batch])
        said, wanted = described_topics(network, tokenizer, batch[0]), torch.from_numpy(batch[1]).to(network.device)
        cosines = (channels.unit(said[:, channels.MEANING]) * channels.unit(wanted[:, channels.MEANING])).sum(1)
        return (1 - cosines + 0.03 * (said - wanted)[:, channels.BREADTH] ** 2).mean()

    optimizer, run = _optimizer(network, curriculum.stage.rate), Checkpoint(checkpoint, str(len(lessons)))
    fit(network, optimizer, batches, loss, Schedule(1, warmup=0.03), checkpoint=run)


def _optimizer(network: JointNetwork, rate: float) -> torch.optim.Optimizer:
    encoder = network.encoder
    for module in (encoder.words, encoder.positions, encoder.norm, *encoder.layers[:FROZEN_LAYERS]):
        module.requires_grad_(False)
    heads = [*network.hidden.parameters(), *network.output.parameters()]
    groups = [{"params": [*encoder.layers[FROZEN_LAYERS:].parameters()]}, {"params": heads, "lr": HEAD_RATE * rate}]
    return torch.optim.AdamW(groups, rate, betas=(0.9, 0.98), eps=1e-6, weight_decay=0, fused=True)
