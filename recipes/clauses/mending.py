"""A last round, on the sentences that the model found hard, with every clause and term labelled."""

from collections.abc import Sequence

import numpy as np

from aspectra.labelled.example import text_key
from aspectra.runtime.channels import unit
from aspectra.runtime.meanings import FEELING
from aspectra.training.targets import one_hot, term_tags
from recipes.clauses.checked import Checked, read_checked
from recipes.clauses.corpora import corpus_names
from recipes.clauses.examples import read_examples
from recipes.clauses.labels import KIND_MARKS, checksum
from recipes.clauses.rehearsal import ASIDE, Rehearsal, TopicQuiz
from recipes.clauses.student import Lesson
from recipes.clauses.targets import correct_former_self, set_kinds, set_labels, set_meanings
from recipes.gold import read_gold

PASSES = 3  # over the checked sentences
FROM_CORPORA = 8000
OWN_KINDS = 0.3  # the weight of its own judgement of a clause, which would hold its errors in place
NEW_TERMS = 0.5  # the labels' share in what counts as a term; the labelled sets' convention has the rest
VERDICTS = {"": "neutral", "-": "negative", "+": "positive", "+-": "mixed"}


class Mending(Rehearsal):
    def lessons(self, pool: Sequence[tuple[str, str]]) -> tuple[list[Lesson], TopicQuiz]:
        corpora, checked = set(corpus_names(self.data)), read_checked(pool, "training")
        taken = {sentence.text for sentence in checked + read_checked(pool, "development")}
        reviews = self.reviews([x for source, x in pool if source in corpora and x not in taken], FROM_CORPORA)
        for lesson in reviews:
            correct_former_self(lesson)
        labelled = self._with_gold(self.labelled_sets([text for source, text in pool if source not in corpora]))
        for lesson in reviews + labelled:
            lesson.clauses.kinds *= OWN_KINDS
        new = self._checked(checked)
        lessons = [*reviews, *labelled, *self._examples(), *self.phrases(reviews + new), *new]
        labels = [self.directions.get(checksum(text)) for lesson in lessons for text in lesson.clause_texts]
        bank = self.bank(labels, range(len(labels)))
        vectors = np.concatenate([lesson.clauses.meanings for lesson in lessons])[bank]
        quiz = TopicQuiz(self, vectors, vectors, [labels[row] for row in bank])
        return [*lessons, *(PASSES - 1) * new, *2 * self.marked()], quiz

    def _with_gold(self, lessons: list[Lesson]) -> list[Lesson]:
        gold = {text_key(sentence.text): sentence for sentence in read_gold(self.data) if sentence.for_training}
        for lesson in lessons:
            if (known := gold.get(text_key(lesson.text))) and known.text == lesson.text:
                imitated = lesson.targets.polarity.copy()
                lesson.targets.label_aspects(lesson.offsets, known.aspects.values())
                lesson.targets.polarity = (lesson.targets.polarity + imitated) / 2
        return lessons

    def _examples(self) -> list[Lesson]:
        real = read_examples(self.data, self.tokenizer).real
        self.imitate([lesson for lesson, _ in real], ASIDE)
        for lesson, labels in real:
            set_labels(lesson, labels)
            _follow_kinds(lesson)
        return [lesson for lesson, _ in real]

    def _checked(self, sentences: Sequence[Checked]) -> list[Lesson]:
        lessons = [Lesson(self.tokenizer, sentence.text) for sentence in sentences]
        self.imitate(lessons, ASIDE)
        for lesson, sentence in zip(lessons, sentences, strict=True):
            set_checked(lesson, sentence)
        return lessons


def set_checked(lesson: Lesson, sentence: Checked) -> None:
    targets, marks = lesson.targets, sentence.marks
    set_kinds(lesson, np.array([one_hot(mark, KIND_MARKS) for mark in marks]), np.float32(sentence.specific), 1.0)
    _follow_kinds(lesson)
    tags = term_tags(lesson.offsets, [term.span for term in sentence.terms])
    targets.tags = NEW_TERMS * tags + (1 - NEW_TERMS) * targets.tags
    targets.label_aspects(lesson.offsets, sentence.terms)
    targets.label_sentence(VERDICTS["".join(sorted(set(marks.replace("?", "-")) - {"0"}))], "?" in marks)


def _follow_kinds(lesson: Lesson) -> None:
    """A clause keeps its meaning, but not a feeling that its label overturned."""
    set_meanings(lesson, np.pad(unit(lesson.clauses.meanings[:, :FEELING]), ((0, 0), (0, 1))))
    correct_former_self(lesson)
