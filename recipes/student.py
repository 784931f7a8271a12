"""The student: the small encoder that ships, trained on the teachers' lessons."""

import json
from collections.abc import Sequence
from itertools import accumulate
from random import Random

import torch
from tokenizers import Tokenizer
from torch import Tensor

from aspectra.runtime.channels import OUTSIDE
from aspectra.training.batches import TopicBatch
from aspectra.training.checkpoint import Checkpoint
from aspectra.training.layers import reordered
from aspectra.training.loop import Schedule, choose_device, fit
from aspectra.training.losses import batch_loss, name_ids
from aspectra.training.network import JointNetwork
from aspectra.training.pretrained import load_pretrained
from recipes.lessons import Lesson
from recipes.plan import Plan
from recipes.themes import EXAMPLE_WORDS, THEMES, WORDINGS
from recipes.words import EMOJI

RATE = 6e-4
TERM_NAMES = 1 / 96  # for each token of a batch
LONGEST_NAME = 8  # tokens
LABELLED_WEIGHT, SIMILARITY_WEIGHT = 1.0, 0.4  # of a theme
SAME_TERM, RELATED_TERM, SAME_WORD = 0.75, 0.6, 0.9  # cosines


def new_student(name: str) -> tuple[JointNetwork, Tokenizer]:
    """Emoji take the place of unused tokens."""
    torch.manual_seed(0)
    encoder, tokenizer = load_pretrained(name)
    described = json.loads(tokenizer.to_str())
    vocabulary = described["model"]["vocab"]
    missing = [emoji for group in EMOJI.values() for emoji in group if emoji not in vocabulary]
    for emoji, unused in zip(
        missing, sorted(token for token in vocabulary if token.startswith("[unused")), strict=False
    ):
        vocabulary[emoji] = vocabulary.pop(unused)
    return JointNetwork(encoder), Tokenizer.from_str(json.dumps(described))


class TopicQuiz:
    """Asks a batch about every theme, in a fresh wording each time, and about some of its own terms."""

    def __init__(
        self, tokenizer: Tokenizer, vocabulary: Sequence[str], word_vectors: Tensor, lessons: Sequence[Lesson]
    ) -> None:
        device = word_vectors.device
        groups = [_wordings(theme) for theme in WORDINGS]
        ids, real = name_ids(tokenizer, ["", *vocabulary, *(name for group in groups for name in group)], device)
        self.ids, self.real, self.word_vectors = ids[:, :LONGEST_NAME], real[:, :LONGEST_NAME], word_vectors
        self.starts = torch.tensor([*accumulate(map(len, groups[:-1]), initial=len(word_vectors))], device=device)
        self.counts = torch.tensor([len(group) for group in groups], device=device)
        weights = [LABELLED_WEIGHT if theme in THEMES else SIMILARITY_WEIGHT for theme in WORDINGS]
        self.theme_weights = torch.tensor(weights, device=device)

        # A term that names a theme ("food") must be taught as the theme, which is much wider than the word.
        themed = {wording.rstrip("s") for wordings in WORDINGS.values() for wording in wordings}
        askable = torch.tensor([False, *(word.rstrip("s") not in themed for word in vocabulary)], device=device)
        terms = torch.cat([lesson.words[_in_term(lesson)] for lesson in lessons])
        # The root keeps the commonest terms from crowding out the rest.
        self.chances = askable / terms.bincount(minlength=len(askable)).clamp(min=1).sqrt()

    def __call__(self, lesson: Lesson) -> TopicBatch:
        names, answers = self.draw(lesson)
        return TopicBatch(self.ids[names], self.real[names], answers)

    def draw(self, lesson: Lesson) -> tuple[Tensor, Tensor]:
        """Rows of `ids`, and the answers for them."""
        wordings = self.starts + (torch.rand_like(self.theme_weights) * self.counts).long()
        presence, polarity = lesson.themes[..., :1], lesson.themes[..., 1:]
        weights = self.theme_weights[:, None].expand_as(presence)
        themes = torch.cat([weights, presence, weights * presence * polarity], -1)

        chances = (self.chances[lesson.words] * _in_term(lesson)).flatten() + 1e-9
        terms = lesson.words.flatten()[chances.multinomial(int(len(chances) * TERM_NAMES) + 1)]
        return torch.cat([wordings, terms]), torch.cat([themes, self._about(terms, lesson)], 1)

    def _about(self, names: Tensor, lesson: Lesson) -> Tensor:
        """No weight where it is unclear: the word is there but not as a term, or a term is only related."""
        likeness = (self.word_vectors @ self.word_vectors[names].T)[lesson.words].float()
        closest, token = (likeness * _in_term(lesson)[..., None]).max(1)
        present = closest >= SAME_TERM
        known = (present | ((closest < RELATED_TERM) & (likeness.amax(1) < SAME_WORD))) & (self.chances[names] > 0)
        polarity = reordered(lesson.wanted.polarity, token)
        polarity = polarity / (polarity.sum(-1, keepdim=True) + 1e-6) * (known & present)[..., None]
        return torch.cat([known[..., None], present[..., None], polarity], -1)


def _in_term(lesson: Lesson) -> Tensor:
    return (lesson.wanted.tags[..., OUTSIDE] < 0.5) & lesson.wanted.real


def _wordings(theme: str) -> list[str]:
    """Repeated as often as they should be drawn. Users may add a description after the name."""
    described = [f"{theme}: {phrase.split()[0]}" for phrase in EXAMPLE_WORDS[theme]]
    return [theme] * 10 + WORDINGS[theme] * (30 // len(WORDINGS[theme])) + described


def train_student(network: JointNetwork, lessons: Sequence[Lesson], quiz: TopicQuiz, plan: Plan) -> None:
    network.to(device := choose_device())
    if device.type == "cuda":  # so small a network otherwise leaves the GPU waiting for Python
        for layer in network.encoder.layers:
            layer.compile(dynamic=True)

    def loss(stored: Lesson) -> Tensor:
        lesson = stored.widened()
        return batch_loss(network, lesson.wanted, quiz(lesson))

    def batches(random: Random) -> list[Lesson]:
        return random.sample(lessons, len(lessons))

    fit(
        network,
        torch.optim.AdamW(network.parameters(), RATE, betas=(0.9, 0.98), eps=1e-6, fused=True),
        batches,
        loss,
        Schedule(plan.epochs, warmup=0.03),
        checkpoint=Checkpoint(plan.work / "student.checkpoint", f"{len(lessons)}/{plan.epochs}"),
    )
