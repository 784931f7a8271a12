"""A sentence encoder that gives each clause a meaning vector and a kind."""

from collections.abc import Sequence
from random import Random

import torch
from torch import Tensor, nn

from aspectra.results import VECTOR_SIZE, Stance
from aspectra.runtime.channels import unit
from aspectra.training.batches import batches_by_length, padded_ids
from aspectra.training.layers import masked_mean
from aspectra.training.loop import choose_device, fast_arithmetic
from aspectra.training.pretrained import load_pretrained
from recipes.clauses.labels import KIND_MARKS
from recipes.clauses.student import OPINION_SIZE, Lesson

LONGEST = 48  # tokens


class Teacher(nn.Module):
    """It reads a clause by itself, as its pretraining read sentences."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.encoder, self.tokenizer = load_pretrained(name)
        self.tokenizer.enable_truncation(LONGEST)
        self.meaning = nn.Linear(self.encoder.width, VECTOR_SIZE)
        self.judge = nn.Sequential(nn.Linear(self.encoder.width + OPINION_SIZE + len(Stance), 128), nn.GELU())
        self.judge.append(nn.Linear(128, len(KIND_MARKS) + 1))
        self.to(choose_device()).eval()

    def ids(self, texts: Sequence[str]) -> list[list[int]]:
        return [encoding.ids for encoding in self.tokenizer.encode_batch(list(texts))]

    def forward(self, texts: Sequence[str], tokens: int = 1024) -> Tensor:
        """The pooled states [texts, width], from batches of similar length."""
        ids, device = self.ids(texts), self.meaning.weight.device
        batches = batches_by_length(range(len(ids)), lambda index: len(ids[index]), tokens, Random(0))
        pooled = []
        for batch in batches:
            padded, real = padded_ids([ids[index] for index in batch], device)
            with fast_arithmetic(device):
                pooled.append(masked_mean(self.encoder(padded, real).float(), real))
        order = torch.tensor([index for batch in batches for index in batch], device=device).argsort()
        return unit(torch.cat(pooled)[order])

    def meanings(self, pooled: Tensor) -> Tensor:
        with torch.autocast(pooled.device.type, enabled=False):
            return unit(self.meaning(pooled))

    def judgement(self, pooled: Tensor, context: Tensor) -> Tensor:
        """Logits of the four kinds, and of being specific. `context` is from `context_of`."""
        with torch.autocast(pooled.device.type, enabled=False):
            return self.judge(torch.cat([pooled * self.encoder.width**0.5 / 2, context.to(pooled.device)], 1))

    @torch.no_grad()
    def read(self, texts: Sequence[str]) -> Tensor:
        """Unit vectors [texts, VECTOR_SIZE]."""
        parts = (self(texts[start : start + 8192]) for start in range(0, len(texts), 8192))
        return torch.cat([self.meanings(part).cpu() for part in parts])

    @torch.no_grad()
    def centre_on(self, texts: Sequence[str]) -> None:
        """Keep the directions in which these texts differ most. What they all share only says "this is a review"."""
        pooled = self(texts)
        directions = torch.linalg.svd(pooled - pooled.mean(0), full_matrices=False).Vh[:VECTOR_SIZE]
        self.meaning.weight.copy_(directions)
        self.meaning.bias.copy_(-directions @ pooled.mean(0))


def context_of(lessons: Sequence[Lesson]) -> Tensor:
    """For each clause, what the starting model made of it within its sentence, and what the writer was asked."""
    asked = [[lesson.stance is stance for stance in Stance] for lesson in lessons for _ in lesson.spans]
    opinions = torch.cat([torch.from_numpy(lesson.opinion) for lesson in lessons])
    return torch.cat([opinions / 2, 3 * torch.tensor(asked)], 1)
