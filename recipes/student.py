"""The student: the small encoder that ships, trained on the teacher's lessons."""

from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
import torch
from tokenizers import Tokenizer

from aspectra.training.batches import batches_by_length
from aspectra.training.checkpoint import Checkpoint
from aspectra.training.loop import Schedule, choose_device, fit
from aspectra.training.losses import joint_loss
from aspectra.training.network import JointNetwork
from aspectra.training.targets import Targets
from recipes.lessons import Lesson, joined
from recipes.similarity import embedded
from recipes.teacher import JOINTS
from recipes.themes import EXAMPLE_WORDS, THEMES, WORDINGS

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
RATE = 3e-4
BATCH_TOKENS = 2048
REPEATS = {"restaurants14": 2, "laptops14": 3, "mams": 2, "acos_laptops": 2, "laptops16": 2, "requests": 4}
JOINED_SHARE = 0.07
THEME_NAMES, TERM_NAMES = 16, 8  # in each batch
COMMON_TERMS = 4000
NO_POLARITY = np.zeros(3, np.float32)


class TopicQuiz:
    """Draws the topic names that a batch is asked about, in a fresh wording each time."""

    def __init__(self, lessons: list[Lesson]) -> None:
        counts = Counter(term for lesson in lessons for term in lesson.terms)
        # A term that names a theme ("food") must be taught as the theme, which is much wider than the word.
        themed = {wording.rstrip("s") for wordings in WORDINGS.values() for wording in wordings}
        terms = [term for term, _ in counts.most_common(COMMON_TERMS)]
        self.vectors = dict(zip(terms, embedded(terms), strict=True))
        self.askable = {term for term in terms if term.rstrip("s") not in themed and len(term.split()) <= 3}
        self.themes = list(WORDINGS)

    def __call__(self, batch: list[Lesson], random: Random) -> list[Targets]:
        asked: list[dict] = [{} for _ in batch]
        # Favour the themes that are present, without letting the commonest crowd out the rest.
        weights = np.sqrt(sum(lesson.presence for lesson in batch))
        weights[: len(THEMES)] *= 2
        for column in sorted(set(random.choices(range(len(self.themes)), weights.tolist(), k=THEME_NAMES))):
            name = self._wording(self.themes[column], random)
            for topics, lesson in zip(asked, batch, strict=True):
                presence = float(lesson.presence[column])
                topics[name] = presence, presence * lesson.polarity[column]
        present = sorted({term for lesson in batch for term in lesson.terms} & self.askable)
        for name in random.sample(present, min(TERM_NAMES, len(present))):
            for topics, lesson in zip(asked, batch, strict=True):
                if answer := self._about_term(name, lesson):
                    topics[name] = answer
        return [replace(lesson.targets, topics=topics) for lesson, topics in zip(batch, asked, strict=True)]

    def _wording(self, theme: str, random: Random) -> str:
        name = theme if random.random() < 0.25 else random.choice(WORDINGS[theme])
        if random.random() < 0.1:
            return f"{name}: {random.choice(EXAMPLE_WORDS[theme] + WORDINGS[theme]).split()[0]}"
        return name

    def _about_term(self, name: str, lesson: Lesson) -> tuple[float, np.ndarray] | None:
        """None where it is unclear: the sentence has the word but not as a term, or a term that is only related."""
        similar = {
            term: 1.0
            if f" {name} " in f" {term} "
            else float(self.vectors[name] @ self.vectors.get(term, 0 * self.vectors[name]))
            for term in lesson.terms
        }
        term = max(similar, key=similar.__getitem__, default=None)
        if term is not None and similar[term] >= 0.75:
            return 1.0, lesson.terms[term]
        if name in lesson.words or (term is not None and similar[term] >= 0.6):
            return None
        return 0.0, NO_POLARITY


def train_student(
    network: JointNetwork, tokenizer: Tokenizer, lessons: list[Lesson], checkpoint: Path, epochs: int
) -> None:
    network.to(choose_device())
    quiz = TopicQuiz(lessons)
    repeated = [lesson for lesson in lessons for _ in range(REPEATS.get(lesson.source, 1))]
    joints = [tokenizer.encode(joint, add_special_tokens=False).ids for joint in JOINTS]
    closing = {tokenizer.token_to_id(mark) for mark in ".!"}
    by_verdict: dict[tuple[str, int], list[Lesson]] = defaultdict(list)
    for lesson in repeated:
        if lesson.terms and len(lesson.targets.ids) <= 22 and max(lesson.targets.sentence[[0, 2]]) > 0.7:
            by_verdict[lesson.source, lesson.targets.sentence.argmax()].append(lesson)
    polar = [(key, lesson) for key, group in by_verdict.items() for lesson in group]

    def contrast(random: Random) -> Lesson:
        (source, verdict), lesson = random.choice(polar)
        others = by_verdict.get((source, 2 - verdict), [lesson])
        other = random.choice(others)
        if len(lesson.targets.ids) + len(other.targets.ids) < 24:  # outnumber it
            other = joined(other, random.choice(others), random.choice(joints[3:5]), closing)
        first, second = random.sample([lesson, other], 2)
        return joined(first, second, random.choice(joints), closing)

    def batches(random: Random) -> list[tuple[list[Lesson], int]]:
        epoch = repeated + [contrast(random) for _ in range(int(JOINED_SHARE * len(lessons)))]
        grouped = batches_by_length(epoch, lambda lesson: len(lesson.targets.ids), BATCH_TOKENS, random)
        return [(batch, random.getrandbits(32)) for batch in grouped]

    fit(
        network,
        torch.optim.AdamW(network.parameters(), RATE, betas=(0.9, 0.98), eps=1e-6, fused=True),
        batches,
        lambda batch: joint_loss(network, tokenizer, quiz(batch[0], Random(batch[1]))),
        Schedule(epochs, warmup=0.03),
        checkpoint=Checkpoint(checkpoint, f"student/{len(lessons)}/{epochs}"),
    )
