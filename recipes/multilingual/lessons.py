"""From a sentence to what the student should say about it. The English model reads whatever is in English."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
import torch
from tokenizers import Tokenizer

from aspectra.results import SENTENCE_SENTIMENTS, Stance
from aspectra.runtime import channels
from aspectra.runtime.folder import GRAPH
from aspectra.runtime.joint import read_tokenizer, run_by_length
from aspectra.runtime.session import open_session
from aspectra.text.clauses import clause_spans
from aspectra.training.batches import padded, padded_ids
from aspectra.training.distillation import aligned, soft_targets
from aspectra.training.targets import one_hot, term_tags
from recipes.clauses.labels import KIND_MARKS
from recipes.clauses.student import Lesson
from recipes.clauses.targets import NEUTRAL
from recipes.multilingual.sentences import SIGNS, Part, Sentence, verdict

CPU = torch.device("cpu")
# Only a phrase that is read by itself is asked for these, so other lessons spend little on them.
STANCE_ASIDE, HEADLINE_ASIDE = 0.05, 0.2
GOLD_WEIGHT = 1.5


class EnglishTeacher:
    def __init__(self, folder: Path, student: Tokenizer) -> None:
        self.session, self.tokenizer, self.student = open_session(folder / GRAPH), read_tokenizer(folder), student
        self.means: dict[tuple[str, str], np.ndarray] = {}

    def read(self, texts: Iterable[tuple[str, str]]) -> None:
        """Keep in `means` the mean channels of each (text, marker)."""
        new = [key for key in dict.fromkeys(texts) if key not in self.means]
        ids = [Lesson(self.tokenizer, text, marker, whole=True).targets.ids for text, marker in new]
        for indices, output in run_by_length(self.session, ids):
            means = output[:, 1:-1].sum(1) / max(output.shape[1] - 2, 1)
            self.means.update(zip((new[index] for index in indices), means, strict=True))

    def english(self, texts: Sequence[tuple[str, Stance]]) -> list[Lesson]:
        """Lessons in which the student imitates every channel of every token."""
        own = [Lesson(self.tokenizer, text, stance) for text, stance in texts]
        lessons = []
        for indices, array in run_by_length(self.session, [lesson.targets.ids for lesson in own]):
            output, taught = torch.from_numpy(array), [own[index] for index in indices]
            batch = [Lesson(self.student, x.text, x.stance, spans=x.spans) for x in taught]
            sources = padded([aligned(a.offsets, b.offsets) for a, b in zip(taught, batch, strict=True)], CPU)
            ids, real = padded_ids([lesson.targets.ids for lesson in batch], CPU)
            rows = soft_targets(output, torch.ones(output.shape[:2]), ids, real, sources).rows()
            for teachers, lesson, targets, row in zip(taught, batch, rows, output, strict=True):
                if len(teachers.spans) == len(lesson.spans):
                    teachers.clauses.imitate(row)
                    lesson.clauses = replace(teachers.clauses, pooling=lesson.clauses.pooling)
                    lesson.clauses.stance *= STANCE_ASIDE
                    lesson.clauses.headline *= HEADLINE_ASIDE
                    lesson.targets = replace(targets, clauses=lesson.clauses)
                    lessons.append(lesson)
        return lessons

    def lessons(self, sentences: Sequence[Sentence]) -> list[Lesson]:
        self.read((part.english, s.stance) for s in sentences for part in s.parts if part.english)
        return [self._lesson(sentence) for sentence in sentences]

    def _lesson(self, sentence: Sentence) -> Lesson:
        parts = sentence.parts or _guessed_parts(sentence)
        lesson = Lesson(self.student, sentence.text, sentence.stance, spans=[part.span for part in parts])
        targets = lesson.targets
        tags = term_tags(lesson.offsets, [term.span for term in sentence.terms])
        targets.tags = GOLD_WEIGHT * tags * np.float32([sentence.unmarked, 1, 1])
        targets.label_aspects(lesson.offsets, sentence.terms)
        for row, part in enumerate(parts[: len(lesson.spans)]):
            if part.english:
                _imitate(lesson, row, self.means[part.english, sentence.stance], len(parts) == 1)
            if part.mark:
                _label(lesson, row, part)
        asks = any(part.mark == "?" for part in parts) if all(part.vague is not None for part in parts) else None
        targets.label_sentence(sentence.sentiment, asks)
        return lesson


def _softmax(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits - logits.max())
    return odds / odds.sum()


def _yes_or_no(logit: float) -> np.ndarray:
    return _softmax(np.float32([0, logit]))


def _imitate(lesson: Lesson, row: int, mean: np.ndarray, alone: bool) -> None:
    clauses = lesson.clauses
    clauses.meanings[row] = channels.unit(mean[channels.MEANING])
    clauses.kinds[row] = _softmax(mean[channels.CLAUSE_KIND])
    clauses.specific[row] = _yes_or_no(mean[channels.SPECIFIC]) * (1 - clauses.kinds[row, NEUTRAL])
    if alone:
        clauses.stance[row] = STANCE_ASIDE * _softmax(mean[channels.STANCE])
        clauses.headline[row] = HEADLINE_ASIDE * _yes_or_no(mean[channels.HEADLINE])
        lesson.targets.sentence = _softmax(mean[channels.SENTENCE])
        lesson.targets.request = _softmax(mean[channels.REQUEST])


def _label(lesson: Lesson, row: int, part: Part) -> None:
    """A mark that was only guessed leaves open whether the clause is vague, and weighs less."""
    lesson.clauses.kinds[row] = one_hot(part.mark, KIND_MARKS) * (0.4 if part.vague is None else GOLD_WEIGHT)
    if part.vague is not None:
        lesson.clauses.specific[row] = one_hot(part.vague, (True, False)) * (part.mark != "0")


def _guessed_parts(sentence: Sentence) -> list[Part]:
    """A clause is on the side of its terms, and a sentence of one clause on its own."""
    spans, parts = clause_spans(sentence.text, sentence.language), []
    for start, end in spans:
        sides = {term.sentiment for term in sentence.terms if start <= term.start < end}
        sides = sides or ({sentence.sentiment} if len(spans) == 1 else set())
        parts.append(Part((start, end), SIGNS.get(sides.pop(), "") if len(sides) == 1 else ""))
    return parts


def joined(first: Sentence, second: Sentence, random: Random) -> Sentence:
    """Two statements as one sentence, so that each clause must keep to its own meaning and side."""
    glue = random.choice(("，", "、", " ") if first.language in ("zh", "ja") else (", ", ", ", " - ", "; "))
    head = first.text.rstrip(".!。！") + glue

    def moved(span: tuple[int, int]) -> tuple[int, int]:
        return span[0] + len(head), span[1] + len(head)

    parts = [part._replace(span=(part.span[0], min(part.span[1], len(head) - len(glue)))) for part in first.parts]
    parts += [part._replace(span=moved(part.span)) for part in second.parts]
    terms = [
        replace(term, start=term.start + len(head), end=term.end + len(head), opinions=(*map(moved, term.opinions),))
        for term in second.terms
    ]
    return first._replace(text=head + second.text, parts=parts, terms=[*first.terms, *terms], sentiment=verdict(parts))


def rating_weight(lesson: Lesson) -> Lesson:
    """Stars say less about a sentence than a label does."""
    lesson.targets.sentence = 0.6 * lesson.targets.sentence + 0.03 * one_hot("mixed", SENTENCE_SENTIMENTS)
    return lesson
