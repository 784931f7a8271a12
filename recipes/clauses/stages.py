"""The stages of the build. Each keeps its result in the work folder, and is skipped if that is there."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import nn

from aspectra.scratch import replacing
from aspectra.training.export import JointParts
from recipes.clauses.corpora import build_pool
from recipes.clauses.curriculum import Curriculum
from recipes.clauses.distilling import distil
from recipes.clauses.examples import Examples, clause_texts, read_examples
from recipes.clauses.queries import QueryQuiz
from recipes.clauses.refreshing import refresh
from recipes.clauses.student import FormerSelf, Lesson, new_student
from recipes.clauses.teacher import Teacher, context_of
from recipes.clauses.tuning import tune
from recipes.gold import read_gold
from recipes.stages import kept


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


def lessons_of(plan: Plan, student: JointParts) -> tuple[list[Lesson], QueryQuiz]:
    """One epoch, in which the smaller kinds of lesson are repeated."""
    examples, pool = read_examples(plan.data, student.tokenizer), pool_of(plan)
    teacher = tuned_teacher(plan, student, examples)
    curriculum = Curriculum(student.tokenizer, FormerSelf(plan.start, student.tokenizer), teacher)
    lessons = curriculum.pool(pool, plan.data, read_gold(plan.data))
    quiz = QueryQuiz(examples, teacher, curriculum.labelled(examples))
    lessons += 2 * examples.lessons + 3 * curriculum.marked() + 5 * list(curriculum.questions(pool))
    lessons += [*curriculum.headlines(examples), *curriculum.bare_terms()]
    return lessons, quiz


def trained_student(plan: Plan) -> JointParts:
    student = refreshed_student(plan)
    trained(
        student.network,
        plan.work / "student.safetensors",
        lambda: distil(student, *lessons_of(plan, student), plan.work / "student.checkpoint"),
    )
    return student
