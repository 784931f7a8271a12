"""Teaching what a question or a heading asks for."""

import re
from collections.abc import Iterator, Sequence
from random import Random

import torch
from tokenizers import Tokenizer

from aspectra.results import Stance
from aspectra.training.batches import batches_by_length
from aspectra.training.export import JointParts
from aspectra.training.loop import Schedule, fit
from aspectra.training.losses import joint_loss
from aspectra.training.targets import one_hot
from recipes.clauses import written
from recipes.clauses.student import Lesson

RATE, EPOCHS, BATCH_TOKENS = 1e-3, 6, 512


def question(lesson: Lesson, stance: str) -> Lesson:
    lesson.clauses.stance[0] = 3 * one_hot(stance, list(Stance))
    return lesson


def question_lessons(
    tokenizer: Tokenizer, sentences: Sequence[str], terms: Sequence[str], random: Random
) -> Iterator[Lesson]:
    """Whatever else stands before a colon, or heads a column, asks for nothing."""
    openings = (re.match(r"[\w' ]*", text)[0].split()[: random.randint(2, 6)] for text in sentences)
    others = [*(" ".join(words) for words in openings if len(words) > 1), *terms]
    for text, stance in [*written.questions(), *((text, Stance.NONE) for text in others)]:
        yield question(Lesson(tokenizer, text.replace("_", " "), whole=True), stance)


def refit_stances(student: JointParts, lessons: Sequence[Lesson]) -> None:
    """Only the last layer learns, and these lessons speak only of stances, so no other answer changes."""
    network = student.network.requires_grad_(False)
    fit(
        network,
        torch.optim.Adam(network.output.requires_grad_().parameters(), RATE),
        lambda random: batches_by_length(lessons, len, BATCH_TOKENS, random),
        lambda batch: joint_loss(network, student.tokenizer, [lesson.targets for lesson in batch]),
        Schedule(EPOCHS),
    )
