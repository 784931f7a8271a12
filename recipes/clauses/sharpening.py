"""A short round that parts opposites."""

from collections.abc import Sequence
from random import Random

import numpy as np

from recipes.clauses.corpora import corpus_names
from recipes.clauses.labels import checksum
from recipes.clauses.opposites import Turning
from recipes.clauses.rehearsal import Rehearsal, TopicQuiz
from recipes.clauses.student import Lesson

OPPOSITE_WEIGHT, AMONG_OPPOSITES, SHORT = 4, 40_000, 12  # the last in tokens


class Sharpening(Rehearsal):
    def lessons(self, pool: Sequence[tuple[str, str]]) -> tuple[list[Lesson], TopicQuiz]:
        corpora = set(corpus_names(self.data))
        sentences = self.reviews([text for source, text in pool if source in corpora])
        labelled = self.labelled_sets([text for source, text in pool if source not in corpora])
        lessons = [*sentences, *labelled, *self.phrases(sentences)]
        labels = [self.directions.get(checksum(text)) for lesson in lessons for text in lesson.clause_texts]
        before = np.concatenate([lesson.clauses.meanings for lesson in lessons])
        turning = Turning(before, labels)
        after, unsure = turning.turned(before, labels), turning.unsure(before, labels)
        parts = np.split(after * ~unsure[:, None], np.cumsum([len(lesson.spans) for lesson in lessons[:-1]]))
        for lesson, part in zip(lessons, parts, strict=True):
            lesson.clauses.meanings = part
        bank = self.bank(labels, np.flatnonzero(~unsure).tolist())
        quiz = TopicQuiz(self, before[bank], after[bank], [labels[row] for row in bank], turning)
        return [*lessons, *self.directed(lessons), *2 * self.marked()], quiz

    def dwelling_on_opposites(self, lessons: Sequence[Lesson]) -> list[Lesson]:
        """One pass among everything else hardly parts them, so they are taught again, and weigh more."""
        directed = self.directed(lessons)
        for lesson in dict.fromkeys(directed):
            lesson.clauses.meanings *= np.float32(
                [[OPPOSITE_WEIGHT if self.direction(x) else 1] for x in lesson.clause_texts]
            )
        phrases = [lesson for lesson in directed if len(lesson) <= SHORT]
        return [*directed, *3 * phrases, *Random(1).sample(lessons, AMONG_OPPOSITES)]
