"""A teacher for topic names that have no gold labels: a sentence encoder's similarity, calibrated on those that do."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from random import Random

import torch
from torch import Tensor
from torch.nn.functional import normalize, pad

from aspectra.labelled.example import Span
from aspectra.training.batches import batches_by_length, padded, padded_ids
from aspectra.training.layers import masked_mean
from aspectra.training.loop import choose_device, fast_arithmetic
from aspectra.training.pretrained import load_pretrained
from recipes.gold import Gold
from recipes.themes import EXAMPLE_WORDS, WORDINGS
from recipes.words import PRODUCT_NOUNS

WORD = re.compile(r"[^\W\d_]{2,}")
WORDS, WORD_SAMPLE = 30_000, 200_000  # the commonest words of so many sentences
CALIBRATION = 3000  # sentences


def common_words(texts: Sequence[str], gold: Sequence[Gold]) -> dict[str, int]:
    """Numbered from 1, with the labelled terms of two words among them."""
    words = Counter(word for text in texts[:WORD_SAMPLE] for word in WORD.findall(text.lower()))
    terms = Counter(g.text[start:end].lower() for g in gold if g.for_training for start, end in g.aspects)
    pairs = [term for term, count in terms.items() if count >= 3 and term.count(" ") == 1]
    return {word: index for index, word in enumerate([*dict(words.most_common(WORDS)), *pairs], 1)}


def known_words(text: str, vocabulary: dict[str, int]) -> Iterator[tuple[int, int]]:
    """(start, number). The second word of a known pair stands for the pair: "battery life" is not about life."""
    found = [(match.start(), match[0].lower()) for match in WORD.finditer(text)]
    for (_, previous), (start, word) in pairwise([(0, ""), *found]):
        if number := vocabulary.get(f"{previous} {word}") or vocabulary.get(word):
            yield start, number


def word_numbers(text: str, offsets: Sequence[Span], vocabulary: dict[str, int]) -> list[int]:
    """For each token, the number of the known word that starts in it, or 0."""
    ends, numbers = [end for _, end in offsets[:-1]], [0] * len(offsets)
    for start, number in known_words(text, vocabulary):
        numbers[bisect_right(ends, start)] = number
    return numbers


class SentenceEncoder:
    def __init__(self, name: str) -> None:
        self.encoder, self.tokenizer = load_pretrained(name)
        self.device = choose_device()
        self.encoder.to(self.device).eval()

    @torch.no_grad()
    def pooled(self, ids: Tensor, real: Tensor) -> Tensor:
        with fast_arithmetic(self.device):
            return normalize(masked_mean(self.encoder(ids, real).float(), real))

    def __call__(self, texts: Sequence[str]) -> Tensor:
        ids = [encoding.ids for encoding in self.tokenizer.encode_batch(list(texts))]
        vectors = torch.zeros(len(ids), self.encoder.width, device=self.device)
        for batch in batches_by_length(range(len(ids)), lambda index: len(ids[index]), 8192, Random(0)):
            vectors[batch] = self.pooled(*padded_ids([ids[index] for index in batch], self.device))
        return vectors

    def words(self, vocabulary: Iterable[str]) -> Tensor:
        """By their numbers; row 0, for no word, is zero."""
        return pad(self([*vocabulary]), (0, 0, 1, 0))


class ThemeSimilarity:
    """Logits that sentences are about each theme, from their words' and their own likeness to its wordings.

    Every sentence of a hotel review resembles "hotel facilities". So wordings that name a product are left out, and a
    word counts for less where it is more like another theme, or a product.
    """

    def __init__(self, encoder: SentenceEncoder, vocabulary: dict[str, int], gold: Sequence[Gold]) -> None:
        self.encoder, self.word_vectors = encoder, encoder.words(vocabulary)
        groups = [
            [name, *(phrase for phrase in others + EXAMPLE_WORDS[name] if {*phrase.split()}.isdisjoint(PRODUCT_NOUNS))]
            for name, *others in WORDINGS.values()
        ]
        groups.append(PRODUCT_NOUNS)
        phrases = encoder([phrase for group in groups for phrase in group]).split([len(group) for group in groups])
        likeness = torch.stack([(self.word_vectors @ group.T).amax(1) for group in phrases], 1)
        self.by_word = (2 * likeness - likeness.amax(1, keepdim=True))[:, :-1]
        centres = normalize(torch.stack([group.sum(0) for group in phrases[:-1]]))
        self.centres = normalize(centres - centres.mean(0))

        labelled = [sentence for sentence in gold if sentence.themes and sentence.for_training]
        labelled = Random(0).sample(labelled, min(len(labelled), CALIBRATION))
        words = [[0, *(number for _, number in known_words(sentence.text, vocabulary))] for sentence in labelled]
        features = self._features(encoder([sentence.text for sentence in labelled]), padded(words, encoder.device))
        column = {theme: index for index, theme in enumerate(WORDINGS)}
        known = [
            (row, column[theme], present)
            for row, sentence in enumerate(labelled)
            for theme, (present, _) in sentence.themes.items()
        ]
        rows, columns, labels = torch.tensor(known, device=encoder.device).T
        self.weights = _logistic_regression(features[rows, columns], labels)

    def __call__(self, vectors: Tensor, words: Tensor) -> tuple[Tensor, Tensor]:
        """For sentence vectors and word numbers [batch, tokens]: logits and the best token, both [batch, themes]."""
        return self._features(vectors, words) @ self.weights, self.by_word[words].argmax(1)

    def _features(self, vectors: Tensor, words: Tensor) -> Tensor:
        best_word = torch.cat([self.by_word[part].amax(1) for part in words.split(1024)])
        return torch.stack([best_word, vectors @ self.centres.T, torch.ones_like(best_word)], -1)


def _logistic_regression(features: Tensor, labels: Tensor) -> Tensor:
    features = features.double()
    weights = torch.zeros_like(features[0])
    for _ in range(20):  # Newton's method
        chance = torch.sigmoid(features @ weights)
        weights += torch.linalg.solve((features.T * chance * (1 - chance)) @ features, features.T @ (labels - chance))
    return weights.float()
