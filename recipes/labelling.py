"""The pool as lessons, kept in shards so that labelling can stop and resume.

Each shard is labelled by one teacher. The student is too small to tell them apart, so it learns their average at the
cost of one.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer
from torch.utils.data import DataLoader

from aspectra.runtime.session import available_cores
from aspectra.scratch import replacing
from aspectra.training.batches import TargetBatch, batches_by_length, padded, padded_ids
from aspectra.training.distillation import aligned, soft_targets
from aspectra.training.loop import fast_arithmetic
from aspectra.training.network import JointNetwork
from recipes.lessons import LAPTOPS, RESTAURANTS, Lesson, merged, theme_answers, theme_trust
from recipes.plan import Plan
from recipes.similarity import ThemeSimilarity, word_numbers
from recipes.teacher import teacher_tokens, theme_logits

SHARD_BATCHES = 25
LONGEST = 120  # tokens
CPU = torch.device("cpu")


class Tokenised(NamedTuple):
    source: str
    teacher: list[int]
    student: list[int]
    similarity: list[int]
    sources: list[int]  # for each of the student's tokens, the teacher's
    words: list[int]


def shards(plan: Plan, sentences: Sequence[tuple[str, str]]) -> dict[Path, Sequence[tuple[str, str]]]:
    size = SHARD_BATCHES * plan.batch_tokens // 20  # a sentence has about 20 tokens
    starts = range(0, len(sentences), size)
    return {plan.work / "lessons" / f"{start}.safetensors": sentences[start : start + size] for start in starts}


class Labeller:
    def __init__(
        self,
        plan: Plan,
        teacher: tuple[JointNetwork, Tokenizer],
        student: Tokenizer,
        similarity: ThemeSimilarity,
        vocabulary: dict[str, int],
    ) -> None:
        self.plan, self.student, self.similarity, self.vocabulary = plan, student, similarity, vocabulary
        self.teacher, self.teacher_tokenizer = teacher
        self.device = similarity.encoder.device

    def write(self, wanted: dict[Path, Sequence[tuple[str, str]]]) -> None:
        # On a GPU, tokenising takes longer than labelling, so other processes do it.
        workers = available_cores() // self.plan.teachers if self.device.type == "cuda" else 0
        options = {"num_workers": workers, "multiprocessing_context": "fork" if workers else None}
        prepared = DataLoader(list(wanted.values()), batch_size=None, collate_fn=self._batches, **options)
        for path, batches in zip(wanted, prepared, strict=True):
            tensors = {
                f"{number}/{field}": (tensor.half() if tensor.is_floating_point() else tensor).contiguous()
                for number, batch in enumerate(batches)
                for field, tensor in enumerate(self._lesson(*batch).tensors())
            }
            path.parent.mkdir(exist_ok=True)
            with replacing(path) as scratch:
                save_file(tensors, scratch)

    def _batches(self, sentences: Sequence[tuple[str, str]]) -> list[tuple]:
        """Arrays rather than tensors, which would each hold a file open on their way between processes."""

        def length(entry: Tokenised) -> int:
            return max(len(entry.teacher), len(entry.student))

        entries = [entry for sentence in sentences if length(entry := self._tokenised(*sentence)) <= LONGEST]
        batches = []
        for batch in batches_by_length(entries, length, self.plan.batch_tokens, Random(0)):
            names, *ids, sources, words = zip(*batch, strict=True)
            tensors = [
                *(part for rows in ids for part in padded_ids(rows, CPU)),
                padded(sources, CPU),
                padded(words, CPU),
            ]
            batches.append((names, [tensor.numpy() for tensor in tensors]))
        return batches

    def _tokenised(self, source: str, text: str) -> Tokenised:
        ids, offsets = teacher_tokens(text, self.teacher_tokenizer)
        encoding = self.student.encode(text)
        words = word_numbers(text, encoding.offsets, self.vocabulary)
        similar = self.similarity.encoder.tokenizer.encode(text).ids
        return Tokenised(source, ids, encoding.ids, similar, aligned(offsets, encoding.offsets), words)

    @torch.no_grad()
    def _lesson(self, names: Sequence[str], arrays: Sequence[np.ndarray]) -> Lesson:
        read, read_real, ids, real, similar, similar_real, sources, words = (
            torch.as_tensor(array, device=self.device) for array in arrays
        )
        taught = torch.tensor([name.startswith(RESTAURANTS + LAPTOPS) for name in names], device=self.device)
        trust = torch.as_tensor(np.stack([_trust(name) for name in names]), device=self.device)
        with fast_arithmetic(self.device):
            output = self.teacher(read, read_real)
        wanted = soft_targets(merged(output, read_real, taught), read_real, ids, real, sources)
        likeness = self.similarity(self.similarity.encoder.pooled(similar, similar_real), words)
        return Lesson(wanted, words, theme_answers(wanted, likeness, theme_logits(output, read_real), trust))


@cache
def _trust(source: str) -> np.ndarray:
    return np.array(theme_trust(source), np.float32)


def read_lessons(path: Path, device: torch.device) -> Iterator[Lesson]:
    tensors, fields = load_file(path, str(device)), len(TargetBatch._fields) + 2
    for number in range(len(tensors) // fields):
        yield Lesson.of([tensors[f"{number}/{field}"] for field in range(fields)])
