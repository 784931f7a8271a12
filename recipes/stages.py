"""The stages of a build. Each keeps its result in the work folder, and is skipped if that is there."""

import json
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer

from aspectra.scratch import replacing
from aspectra.training.loop import choose_device
from aspectra.training.network import JointNetwork
from recipes.development import polarity_accuracy
from recipes.gold import Gold, read_gold
from recipes.labelling import Labeller, read_lessons, shards
from recipes.lessons import likeliest_polarity
from recipes.plan import Plan
from recipes.pool import Pool, build_pool
from recipes.similarity import SentenceEncoder, ThemeSimilarity, common_words
from recipes.student import TopicQuiz, new_student, train_student
from recipes.teacher import trained_teacher
from recipes.topic_layer import refit_topics


def kept(path: Path, make: Callable[[], Any]) -> Any:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as scratch:
            scratch.write_text(json.dumps(make()))
    return json.loads(path.read_bytes())


def pool_of(plan: Plan) -> Pool:
    sentences, rated = kept(plan.work / "pool.json", lambda: build_pool(plan.data, read_gold(plan.data)))
    return Pool(sentences[: plan.sentences], rated)


def vocabulary_of(plan: Plan, pool: Pool) -> dict[str, int]:
    """The lessons number their words by it, so the teachers and the student must have the same one."""
    return kept(
        plan.work / "vocabulary.json", lambda: common_words([text for _, text in pool.sentences], read_gold(plan.data))
    )


def teach(plan: Plan, seed: int) -> None:
    """Train one teacher, and have it label its share of the pool."""
    pool, gold = pool_of(plan), read_gold(plan.data)
    share = list(shards(plan, pool.sentences).items())[seed :: plan.teachers]
    if not (missing := {path: sentences for path, sentences in share if not path.exists()}):
        return
    stars = {"negative": "one star", "positive": "five stars"}
    rated = [Gold(text, stars[verdict], sentiment=verdict) for verdict, text in pool.rated]
    teacher, tokenizer = trained_teacher(plan, gold + rated, seed)
    accuracy = polarity_accuracy(lambda ids, real: likeliest_polarity(teacher(ids, real), real), tokenizer, gold)
    print(f"Teacher {seed}, polarity accuracy on development data: {accuracy}", flush=True)
    vocabulary = vocabulary_of(plan, pool)
    similarity = ThemeSimilarity(SentenceEncoder(plan.similarity), vocabulary, gold)
    Labeller(plan, (teacher, tokenizer), new_student(plan.student)[1], similarity, vocabulary).write(missing)


def trained_student(plan: Plan) -> tuple[JointNetwork, Tokenizer]:
    network, tokenizer = new_student(plan.student)
    for name, stage in (("student", _teach_student), ("topics", _refit_topics)):
        if not (weights := plan.work / f"{name}.safetensors").exists():
            stage(plan, network, tokenizer)
            with replacing(weights) as scratch:
                save_file({key: value.half() for key, value in network.state_dict().items()}, scratch)
        network.load_state_dict(load_file(weights))
    return network, tokenizer


def _refit_topics(plan: Plan, network: JointNetwork, tokenizer: Tokenizer) -> None:
    refit_topics(network, tokenizer, pool_of(plan).sentences, read_gold(plan.data), plan)


def _teach_student(plan: Plan, network: JointNetwork, tokenizer: Tokenizer) -> None:
    pool, device = pool_of(plan), choose_device()
    vocabulary = list(vocabulary_of(plan, pool))
    # One teacher's small batches leave most of a GPU idle.
    with ProcessPoolExecutor(plan.teachers if device.type == "cuda" else 1, get_context("spawn")) as processes:
        taught = processes.map(partial(teach, plan), range(plan.teachers))
        word_vectors = SentenceEncoder(plan.similarity).words(vocabulary)
        list(taught)
    lessons = [lesson for path in shards(plan, pool.sentences) for lesson in read_lessons(path, device)]
    train_student(network, lessons, TopicQuiz(tokenizer, vocabulary, word_vectors, lessons), plan)
