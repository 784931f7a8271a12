"""From a user's labelled texts to training targets, one for each window of each sentence."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

import numpy as np
import torch
from tokenizers import Tokenizer

from aspectra.labelled.example import AspectLabel, Example, Span
from aspectra.results import SENTIMENTS, Stance
from aspectra.runtime import channels
from aspectra.runtime.joint import marked_windows
from aspectra.runtime.tokens import windows
from aspectra.text.clauses import clause_spans
from aspectra.text.language import language_of
from aspectra.text.markup import Readable
from aspectra.text.sentences import sentence_spans
from aspectra.topics import STARTER_LISTS, load_topics
from aspectra.training.batches import batches_by_length, padded, padded_ids
from aspectra.training.clauses import ClauseTargets, clause_topic_logits
from aspectra.training.distillation import soft_targets
from aspectra.training.export import JointParts
from aspectra.training.layers import positions
from aspectra.training.losses import described_topics, encoded_names, name_ids
from aspectra.training.targets import Targets, one_hot, term_tags

RARE_NEUTRAL = 0.05  # below this share of neutral labels, the set evidently leaves neutral terms unmarked


class Sample:
    """One window with the labels that fall in it. Offsets are into the example's own text."""

    def __init__(self, example: Example, sentence: Span, targets: Targets, offsets: list[Span], only: bool) -> None:
        self.example, self.sentence, self.offsets, self.only = example, sentence, offsets, only
        self.targets = targets
        real = [offset for offset in offsets if offset[0] < offset[1]] or [(0, 0)]
        self.aspects = [a for a in example.aspects or () if a.start < real[-1][1] and a.end > real[0][0]]


def samples_of(examples: Sequence[Example], tokenizer: Tokenizer) -> list[Sample]:
    return [sample for example in examples for sample in _samples(example, tokenizer)]


def _samples(example: Example, tokenizer: Tokenizer) -> Iterator[Sample]:
    readable = Readable(example.text)
    language = language_of(readable.text)
    sentences = sentence_spans(readable.text, language)
    for start, end in sentences:
        parts = list(windows(tokenizer, readable.text[start:end]))
        for window in parts:
            offsets = [readable.to_original(start + a, start + b) if a < b else (0, 0) for a, b in window.offsets]
            clauses = ClauseTargets.unknown(window.offsets, clause_spans(readable.text[start:end], language))
            targets = replace(Targets.unknown(window.ids), clauses=clauses)
            yield Sample(example, readable.to_original(start, end), targets, offsets, len(sentences) == len(parts) == 1)


