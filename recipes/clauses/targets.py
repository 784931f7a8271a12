"""What a lesson's labels, or the teacher's judgement, mean for each of the student's outputs."""

from collections.abc import Sequence

import numpy as np

from aspectra.results import SENTENCE_SENTIMENTS, Stance
from aspectra.runtime.channels import unit
from aspectra.training.clauses import Floats
from aspectra.training.targets import one_hot, term_tags
from recipes.clauses.labels import KIND_MARKS, Label
from recipes.clauses.student import Lesson
from recipes.clauses.written import Marked

NEGATIVE, NEUTRAL, POSITIVE, REQUEST = range(4)
SURE = 0.85
# The last value of a meaning says good or bad, so that the topic "slow delivery" can pass over a quick one.
FEELING = 0.4


def set_meanings(lesson: Lesson, vectors: Floats) -> None:
    """Call it once the kinds are set."""
    kinds = lesson.clauses.kinds / np.maximum(lesson.clauses.kinds.sum(1, keepdims=True), 1e-6)
    feeling = FEELING * (kinds[:, POSITIVE] - kinds[:, NEGATIVE] - kinds[:, REQUEST])
    lesson.clauses.meanings = unit(np.column_stack([vectors[:, :-1], feeling])).astype(np.float32)


def set_kinds(lesson: Lesson, kinds: Floats, specific: Floats, weight: float) -> None:
    """`kinds` [clauses, 4] and `specific` [clauses] are probabilities. Only a clause with a side can be vague."""
    lesson.clauses.kinds = weight * kinds
    lesson.clauses.specific = weight * (1 - kinds[:, [NEUTRAL]]) * np.column_stack([1 - specific, specific])


def set_labels(lesson: Lesson, labels: Sequence[Label], weight: float = 1.0) -> None:
    kinds = np.array([one_hot(label.mark, KIND_MARKS) for label in labels])
    set_kinds(lesson, kinds, np.array([bool(label.statement) for label in labels], np.float32), weight)


def correct_former_self(lesson: Lesson) -> None:
    """Where a clause is surely good or surely bad, its terms and its sentence are not the opposite."""
    targets, sides = lesson.targets, set()
    kinds = lesson.clauses.kinds / lesson.clauses.kinds.sum(1, keepdims=True)
    for tokens, chances in zip(lesson.clauses.pooling > 0, kinds, strict=True):
        for side, other in ((NEGATIVE, POSITIVE), (POSITIVE, NEGATIVE)):
            if chances[side] >= SURE:
                sides.add(side)
                wrong = [other] if lesson.stance is Stance.NONE else [other, NEUTRAL]
                for column in wrong:
                    targets.polarity[tokens, side] += SURE * targets.polarity[tokens, column]
                    targets.polarity[tokens, column] *= 1 - SURE
    if sides and (kinds.max(1) >= SURE).all():
        verdict = SENTENCE_SENTIMENTS[sides.pop()] if len(sides) == 1 else "mixed"
        targets.sentence = 0.3 * targets.sentence + 0.7 * one_hot(verdict, SENTENCE_SENTIMENTS)


def set_marked(lesson: Lesson, marked: Marked) -> None:
    targets = lesson.targets
    if marked.terms:
        targets.tags = term_tags(lesson.offsets, [term.span for term in marked.terms])
    marks = []
    for start, end in lesson.spans:
        sides = {term.sentiment for term in marked.terms if start <= term.start < end}
        own = {"negative": "-", "neutral": "0", "positive": "+"}[sides.pop()] if len(sides) == 1 else ""
        # The other clauses of a sentence, such as its opening "Great", are left unknown.
        marks.append(
            own if marked.mark == "m" else marked.mark if own or not marked.terms or len(lesson.spans) == 1 else ""
        )
    kinds = np.array([one_hot(mark, KIND_MARKS) for mark in marks])
    set_kinds(lesson, kinds, np.full(len(marks), not marked.vague, np.float32), 1.5)
    lesson.clauses.specific *= kinds.sum(1, keepdims=True)
    targets.polarity[:] = 0
    targets.label_aspects(lesson.offsets, marked.terms)
    verdict = {"-": "negative", "0": "neutral", "+": "positive", "m": "mixed", "?": "negative"}[marked.mark]
    targets.label_sentence(verdict, marked.mark == "?")
    targets.sentence *= 0.5 if marked.mark == "?" else 2
    targets.request *= 2
