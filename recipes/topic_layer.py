"""The last stage: the topic channels refitted on every domain equally. No other output changes.

Restaurants and tablets are half of the pool, but the themes without labels matter most everywhere else.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from random import Random

import torch
from tokenizers import Tokenizer
from torch import Tensor

from aspectra.runtime import channels
from aspectra.training.batches import batches_by_length, padded, padded_ids
from aspectra.training.distillation import soft_targets
from aspectra.training.layers import masked_mean, positions
from aspectra.training.loop import Schedule, choose_device, fast_arithmetic, fit
from aspectra.training.losses import encoded_names, name_ids, topic_losses
from aspectra.training.network import JointNetwork
from recipes.gold import Gold
from recipes.lessons import Lesson, theme_answers, theme_trust
from recipes.plan import Plan
from recipes.similarity import SentenceEncoder, ThemeSimilarity, common_words, word_numbers
from recipes.student import TopicQuiz
from recipes.themes import THEMES

PER_SOURCE, LONGEST = 800, 160  # sentences, characters
EPOCHS, RATE, BATCH_TOKENS = 5, 1e-2, 2048


def refit_topics(
    network: JointNetwork, tokenizer: Tokenizer, pool: Sequence[tuple[str, str]], gold: list[Gold], plan: Plan
) -> None:
    network.to(choose_device()).eval()
    taken: Counter[str] = Counter()
    texts = []
    for source, text in pool:
        if len(text) <= LONGEST and taken[source] < PER_SOURCE:
            taken[source] += 1
            texts.append(text)
    vocabulary = common_words(texts, gold)
    similarity = ThemeSimilarity(SentenceEncoder(plan.similarity), vocabulary, gold)
    batches = list(_lessons(network, tokenizer, texts, similarity, vocabulary))
    quiz = TopicQuiz(tokenizer, list(vocabulary), similarity.word_vectors, [lesson for _, lesson in batches])
    # The last layer is linear, so a name's tokens can be averaged before it.
    parts = zip(quiz.ids.split(512), quiz.real.split(512), strict=True)
    names = torch.cat([masked_mean(_features(network, ids, real), real) for ids, real in parts])

    def loss(batch: tuple[Tensor, Lesson]) -> Tensor:
        features, lesson = batch
        asked, answers = quiz.draw(lesson)
        vectors = channels.unit(network.output(names[asked])[:, channels.TOPIC_KEY])
        real = lesson.wanted.real
        return topic_losses(*channels.topic_logits(network.output(features), real, vectors), answers) / real.sum()

    optimizer = torch.optim.Adam(network.output.parameters(), RATE)
    schedule = Schedule(EPOCHS, mixed_precision=False)
    fit(network.output, optimizer, lambda random: random.sample(batches, len(batches)), loss, schedule)


@torch.no_grad()
def _features(network: JointNetwork, ids: Tensor, real: Tensor) -> Tensor:
    with fast_arithmetic(ids.device):
        return network.features(network.encoder(ids, real)).float()


@torch.no_grad()
def _lessons(
    network: JointNetwork,
    tokenizer: Tokenizer,
    texts: list[str],
    similarity: ThemeSimilarity,
    vocabulary: dict[str, int],
) -> Iterator[tuple[Tensor, Lesson]]:
    """The student's own answers stand for every theme that had labels."""
    device, encodings, vectors = choose_device(), tokenizer.encode_batch(texts), similarity.encoder(texts)
    labelled = encoded_names(network, *name_ids(tokenizer, THEMES, device))
    trust = torch.tensor(theme_trust(""), device=device).ceil()[None]
    for batch in batches_by_length(range(len(texts)), lambda index: len(encodings[index]), BATCH_TOKENS, Random(0)):
        ids, real = padded_ids([encodings[index].ids for index in batch], device)
        words = padded([word_numbers(texts[index], encodings[index].offsets, vocabulary) for index in batch], device)
        output = network.output(features := _features(network, ids, real))
        wanted = soft_targets(output, real, ids, real, positions(real))
        own = channels.topic_logits(output, real, labelled)
        yield features, Lesson(wanted, words, theme_answers(wanted, similarity(vectors[batch], words), own, trust))
