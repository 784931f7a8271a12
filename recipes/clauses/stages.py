"""The stages of the build. Each keeps its result in the work folder, and is skipped if that is there."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from random import Random

import torch
from safetensors.torch import load_file, save_file
from torch import nn

from aspectra.points.wording import wordings
from aspectra.scratch import replacing
from aspectra.training.export import JointParts, open_for_training
from recipes.clauses.corpora import build_pool
from recipes.clauses.curriculum import Curriculum
from recipes.clauses.distilling import MAIN, MENDING, PARTING, SETTLING, SHARPENING, Round, distil
from recipes.clauses.examples import Examples, clause_texts, read_examples
from recipes.clauses.mending import Mending
from recipes.clauses.queries import QueryQuiz
from recipes.clauses.questions import question_lessons, refit_stances
from recipes.clauses.refreshing import refresh
from recipes.clauses.sharpening import Sharpening
from recipes.clauses.student import FormerSelf, Lesson, new_student
from recipes.clauses.teacher import Teacher, context_of
from recipes.clauses.tuning import tune
from recipes.gold import read_gold
from recipes.stages import kept

SETTLING_POOL = 40_000


@dataclass(frozen=True)
class Plan:
    """The defaults made the shipped model."""

    data: Path
    start: Path
    work: Path
    teacher: str = "sentence-transformers/all-MiniLM-L6-v2"


def trained(network: nn.Module, weights: Path, train: Callable[[], None]) -> None:
    if not weights.exists():
        train()
        with replacing(weights) as scratch:
            save_file({key: value.contiguous() for key, value in network.state_dict().items()}, scratch)
    network.load_state_dict(load_file(weights))


def pool_of(plan: Plan) -> list[tuple[str, str]]:
    return kept(plan.work / "pool.json", lambda: build_pool(plan.data))


def refreshed_student(plan: Plan) -> JointParts:
    student, sentences = new_student(plan.start), [text for _, text in pool_of(plan)]
    trained(
        student.network,
        plan.work / "refreshed.safetensors",
        lambda: refresh(student, sentences, plan.start, plan.work / "refreshed.checkpoint"),
    )
    return student


def tuned_teacher(plan: Plan, student: JointParts, examples: Examples) -> Teacher:
    torch.manual_seed(0)
    teacher, lessons = Teacher(plan.teacher), examples.lessons
    checkpoint = plan.work / "teacher.checkpoint"
    deque(FormerSelf(plan.start, student.tokenizer).answer(lessons), maxlen=0)
    trained(
        teacher,
        plan.work / "teacher.safetensors",
        lambda: tune(teacher, clause_texts(lessons), examples.labels, context_of(lessons), checkpoint),
    )
    return teacher


def lessons_of(plan: Plan, student: JointParts, stage: Round) -> tuple[list[Lesson], QueryQuiz]:
    """One epoch. The main one repeats the smaller kinds of lesson; settling dwells on the sentences with topics."""
    examples, pool, gold = read_examples(plan.data, student.tokenizer), pool_of(plan), read_gold(plan.data)
    teacher = tuned_teacher(plan, student, examples)
    curriculum = Curriculum(student.tokenizer, FormerSelf(plan.start, student.tokenizer), teacher)
    if stage is SETTLING:
        themed = {sentence.text for sentence in gold if sentence.themes}
        pool = [*pool[:SETTLING_POOL], *dict.fromkeys((source, text) for source, text in pool if text in themed)]
    lessons = curriculum.pool(pool, plan.data, gold)
    quiz = QueryQuiz(examples, teacher, curriculum.labelled(examples), stage.margin, stage.opposite_weight)
    labelled, marked, questions = (2, 3, 5) if stage is MAIN else (1, 1, 2)
    lessons += labelled * examples.lessons + marked * curriculum.marked() + questions * [*curriculum.questions(pool)]
    lessons += [*curriculum.headlines(examples), *curriculum.bare_terms()]
    return lessons, quiz


def trained_student(plan: Plan) -> JointParts:
    student = refreshed_student(plan)

    def teach(stage: Round, checkpoint: Path) -> None:
        distil(student, *lessons_of(plan, student, stage), stage, checkpoint)

    for name, stage in (("student", MAIN), ("settled", SETTLING)):
        weights = plan.work / f"{name}.safetensors"
        trained(student.network, weights, partial(teach, stage, weights.with_suffix(".checkpoint")))
    return student


def sharpened_student(plan: Plan, settled: Path) -> JointParts:
    student = open_for_training(settled)
    sharpening = Sharpening(plan.data, settled, plan.start, student.tokenizer)
    prepared = cache(lambda: sharpening.lessons(pool_of(plan)))

    def teach(stage: Round, checkpoint: Path) -> None:
        lessons, quiz = prepared()
        lessons = sharpening.dwelling_on_opposites(lessons) if stage is PARTING else lessons
        distil(student, lessons, quiz, stage, checkpoint)

    for name, stage in (("sharpened", SHARPENING), ("parted", PARTING)):
        weights = plan.work / f"{name}.safetensors"
        trained(student.network, weights, partial(teach, stage, weights.with_suffix(".checkpoint")))
    refit_questions(plan, student, plan.work / "questioned.safetensors")
    return student


def mended_student(plan: Plan, sharpened: Path) -> JointParts:
    student, weights = open_for_training(sharpened), plan.work / "mended.safetensors"

    def teach() -> None:
        lessons, quiz = Mending(plan.data, sharpened, plan.start, student.tokenizer).lessons(pool_of(plan))
        distil(student, lessons, quiz, MENDING, weights.with_suffix(".checkpoint"))

    trained(student.network, weights, teach)
    refit_questions(plan, student, plan.work / "final.safetensors")
    return student


def refit_questions(plan: Plan, student: JointParts, weights: Path) -> None:
    random, subjects = Random(0), sorted({wording.subject for wording in wordings("problem")})
    sentences = [text for _, text in pool_of(plan)[:1000]]
    questions = list(question_lessons(student.tokenizer, sentences, random.sample(subjects, 400), random))
    trained(student.network, weights, lambda: refit_stances(student, questions))