def under_questions(examples: Sequence[Example], tokenizer: Tokenizer, random: Random) -> list[Sample]:
    """Some of the texts, and of their terms alone, as unlabelled answers: a model remembers how it read those."""
    texts = [example.text for example in examples]
    texts += [example.text[a.start : a.end] for example in examples for a in example.aspects or ()]
    samples = samples_of([Example(text) for text in random.sample(texts, len(examples) // 3)], tokenizer)
    markers = [marked_windows(tokenizer, "", stance)[0].ids[0] for stance in list(Stance)[1:]]
    for sample in samples:
        sample.targets.ids = [random.choice(markers), *sample.targets.ids[1:]]
    return samples


def outputs_labelled(examples: Sequence[Example]) -> list[str]:
    aspects = [aspect for example in examples for aspect in example.aspects or ()]
    sentences = [sentence for example in examples for sentence in example.sentences]
    labelled = {
        "terms": aspects,
        "polarity": any(aspect.sentiment for aspect in aspects),
        "overall": any(aspect.overall for aspect in aspects),
        "opinions": any(aspect.opinions for aspect in aspects),
        "sentences": any(sentence.sentiment for sentence in sentences),
        "requests": any(sentence.request for sentence in sentences),
        "topics": any(example.topics for example in examples),
    }
    return [output for output, present in labelled.items() if present]


@torch.no_grad()
def remember(samples: Sequence[Sample], start: JointParts) -> None:
    """Fill every target with the starting model's own answer, so that outputs without labels keep working."""
    network, device = start.network.eval(), start.network.device
    names = sorted({topic.name for path in STARTER_LISTS.glob("*.txt") for topic in load_topics(path)})
    if network.has_clauses:
        vectors = described_topics(network, start.tokenizer, names)
    else:
        vectors = encoded_names(network, *name_ids(start.tokenizer, names, device))
    for batch in batches_by_length(samples, lambda sample: len(sample.offsets), 1024, Random(0)):
        ids, real = padded_ids([sample.targets.ids for sample in batch], device)
        output = network(ids, real)
        clauses = [sample.targets.clauses for sample in batch if sample.targets.clauses]
        if network.has_clauses:
            pooling = padded([part.pooling for part in clauses], device)
            presence, polarity = clause_topic_logits(pooling @ output, pooling.any(-1), vectors)
            for part, row_output in zip(clauses, output, strict=True):
                part.imitate(row_output[: part.pooling.shape[1]])
        else:
            presence, polarity = channels.topic_logits(output, real, vectors)
        chances, sentiments = presence.sigmoid().tolist(), (polarity.softmax(-1) * presence.sigmoid()[..., None]).cpu()
        for row, targets in enumerate(soft_targets(output, real, ids, real, positions(real)).rows()):
            batch[row].targets, targets.clauses = targets, clauses[row]
            if "topics" in start.manifest.outputs:
                answers = zip(chances[row], sentiments[row].numpy(), strict=True)
                targets.topics = dict(zip(names, answers, strict=True))


def apply_labels(samples: Sequence[Sample]) -> None:
    """Overwrite the targets with whatever the labels know."""
    sentiments = [aspect.sentiment for sample in samples for aspect in sample.aspects]
    marks_neutral = sentiments.count("neutral") >= RARE_NEUTRAL * len(sentiments)
    for sample in samples:
        example, targets = sample.example, sample.targets
        if example.aspects is not None:
            _label_terms(sample, sample.aspects, marks_neutral)
        targets.label_aspects(sample.offsets, sample.aspects)
        for label in example.sentences:
            if sample.only or _mostly_within((label.start, label.end), sample.sentence):
                targets.label_sentence(label.sentiment, label.request)
        for name in example.topics_checked:
            found = [topic for topic in example.topics or () if topic.name == name]
            here = [t for t in found if sample.only or (t.span and _mostly_within(t.span, sample.sentence))]
            # A topic labelled for a whole review tells us nothing about any one of its sentences.
            if here or all(topic.span for topic in found):
                targets.topics[name] = float(bool(here)), one_hot(here[0].sentiment if here else None, SENTIMENTS)


def _label_terms(sample: Sample, aspects: Sequence[AspectLabel], marks_neutral: bool) -> None:
    targets = sample.targets
    tags = term_tags(sample.offsets, [aspect.span for aspect in aspects])
    known = tags[:, channels.OUTSIDE] == 0
    if sample.example.all_terms:
        neutral = targets.polarity.argmax(1) == SENTIMENTS.index("neutral")
        known |= marks_neutral | ~neutral
    targets.tags = np.where(known[:, None], tags, targets.tags)


def _mostly_within(label: Span, sentence: Span) -> bool:
    return 2 * (min(label[1], sentence[1]) - max(label[0], sentence[0])) > label[1] - label[0]


def with_some_topics(batch: Sequence[Sample], count: int, random: Random) -> list[Targets]:
    """Encoding a name costs as much as a short sentence, so each batch is asked about only a few."""
    labelled = sorted({name for sample in batch for name in sample.example.topics_checked})
    others = sorted({name for sample in batch for name in sample.targets.topics} - set(labelled))
    asked = {*random.sample(labelled, min(2 * count, len(labelled))), *random.sample(others, min(count, len(others)))}
    return [
        replace(s.targets, topics={n: answer for n, answer in s.targets.topics.items() if n in asked}) for s in batch
    ]
