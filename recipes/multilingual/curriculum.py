"""What the student is taught in each round."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from random import Random
from typing import TypeVar

from aspectra.labelled.example import is_held_out, text_key
from aspectra.results import Stance
from recipes.clauses import written as in_english
from recipes.clauses.corpora import held_back
from recipes.clauses.opposites import written_opposites
from recipes.clauses.questions import question
from recipes.clauses.student import Lesson
from recipes.gold import DEVELOPMENT_SHARE, leaks, sentence_keys
from recipes.multilingual import modelled, public
from recipes.multilingual.lessons import EnglishTeacher, joined, rating_weight
from recipes.multilingual.sentences import LANGUAGES, Sentence, whole

Item = TypeVar("Item")
LONGEST = 72  # tokens
UNDER_A_QUESTION = 0.06
MODELLED_DEVELOPMENT_SHARE = 0.05
# The three restaurant sets with a public test are small, and the Arabic one is large.
SET_WEIGHTS = {"ar": 0.4, "ru": 0.7, "id": 0.6, "pt": 0.6, "es": 1.5, "fr": 2.0, "nl": 2.0}


@dataclass(frozen=True)
class Round:
    """Sentences, or passes over each kind of data."""

    name: str
    rate: float
    english: slice  # of the pool
    everyday: int  # Tatoeba sentences in each language
    insurance: int
    m_absa: float
    rated: float
    labelled_sets: float
    model_labelled: float = 0.0
    model_written: float = 0.0


def passes(items: Sequence[Item], count: float, random: Random) -> list[Item]:
    return [*items] * int(count) + random.sample(items, round(count % 1 * len(items)))


def labelled_texts(data: Path) -> list[str]:
    """Those of the public sets that are trained on."""
    texts = (sentence.text for name in public.SETS for sentence in public.labelled_set(data, name, test=False))
    return [text for text in texts if not is_held_out(text, DEVELOPMENT_SHARE)]


class Curriculum:
    def __init__(self, data: Path, pool: Sequence[str], teacher: EnglishTeacher, stage: Round) -> None:
        self.data, self.pool, self.teacher, self.stage = data, pool, teacher, stage
        self.random = Random(stage.name)

    @cached_property
    def reserved(self) -> set[str]:
        tests = [s.text for name in public.SETS for s in public.labelled_set(self.data, name, test=True)]
        for sentence in public.m_absa(self.data.glob("multilingual/m-absa/phone_[td]e*")):
            tests += [sentence.text, sentence.parts[0].english]
        tests += [s.text for language in LANGUAGES for s in modelled.labelled(self.data, language, test=True)]
        keys = {key for text in set(tests) for key in sentence_keys(text)}
        return held_back(self.data) | keys

    def clean(self, sentences: Iterable[Sentence]) -> list[Sentence]:
        return [s for s in sentences if text_key(s.text) and not leaks(s.text, self.reserved)]

    def lessons(self) -> list[Lesson]:
        lessons = [*self._english(), *self._public()]
        for language in LANGUAGES:
            if self.stage.model_labelled:
                lessons += self._modelled(modelled.labelled(self.data, language), self.stage.model_labelled)
            if self.stage.model_written:
                lessons += self._modelled(modelled.written(language), self.stage.model_written)
                lessons += self._phrases(language)
        return [lesson for lesson in lessons if 2 < len(lesson) <= LONGEST]

    def topics(self) -> list[tuple[str, str]]:
        """(what is typed, its English)"""
        typed = sorted({query for queries in in_english.typed_queries().values() for query in queries})
        subjects = sorted({label.subject for *_, label in in_english.paraphrases(self.data) if label.subject})
        found = [
            (text, text) for text in (*self.random.sample(typed, 6000), *subjects, *subjects, *written_opposites())
        ]
        if self.stage.model_written:
            found += 2 * [(x.text, x.english) for code in LANGUAGES for x in modelled.phrases(code, "topic")]
        return found

    def _asked(self) -> Stance:
        return self.random.choice(list(Stance)[1:]) if self.random.random() < UNDER_A_QUESTION else Stance.NONE

    def _english(self) -> list[Lesson]:
        texts = [*self.pool[self.stage.english], *(text for _, text, _ in in_english.paraphrases(self.data))]
        texts += 3 * [*written_opposites()]
        asked = [(text, self._asked()) for text in texts if text_key(text)]
        asked += [(sentence.text, sentence.stance) for sentence in in_english.marked_sentences()]
        student = self.teacher.student
        questions = [question(Lesson(student, text, whole=True), stance) for text, stance in in_english.questions()]
        return self.teacher.english(asked) + 2 * questions

    def _public(self) -> list[Lesson]:
        stage, random, data = self.stage, self.random, self.data
        paths = [
            p for p in sorted(data.glob("multilingual/m-absa/*")) if not p.name.startswith(("phone_de", "phone_te"))
        ]
        sentences = passes(list(public.m_absa(paths)), stage.m_absa, random)
        for path in sorted(data.glob("multilingual/parallel/*")):
            if wanted := stage.insurance if "reviews" in path.name else stage.everyday:
                pairs = list(public.translations(path))
                sentences += random.sample(pairs, min(wanted, len(pairs)))
        sentences = [s for s in sentences if not leaks(s.parts[0].english, self.reserved)]  # a test, translated
        for name, (language, *_) in public.SETS.items():
            training = [s for s in public.labelled_set(data, name, False) if not is_held_out(s.text, DEVELOPMENT_SHARE)]
            sentences += passes(training, stage.labelled_sets * SET_WEIGHTS.get(language, 1), random)
        rated = self.teacher.lessons(self.clean(passes(list(public.rated(data)), stage.rated, random)))
        return [*self.teacher.lessons(self.clean(sentences)), *map(rating_weight, rated)]

    def _modelled(self, sentences: Iterable[Sentence], count: float) -> list[Lesson]:
        """Those of one language, by themselves and joined in pairs."""
        own = [s for s in self.clean(sentences) if not is_held_out(s.text, MODELLED_DEVELOPMENT_SHARE)]
        plain = [s for s in own if len(s.parts) == 1 and s.parts[0].mark and s.stance is Stance.NONE]
        pairs = [joined(*self.random.sample(plain, 2), self.random) for _ in range(round(count * len(plain) / 4))]
        return self.teacher.lessons([*map(self._varied, passes(own, count, self.random)), *pairs])

    def _phrases(self, language: str) -> Iterator[Lesson]:
        """The names of points, and questions. A name or a topic as a heading asks for nothing."""
        random, count, names = self.random, self.stage.model_written, modelled.names(language)
        named = [Sentence(language, name.text, whole(name.text, name.label, name.english, False)) for name in names]
        for lesson in self.teacher.lessons(passes(named, count / 2, random)):
            lesson.clauses.headline[0] = 0, 0.5
            yield lesson
        others = [*random.sample(names, 15), *random.sample(modelled.phrases(language, "topic"), 25)]
        asked = [(phrase.text, phrase.label) for phrase in modelled.phrases(language, "question")]
        for text, stance in passes([*asked, *((phrase.text, Stance.NONE) for phrase in others)], count, random):
            yield question(Lesson(self.teacher.student, text, whole=True), stance)

    def _varied(self, sentence: Sentence) -> Sentence:
        """Written lines seldom end in a full stop, and a clear statement stays clear under any question."""
        if sentence.text[-1].isalnum() and self.random.random() < 0.4:
            stops = "。。！" if sentence.language in ("zh", "ja") else "..!"
            sentence = sentence._replace(text=sentence.text + self.random.choice(stops))
        clear = sentence.sentiment != "neutral" and len(sentence.text.encode()) > 30 and sentence.stance is Stance.NONE
        return sentence._replace(stance=self._asked()) if clear else sentence
