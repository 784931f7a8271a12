"""Everything that the student is taught in one epoch."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor

from aspectra.labelled.example import text_key
from aspectra.results import SENTIMENTS, Stance
from aspectra.runtime import channels
from aspectra.runtime.tokens import windows
from aspectra.text.words import whole_words
from aspectra.training.targets import Targets, one_hot
from recipes.clauses import written
from recipes.clauses.corpora import corpus_names, reviews, sentences
from recipes.clauses.examples import SIDES, Examples, clause_texts
from recipes.clauses.questions import question_lessons
from recipes.clauses.student import FormerSelf, Lesson
from recipes.clauses.targets import NEUTRAL, SURE, correct_former_self, set_kinds, set_labels, set_marked, set_meanings
from recipes.clauses.teacher import Teacher, context_of
from recipes.gold import SETS, Gold
from recipes.themes import CATEGORIES

# The starting model's topics are right only where it had labels.
KIND_OF_SOURCE = {name: kind for name, *_, kind in SETS if kind} | {"mams": "mams", "laptops14": "laptops"}
KIND_OF_SOURCE |= {"restaurants_yelp": "restaurants14", "mix_hotels": "hotels", "electronics_tablets": "laptops"}
UNDER_A_QUESTION = 0.1  # the share of clear sentences that are shown under a question, which must change nothing
TERMS = 4000
LONGEST_HEADLINE = 9  # words


class Curriculum:
    def __init__(self, tokenizer: Tokenizer, former: FormerSelf, teacher: Teacher) -> None:
        self.tokenizer, self.former, self.teacher = tokenizer, former, teacher
        self.random = Random(0)
        self.terms: Counter[str] = Counter()
        themes = sorted({theme for themes in CATEGORIES.values() for theme in themes})
        ids = [np.array([next(windows(tokenizer, theme)).ids]) for theme in themes]
        outputs = [former.session.run(None, {"ids": row})[0] for row in ids]
        self.theme_keys = {
            theme: channels.name_vectors(output, np.ones(output.shape[:2], np.float32))[0]
            for theme, output in zip(themes, outputs, strict=True)
        }

    def pool(self, pool: Sequence[tuple[str, str]], data: Path, gold: Sequence[Gold]) -> list[Lesson]:
        corpora = set(corpus_names(data))
        sided = (review for corpus in sorted(corpora) if "sided" in corpus for review in reviews(data, corpus))
        sides = {sentence: review.side for review in sided for sentence in sentences(review.text)}
        topics = {text_key(g.text): g.themes for g in gold if g.for_training} | dict(_service_topics(data))
        sources = {
            Lesson(self.tokenizer, text, SIDES[sides.get(text) if "sided" in source else None]): source
            for source, text in pool
        }
        for lesson, output in self.former.answer(list(sources)):
            self._count_terms(lesson)
            if kind := KIND_OF_SOURCE.get(sources[lesson]):
                self._recall_topics(lesson.targets, output.numpy()[None], list(CATEGORIES[kind]))
            for name, (present, sentiment) in topics.get(text_key(lesson.text), {}).items():
                lesson.targets.topics[name] = float(present), 2 * one_hot(sentiment, SENTIMENTS)
        self._ask_teacher(list(sources))
        for lesson, source in sources.items():
            if source in corpora:
                correct_former_self(lesson)
            self._maybe_under_a_question(lesson)
        return list(sources)

    def labelled(self, examples: Examples) -> Tensor:
        """Fills the examples' targets, and returns the teacher's vectors of their clauses."""
        vectors = self.teacher.read(clause_texts(examples.lessons))
        parts = iter(vectors.split([len(lesson.spans) for lesson in examples.lessons]))
        for lesson, labels in (example for part in examples for example in part):
            set_labels(lesson, labels)
            set_meanings(lesson, next(parts).numpy())
            correct_former_self(lesson)
        for lesson, _ in examples.statements:
            lesson.clauses.headline[:, 1] = 1
        return vectors

    def marked(self) -> list[Lesson]:
        marked = written.marked_sentences()
        lessons = [Lesson(self.tokenizer, sentence.text, sentence.stance) for sentence in marked]
        list(self.former.answer(lessons))
        vectors = self.teacher.read(clause_texts(lessons)).split([len(lesson.spans) for lesson in lessons])
        for lesson, sentence, part in zip(lessons, marked, vectors, strict=True):
            set_marked(lesson, sentence)
            set_meanings(lesson, part.numpy())
        return lessons

    def headlines(self, examples: Examples) -> Iterator[Lesson]:
        """Short clauses by themselves, as they are read when a point is named, and fragments of them."""
        for sentence, labels in examples.real:
            for text, label, meaning in zip(sentence.clause_texts, labels, sentence.clauses.meanings, strict=True):
                words = text.split()
                if label.statement and len(words) <= LONGEST_HEADLINE and sentence.stance is Stance.NONE:
                    lesson = Lesson(self.tokenizer, text, whole=True)
                    lesson.clauses.headline[0, int(label.headline)] = 1
                    lesson.clauses.meanings[0] = meaning / 2
                    yield lesson
                elif label.statement and len(words) > LONGEST_HEADLINE and self.random.random() < 0.3:
                    start = self.random.randrange(len(words) - 3)
                    lesson = Lesson(self.tokenizer, " ".join(words[start:][: self.random.randint(2, 7)]), whole=True)
                    lesson.clauses.headline[0] = 0.92, 0.08
                    yield lesson

    def questions(self, pool: Sequence[tuple[str, str]]) -> Iterator[Lesson]:
        return question_lessons(self.tokenizer, [text for _, text in pool[:500]], list(self.terms)[:200], self.random)

    def bare_terms(self) -> list[Lesson]:
        """Terms are grouped into themes by their meaning, and are whole answers to questions."""
        terms = [term for term, _ in self.terms.most_common(TERMS)]
        lessons = [Lesson(self.tokenizer, term, whole=True) for term in terms]
        for lesson, vector in zip(lessons, self.teacher.read(terms).numpy(), strict=True):
            set_meanings(lesson, vector[None])
        return lessons

    @torch.no_grad()
    def _ask_teacher(self, lessons: Sequence[Lesson]) -> None:
        for start in range(0, len(lessons), 4096):
            batch = lessons[start : start + 4096]
            pooled, counts = self.teacher(clause_texts(batch)), [len(lesson.spans) for lesson in batch]
            judged = self.teacher.judgement(pooled, context_of(batch)).cpu()
            answers = self.teacher.meanings(pooled).cpu(), judged[:, :-1].softmax(1), judged[:, -1].sigmoid()
            for lesson, vectors, kinds, specific in zip(batch, *(a.split(counts) for a in answers), strict=True):
                set_kinds(lesson, kinds.numpy(), specific.numpy(), 0.5)
                set_meanings(lesson, vectors.numpy())

    def _recall_topics(self, targets: Targets, output: np.ndarray, names: Sequence[str]) -> None:
        keys = np.array([self.theme_keys[name] for name in names])
        presence, polarity = map(torch.from_numpy, channels.topic_logits(output, np.ones(output.shape[:2], "f"), keys))
        chances = (presence[0] - self.former.topic_threshold).sigmoid()
        sentiments = (polarity[0].softmax(-1) * chances[:, None]).numpy()
        targets.topics = dict(zip(names, zip(chances.tolist(), sentiments, strict=True), strict=True))

    def _count_terms(self, lesson: Lesson) -> None:
        tags = "".join("obi"[tag] for tag in lesson.targets.tags[1:-1].argmax(1))
        for term in re.finditer("bi*", tags):
            start, end = whole_words(lesson.text, lesson.offsets[term.start() + 1][0], lesson.offsets[term.end()][1])
            self.terms[lesson.text[start:end].lower()] += 1

    def _maybe_under_a_question(self, lesson: Lesson) -> None:
        kinds = lesson.clauses.kinds / lesson.clauses.kinds.sum(1, keepdims=True)
        clear = len(lesson) > 7 and np.delete(kinds, NEUTRAL, 1).max() >= SURE
        if clear and lesson.stance is Stance.NONE and self.random.random() < UNDER_A_QUESTION:
            marker = channels.MARKERS[self.random.choice(list(Stance)[1:])]
            lesson.targets.ids = [self.tokenizer.token_to_id(marker), *lesson.targets.ids[1:]]


def _service_topics(data: Path) -> Iterator[tuple[str, dict[str, tuple[bool, str | None]]]]:
    """FABSA's labels are for whole reviews, so only those of one sentence are of use."""
    names = {
        "account-access": "account access",
        "attitude-of-staff": "staff attitude",
        "price-value-for-money": "price",
        "discounts-promotions": "discounts",
        "ease-of-use": "ease of use",
        "competitor": "competitors",
    }
    with (data / "fabsa/fabsa.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            found = {
                topic: SENTIMENTS[int(sign) + 1] for topic, sign in re.findall(r"\.([\w-]+)\.(-?\d)", row["labels"])
            }
            yield text_key(row["text"]), {name: (topic in found, found.get(topic)) for topic, name in names.items()}
