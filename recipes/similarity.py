"""A teacher for topic names that have no gold labels: a sentence encoder's similarity, calibrated on those that do."""

import re
from collections.abc import Sequence
from random import Random

import numpy as np
import torch

from aspectra.runtime.channels import unit
from aspectra.training.batches import batches_by_length, padded_ids
from aspectra.training.distillation import sigmoid
from aspectra.training.layers import masked_mean
from aspectra.training.loop import choose_device, fast_arithmetic
from aspectra.training.pretrained import load_pretrained
from aspectra.training.targets import Floats
from recipes.gold import Gold
from recipes.themes import EXAMPLE_WORDS, WORDINGS

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
WORD = re.compile(r"[^\W\d_]{2,}")


def embedded(texts: Sequence[str]) -> Floats:
    encoder, tokenizer = load_pretrained(ENCODER)
    device = choose_device()
    encoder.to(device).eval()
    ids = [encoding.ids for encoding in tokenizer.encode_batch(list(texts))]
    vectors = np.zeros((len(ids), encoder.shape.width), np.float32)
    with torch.no_grad(), fast_arithmetic(device):
        for batch in batches_by_length(range(len(ids)), lambda index: len(ids[index]), 1024, Random(0)):
            tokens, real = padded_ids([ids[index] for index in batch], device)
            vectors[batch] = unit(masked_mean(encoder(tokens, real).float(), real)).cpu().numpy()
    return vectors


def theme_similarity(texts: Sequence[str], gold: dict[str, Gold]) -> dict[str, np.ndarray]:
    """For each text and theme: the logit that it is about the theme, and where its best-matching word starts."""
    words = [{match[0].lower(): match.start() for match in WORD.finditer(text)} or {"": 0} for text in texts]
    vocabulary = {word: index for index, word in enumerate(sorted(set().union(*words)))}
    phrases = [WORDINGS[theme] + EXAMPLE_WORDS[theme] for theme in WORDINGS]
    flat = [phrase for group in phrases for phrase in group]
    starts = np.cumsum([0, *map(len, phrases)])[:-1]
    phrase_vectors, word_vectors, text_vectors = np.split(
        embedded([*flat, *vocabulary, *texts]), [len(flat), len(flat) + len(vocabulary)]
    )

    def closest(vectors: Floats) -> Floats:
        return np.maximum.reduceat(vectors @ phrase_vectors.T, starts, axis=1)

    by_word = closest(word_vectors)
    best_word = np.zeros((len(texts), len(phrases)), np.float32)
    position = np.zeros(best_word.shape, np.int16)
    for row, found in enumerate(words):
        similarity = by_word[[vocabulary[word] for word in found]]
        best_word[row], position[row] = similarity.max(0), np.array(list(found.values()))[similarity.argmax(0)]
    centre = text_vectors @ unit(np.add.reduceat(phrase_vectors, starts)).T
    features = np.stack([best_word, closest(text_vectors), centre, np.ones_like(centre)], -1)

    column = {theme: index for index, theme in enumerate(WORDINGS)}
    known = [
        (row, column[theme], present)
        for row, text in enumerate(texts)
        if text in gold
        for theme, (present, _) in gold[text].themes.items()
    ]
    rows, columns, labels = np.array(known).T
    return {"logits": features @ _logistic_regression(features[rows, columns], labels), "position": position}


def _logistic_regression(features: Floats, labels: np.ndarray) -> Floats:
    weights = np.zeros(features.shape[1])
    for _ in range(20):  # Newton's method
        chance = sigmoid(features @ weights)
        weights += np.linalg.solve((features.T * chance * (1 - chance)) @ features, features.T @ (labels - chance))
    return weights.astype(np.float32)
