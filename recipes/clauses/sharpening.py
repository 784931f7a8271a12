"""A last short round. The model imitates itself, but parts opposites and relearns what the sentence model knew."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
import torch
from onnxruntime import InferenceSession
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from aspectra.labelled.example import text_key
from aspectra.points.wording import wordings
from aspectra.results import KINDS, SENTIMENTS, Stance
from aspectra.runtime import channels
from aspectra.runtime.folder import GRAPH
from aspectra.runtime.joint import run_by_length
from aspectra.runtime.session import open_session
from aspectra.text.clauses import clause_spans
from aspectra.training.distillation import soft_targets
from aspectra.training.layers import positions
from aspectra.training.losses import described_topics
from aspectra.training.network import JointNetwork
from aspectra.training.targets import one_hot
from recipes.clauses import written
from recipes.clauses.corpora import corpus_names
from recipes.clauses.labels import checksum
from recipes.clauses.opposites import QUALITIES, UNDIRECTED, Turning, directions, written_opposites
from recipes.clauses.queries import USUAL_HITS
from recipes.clauses.student import FormerSelf, Lesson
from recipes.clauses.targets import set_marked
from recipes.gold import read_gold
from recipes.themes import THEMES, WORDINGS

FROM_CORPORA, FROM_LABELLED_SETS, PHRASES = 36_000, 62_000, 12_000
BANK = 12_000  # clauses without a direction, against which topics are asked
OPPOSITE_WEIGHT, AMONG_OPPOSITES, SHORT = 4, 40_000, 12  # the last in tokens
ASIDE = 0.1  # the weight, in a sentence, of what is only asked of a phrase


def imitate(session: InferenceSession, lessons: Sequence[Lesson], aside: float = 1.0) -> None:
    for indices, array in run_by_length(session, [lesson.targets.ids for lesson in lessons]):
        batch, output = [lessons[index] for index in indices], torch.from_numpy(array)
        ids = torch.tensor([lesson.targets.ids for lesson in batch])
        rows = soft_targets(output, ids >= 0, ids, ids >= 0, positions(ids)).rows()
        for lesson, targets, row in zip(batch, rows, output, strict=True):
            lesson.clauses.imitate(row)
            lesson.clauses.stance *= aside
            lesson.clauses.headline *= aside
            lesson.targets = replace(targets, clauses=lesson.clauses)


class Sharpening:
    def __init__(self, data: Path, start: Path, sentence_model: Path, tokenizer: Tokenizer) -> None:
        self.data, self.tokenizer, self.random = data, tokenizer, Random(0)
        self.session, self.former = open_session(start / GRAPH), FormerSelf(sentence_model, tokenizer)
        self.directions = directions()

    def lessons(self, pool: Sequence[tuple[str, str]]) -> tuple[list[Lesson], "TopicQuiz"]:
        corpora = set(corpus_names(self.data))
        sentences = self._reviews([text for source, text in pool if source in corpora])
        labelled = self._labelled_sets([text for source, text in pool if source not in corpora])
        lessons = [*sentences, *labelled, *self._phrases(sentences)]
        labels = [self.directions.get(checksum(text)) for lesson in lessons for text in lesson.clause_texts]
        before = np.concatenate([lesson.clauses.meanings for lesson in lessons])
        turning = Turning(before, labels)
        after, unsure = turning.turned(before, labels), turning.unsure(before, labels)
        parts = np.split(after * ~unsure[:, None], np.cumsum([len(lesson.spans) for lesson in lessons[:-1]]))
        for lesson, part in zip(lessons, parts, strict=True):
            lesson.clauses.meanings = part
        bank = [row for row, label in enumerate(labels) if label not in (None, UNDIRECTED)][::3]
        bank += self.random.sample(np.flatnonzero(~unsure).tolist(), BANK)
        quiz = TopicQuiz(self, turning, before[bank], after[bank], [labels[row] for row in bank])
        return [*lessons, *self._directed(lessons), *2 * self._marked()], quiz

    def dwelling_on_opposites(self, lessons: Sequence[Lesson]) -> list[Lesson]:
        """One pass among everything else hardly parts them, so they are taught again, and weigh more."""
        directed = self._directed(lessons)
        for lesson in dict.fromkeys(directed):
            lesson.clauses.meanings *= np.float32(
                [[OPPOSITE_WEIGHT if self._direction(x) else 1] for x in lesson.clause_texts]
            )
        phrases = [lesson for lesson in directed if len(lesson) <= SHORT]
        return [*directed, *3 * phrases, *Random(1).sample(lessons, AMONG_OPPOSITES)]

    def _directed(self, lessons: Sequence[Lesson]) -> list[Lesson]:
        return [lesson for lesson in lessons if any(map(self._direction, lesson.clause_texts))]

    def _direction(self, text: str) -> str | None:
        direction = self.directions.get(checksum(text))
        return None if direction == UNDIRECTED else direction

    def _reviews(self, texts: Sequence[str]) -> list[Lesson]:
        directed = [text for text in texts if any(self._direction(text[a:b]) for a, b in clause_spans(text))]
        asked = [
            (text, self.random.choice(list(Stance)[1:]) if self.random.random() < 0.08 else Stance.NONE)
            for text in dict.fromkeys([*directed, *texts[:FROM_CORPORA]])
        ]
        lessons = [Lesson(self.tokenizer, *each) for each in asked]
        imitate(self.session, lessons, ASIDE)
        return lessons

    def _labelled_sets(self, texts: Sequence[str]) -> list[Lesson]:
        gold = {text_key(sentence.text): sentence for sentence in read_gold(self.data) if sentence.for_training}
        asked = [text for text in texts if (known := gold.get(text_key(text))) and known.source == "suggestions"]
        lessons = [Lesson(self.tokenizer, text) for text in dict.fromkeys([*asked, *texts[:FROM_LABELLED_SETS]])]
        imitate(self.session, lessons, ASIDE)
        for lesson, _ in self.former.answer(lessons):
            if known := gold.get(text_key(lesson.text)):
                for name, (present, sentiment) in known.themes.items():
                    lesson.targets.topics[name] = float(present), 2 * one_hot(sentiment, SENTIMENTS)
                if known.source == "suggestions":
                    lesson.targets.request = 2 * lesson.targets.request + one_hot(known.request, (False, True))
        return lessons

    def _phrases(self, sentences: Sequence[Lesson]) -> list[Lesson]:
        """Names, questions and short clauses, which are each read by themselves."""
        texts = [wording.text for kind in KINDS for wording in wordings(kind)]
        texts += [text for _, text, _ in written.paraphrases(self.data)]
        texts += [text for lesson in sentences for text in lesson.clause_texts if len(text.split()) <= 8]
        texts = [text for text in dict.fromkeys(texts) if text_key(text)]
        chosen = [*filter(self._direction, texts), *self.random.sample(texts, PHRASES), *3 * [*written_opposites()]]
        chosen += [text.replace("_", " ") for text, _ in written.questions()]
        lessons = [Lesson(self.tokenizer, text, whole=True) for text in chosen]
        imitate(self.session, lessons)
        return lessons

    def _marked(self) -> list[Lesson]:
        marked = written.marked_sentences()
        lessons = [Lesson(self.tokenizer, sentence.text, sentence.stance) for sentence in marked]
        imitate(self.session, lessons, ASIDE)
        for lesson, sentence in zip(lessons, marked, strict=True):
            set_marked(lesson, sentence)
        return lessons


class TopicQuiz:
    """A typed topic finds the clauses that it found before, less those of the opposite direction."""

    def __init__(
        self, source: Sharpening, turning: Turning, before: np.ndarray, after: np.ndarray, labels: Sequence[str | None]
    ) -> None:
        typed = {query for statement, queries in written.typed_queries().items() for query in (statement, *queries)}
        subjects = sorted({wording.subject for kind in KINDS for wording in wordings(kind)})
        themed = {wording for theme in THEMES for wording in WORDINGS[theme]}  # the labelled sets teach these
        self.queries = [x for x in (*sorted(typed), *subjects, *6 * [*written_opposites()]) if x not in themed]
        texts = sorted(set(self.queries))
        self.rows = {text: row for row, text in enumerate(texts)}
        said = np.zeros((len(texts), channels.CLAUSE_WIDTH), np.float32)
        ids = [Lesson(source.tokenizer, text, "topic", whole=True).targets.ids for text in texts]
        for indices, output in run_by_length(source.session, ids):
            said[indices] = output[:, 1:-1].mean(1)
        own = [source.directions.get(checksum(text)) for text in texts]
        vectors = channels.unit(said[:, channels.MEANING])
        self.said, self.turned = torch.from_numpy(said), torch.from_numpy(turning.turned(vectors, own))
        self.before, self.after = torch.from_numpy(before), torch.from_numpy(after)
        self.possible = {side: torch.tensor([_agree(side, label) for label in labels]) for side in set(own)}
        self.sides = own

    def loss(self, network: JointNetwork, tokenizer: Tokenizer, queries: Sequence[str]) -> Tensor:
        described, rows = described_topics(network, tokenizer, queries).cpu(), [self.rows[query] for query in queries]
        with torch.autocast("cpu", enabled=False):
            possible = torch.stack([self.possible[self.sides[row]] for row in rows], 1)
            hits = _match_logits(self.before, self.said[rows]).sigmoid() * possible
            errors = binary_cross_entropy_with_logits(_match_logits(self.after, described), hits, reduction="none")
            apart = 1 - (channels.unit(described[:, channels.MEANING]) * self.turned[rows]).sum(1)
            return (errors.sum(0) / (hits.sum(0) + USUAL_HITS) + 3 * apart).mean()


def _match_logits(clauses: Tensor, topics: Tensor) -> Tensor:
    return channels.match_logits(clauses @ channels.unit(topics[:, channels.MEANING]).T, topics[:, channels.BREADTH])


def _agree(topic: str | None, clause: str | None) -> bool:
    """Where only one direction has a label, the other is among the clauses and topics that have none."""
    for quality in QUALITIES:
        both = topic in quality and clause in quality
        if both or (len(quality) == 1 and topic and (topic in quality or clause in quality)):
            return topic == clause
    return True
