"""Teaching the teacher: a clause should lie where its statement does."""

from collections.abc import Sequence
from pathlib import Path
from random import Random

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from aspectra.runtime.channels import unit
from aspectra.training.checkpoint import Checkpoint
from aspectra.training.loop import Schedule, fit
from recipes.clauses.labels import KIND_MARKS, Label
from recipes.clauses.teacher import Teacher

RATE, HEAD_RATE, EPOCHS, BATCH = 1.2e-4, 1e-3, 2, 128
SHARPNESS = 1 / 0.07
# Statements that nearly say the same share a clause's label, so that a change of wording is not taught as a difference.
LABEL_SHARPNESS = 1 / 0.06
PULL = 2.0


def statement_vectors(teacher: Teacher, labels: Sequence[Label], vectors: Tensor) -> tuple[dict[str, int], Tensor]:
    """Each statement's row, and where it lies: between its own words and the clauses that it labels."""
    rows = {statement: row for row, statement in enumerate(sorted({x.statement for x in labels if x.statement}))}
    specific = [index for index, label in enumerate(labels) if label.statement]
    of_clause = torch.tensor([rows[labels[index].statement] for index in specific])
    sums = torch.zeros(len(rows), vectors.shape[1]).index_add(0, of_clause, vectors[specific])
    return rows, unit(teacher.read(list(rows)) + sums / (of_clause.bincount()[:, None] + 2))


def tune(teacher: Teacher, texts: Sequence[str], labels: Sequence[Label], context: Tensor, checkpoint: Path) -> None:
    device = teacher.meaning.weight.device
    specific = [text for text, label in zip(texts, labels, strict=True) if label.statement]
    teacher.centre_on([*sorted({label.statement for label in labels if label.statement}), *specific[::6]])
    anchors = teacher.read(texts)  # a clause without a statement stays where it is
    rows, statements = statement_vectors(teacher, labels, anchors)
    wanted = torch.tensor([rows.get(label.statement, -1) for label in labels])
    anchors[wanted >= 0] = statements[wanted[wanted >= 0]]
    kinds = torch.tensor([KIND_MARKS.index(label.mark) for label in labels])
    anchors, statements, wanted, kinds = (part.to(device) for part in (anchors, statements, wanted, kinds))

    def loss(batch: list[int]) -> Tensor:
        pooled = teacher([texts[index] for index in batch], tokens=512)
        vectors, judged = teacher.meanings(pooled), teacher.judgement(pooled, context[batch])
        stated, polar = wanted[batch] >= 0, kinds[batch] != KIND_MARKS.index("0")
        with torch.autocast(device.type, enabled=False):
            shares = (anchors[batch] @ statements.T * LABEL_SHARPNESS).softmax(1)
            choosing = cross_entropy(vectors @ statements.T * SHARPNESS, shares, reduction="none") * stated
            specificity = binary_cross_entropy_with_logits(judged[:, -1], stated.float(), polar.float())
            apart = 1 - (vectors * anchors[batch]).sum(1)
            return (choosing + PULL * apart).mean() + cross_entropy(judged[:, :-1], kinds[batch]) + specificity

    def batches(random: Random) -> list[list[int]]:
        order = random.sample(range(len(texts)), len(texts))
        return [order[start : start + BATCH] for start in range(0, len(order), BATCH)]

    teacher.encoder.words.requires_grad_(False)
    body = [weight for weight in teacher.encoder.parameters() if weight.requires_grad]
    groups = [
        {"params": [*body, *teacher.meaning.parameters()]},
        {"params": teacher.judge.parameters(), "lr": HEAD_RATE},
    ]
    optimizer = torch.optim.AdamW(groups, RATE, fused=True)
    fit(teacher, optimizer, batches, loss, Schedule(EPOCHS), checkpoint=Checkpoint(checkpoint, str(len(texts))))
