"""Distilling for sentiment made the encoder forget what words mean. Its own ancestor reminds it, cheaply."""

from collections.abc import Sequence
from pathlib import Path
from random import Random

import torch

from aspectra.training.batches import batches_by_length
from aspectra.training.checkpoint import Checkpoint
from aspectra.training.export import JointParts
from aspectra.training.loop import Schedule, choose_device, fit
from aspectra.training.losses import joint_loss
from recipes.clauses.student import FormerSelf, Lesson, optimizer_of
from recipes.clauses.teacher import Teacher

RATE, BATCH_TOKENS = 3e-4, 2048
BATCHES, SHARE = 2201, 2201 / 2892  # of one pass; the loss is level by then, and the main run follows
LEXICON_LENGTH = 3.0  # about that of the network's own part of a token's meaning


class Unfinished(Schedule):
    def rate_factor(self, done: float) -> float:
        return super().rate_factor(done * SHARE)


def refresh(student: JointParts, sentences: Sequence[str], start: Path, checkpoint: Path) -> None:
    network, tokenizer = student.network, student.tokenizer
    ancestor, former = Teacher(student.manifest.architecture["origin"]), FormerSelf(start, tokenizer)
    ancestor.centre_on([text for s in sentences[:5000] for text in Lesson(tokenizer, s).clause_texts])
    words = [tokenizer.id_to_token(index).removeprefix("##") for index in range(tokenizer.get_vocab_size())]
    vectors = ancestor.read(words)
    network.lexicon.weight.data = (vectors - vectors.mean(0)) * LEXICON_LENGTH
    lengths = {text: len(tokenizer.encode(text).ids) for text in sentences}

    def loss(texts: list[str]) -> torch.Tensor:
        lessons = [Lesson(tokenizer, text) for text in texts]
        with torch.autocast("cpu", enabled=False):
            list(former.answer(lessons))
        meanings = ancestor.read([text for lesson in lessons for text in lesson.clause_texts])
        for lesson, part in zip(lessons, meanings.split([len(lesson.spans) for lesson in lessons]), strict=True):
            lesson.clauses.meanings = part.numpy()
        return joint_loss(network, tokenizer, [lesson.targets for lesson in lessons])

    def batches(random: Random) -> list[list[str]]:
        return batches_by_length(sentences, lengths.__getitem__, BATCH_TOKENS, random)[:BATCHES]

    optimizer = optimizer_of(network.to(choose_device()), RATE)
    fit(network, optimizer, batches, loss, Unfinished(1), checkpoint=Checkpoint(checkpoint, str(len(sentences))))
