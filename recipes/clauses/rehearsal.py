"""How a later round keeps what the model knows: it imitates itself, and the sentence model on the labelled sets."""

from collections.abc import Sequence
from pathlib import Path
from random import Random

import numpy as np
import torch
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
from aspectra.training.losses import described_topics
from aspectra.training.network import JointNetwork
from aspectra.training.targets import one_hot
from recipes.clauses import written
from recipes.clauses.labels import checksum
from recipes.clauses.opposites import QUALITIES, UNDIRECTED, Turning, directions, written_opposites
from recipes.clauses.queries import USUAL_HITS
from recipes.clauses.student import FormerSelf, Lesson, soft_answers
from recipes.clauses.targets import set_marked
from recipes.gold import read_gold
from recipes.themes import THEMES, WORDINGS

FROM_CORPORA, FROM_LABELLED_SETS, PHRASES = 36_000, 62_000, 12_000
BANK = 12_000  # clauses without a direction, against which topics are asked
ASIDE = 0.1  # the weight, in a sentence, of what is only asked of a phrase


class Rehearsal:
    def __init__(self, data: Path, start: Path, sentence_model: Path, tokenizer: Tokenizer) -> None:
        self.data, self.tokenizer, self.random = data, tokenizer, Random(0)
        self.session, self.former = open_session(start / GRAPH), FormerSelf(sentence_model, tokenizer)
        self.directions = directions()

    def imitate(self, lessons: Sequence[Lesson], aside: float = 1.0) -> None:
        for lesson, output in soft_answers(self.session, lessons):
            lesson.clauses.imitate(output)
            lesson.clauses.stance *= aside
            lesson.clauses.headline *= aside

    def bank(self, labels: Sequence[str | None], others: Sequence[int]) -> list[int]:
        """The clauses against which topics are asked, by their place among `labels`, which are directions."""
        directed = [row for row, label in enumerate(labels) if label not in (None, UNDIRECTED)]
        return directed[::3] + self.random.sample(others, BANK)

    def directed(self, lessons: Sequence[Lesson]) -> list[Lesson]:
        return [lesson for lesson in lessons if any(map(self.direction, lesson.clause_texts))]

    def direction(self, text: str) -> str | None:
        direction = self.directions.get(checksum(text))
        return None if direction == UNDIRECTED else direction

    def reviews(self, texts: Sequence[str], count: int = FROM_CORPORA) -> list[Lesson]:
        directed = [text for text in texts if any(self.direction(text[a:b]) for a, b in clause_spans(text))]
        asked = [
            (text, self.random.choice(list(Stance)[1:]) if self.random.random() < 0.08 else Stance.NONE)
            for text in dict.fromkeys([*directed, *texts[:count]])
        ]
        lessons = [Lesson(self.tokenizer, *each) for each in asked]
        self.imitate(lessons, ASIDE)
        return lessons

    def labelled_sets(self, texts: Sequence[str]) -> list[Lesson]:
        gold = {text_key(sentence.text): sentence for sentence in read_gold(self.data) if sentence.for_training}
        asked = [text for text in texts if (known := gold.get(text_key(text))) and known.source == "suggestions"]
        lessons = [Lesson(self.tokenizer, text) for text in dict.fromkeys([*asked, *texts[:FROM_LABELLED_SETS]])]
        self.imitate(lessons, ASIDE)
        for lesson, _ in self.former.answer(lessons):
            if known := gold.get(text_key(lesson.text)):
                for name, (present, sentiment) in known.themes.items():
                    lesson.targets.topics[name] = float(present), 2 * one_hot(sentiment, SENTIMENTS)
                if known.source == "suggestions":
                    lesson.targets.request = 2 * lesson.targets.request + one_hot(known.request, (False, True))
        return lessons

    def phrases(self, sentences: Sequence[Lesson]) -> list[Lesson]:
        """Names, questions and short clauses, which are each read by themselves."""
        texts = [wording.text for kind in KINDS for wording in wordings(kind)]
        texts += [text for _, text, _ in written.paraphrases(self.data)]
        texts += [text for lesson in sentences for text in lesson.clause_texts if len(text.split()) <= 8]
        texts = [text for text in dict.fromkeys(texts) if text_key(text)]
        chosen = [*filter(self.direction, texts), *self.random.sample(texts, PHRASES), *3 * [*written_opposites()]]
        chosen += [text.replace("_", " ") for text, _ in written.questions()]
        lessons = [Lesson(self.tokenizer, text, whole=True) for text in chosen]
        self.imitate(lessons)
        return lessons

    def marked(self) -> list[Lesson]:
        marked = written.marked_sentences()
        lessons = [Lesson(self.tokenizer, sentence.text, sentence.stance) for sentence in marked]
        self.imitate(lessons, ASIDE)
        for lesson, sentence in zip(lessons, marked, strict=True):
            set_marked(lesson, sentence)
        return lessons


class TopicQuiz:
    """A typed topic finds the clauses that it found before, less those of the opposite direction."""

    def __init__(
        self,
        source: Rehearsal,
        before: np.ndarray,
        after: np.ndarray,
        labels: Sequence[str | None],
        turning: Turning | None = None,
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
        self.said = torch.from_numpy(said)
        self.turned = torch.from_numpy(turning.turned(vectors, own) if turning else vectors)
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
