"""The stages of the build. Each keeps its result in the work folder, and is skipped if that is there."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import torch
from safetensors.torch import load_file

from aspectra.runtime import channels
from aspectra.runtime.folder import OUTPUTS, SHIPPED, Manifest
from aspectra.training.export import JointParts
from aspectra.training.network import JointNetwork
from aspectra.training.pretrained import load_pretrained
from recipes.clauses.corpora import build_pool
from recipes.clauses.stages import trained
from recipes.multilingual.curriculum import Curriculum, Round
from recipes.multilingual.distilling import distil
from recipes.multilingual.lessons import EnglishTeacher
from recipes.multilingual.sentences import LANGUAGES
from recipes.multilingual.vocabulary import chosen_pieces, trimmed
from recipes.stages import kept

ROUNDS = (
    Round("public", 2.5e-4, slice(0, 75_000), 2500, 9000, m_absa=0.7, rated=0.6, labelled_sets=1, model_labelled=1),
    Round("written", 2.2e-4, slice(75_000, 165_000), 1500, 5000, 0.7, 0.7, 3.5, model_labelled=4, model_written=3.5),
)
BLEND = 0.25  # of the first round's weights: the blend finds more terms in new fields than either


@dataclass(frozen=True)
class Plan:
    """The defaults made the shipped model."""

    data: Path
    work: Path
    teacher: Path = SHIPPED
    encoder: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def pool_of(plan: Plan) -> list[str]:
    return [text for _, text in kept(plan.work / "pool.json", lambda: build_pool(plan.data))]


def new_student(plan: Plan) -> JointParts:
    encoder, tokenizer = load_pretrained(plan.encoder)
    pieces = kept(plan.work / "pieces.json", lambda: chosen_pieces(tokenizer, plan.data, pool_of(plan)[:30_000]))
    torch.manual_seed(0)
    encoder, tokenizer = trimmed(encoder, tokenizer, pieces)
    manifest = Manifest("reviews-multi", "joint", list(OUTPUTS), {"origin": plan.encoder}, ["en", *LANGUAGES])
    return JointParts(JointNetwork(encoder, channels.CLAUSE_WIDTH), tokenizer, manifest)


def trained_student(plan: Plan) -> JointParts:
    student = new_student(plan)
    teacher = EnglishTeacher(plan.teacher, student.tokenizer)

    def teach(stage: Round, checkpoint: Path) -> None:
        curriculum = Curriculum(plan.data, pool_of(plan), teacher, stage)
        distil(student, curriculum, curriculum.lessons(), checkpoint)

    for stage in ROUNDS:
        weights = plan.work / f"{stage.name}.safetensors"
        trained(student.network, weights, partial(teach, stage, weights.with_suffix(".checkpoint")))
    first, last = (load_file(plan.work / f"{stage.name}.safetensors") for stage in ROUNDS)
    student.network.load_state_dict({name: last[name].lerp(first[name], BLEND) for name in last})
    return student
