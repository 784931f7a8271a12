"""Every clause that has a label, as lessons."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tokenizers import Tokenizer

from aspectra.results import Stance
from recipes.clauses.corpora import held_back
from recipes.clauses.labels import Label, read_labelled
from recipes.clauses.student import Lesson
from recipes.clauses.written import paraphrases
from recipes.gold import leaks

SIDES = {None: Stance.NONE, "liked": Stance.LIKES, "disliked": Stance.DISLIKES}


class Examples(NamedTuple):
    real: list[tuple[Lesson, list[Label]]]
    written: list[tuple[Lesson, list[Label]]]
    statements: list[tuple[Lesson, list[Label]]]

    @property
    def lessons(self) -> list[Lesson]:
        return [lesson for part in self for lesson, _ in part]

    @property
    def labels(self) -> list[Label]:
        return [label for part in self for _, labels in part for label in labels]


def read_examples(data: Path, tokenizer: Tokenizer) -> Examples:
    reserved = held_back(data)
    real = []
    for sentence in read_labelled(data):
        if not leaks(sentence.text, reserved):
            lesson = Lesson(tokenizer, sentence.text, SIDES[sentence.side])
            real.append((lesson, [label for _, label in sentence.clauses[: len(lesson.spans)]]))
    written = [(Lesson(tokenizer, text, whole=True), [label]) for _, text, label in paraphrases(data)]
    stated = {label.statement: label for _, labels in written + real for label in labels if label.statement}
    statements = [(Lesson(tokenizer, text, whole=True), [label]) for text, label in sorted(stated.items())]
    return Examples(real, written, statements)


def clause_texts(lessons: Sequence[Lesson]) -> list[str]:
    return [text for lesson in lessons for text in lesson.clause_texts]
