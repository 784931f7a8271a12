"""Builds the shipped model. Each stage keeps its result in the work folder, so the same command resumes."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer
from tokenizers import Tokenizer

import aspectra
from aspectra.files.safe_output import replacing
from aspectra.labelled.evaluation import seen_file
from aspectra.runtime.folder import OUTPUTS, SHIPPED, Manifest
from aspectra.training.export import JointParts, export_joint
from aspectra.training.graph import joint_graph
from aspectra.training.network import JointNetwork
from aspectra.training.pretrained import load_pretrained
from recipes import scoring, student
from recipes.gold import Gold, read_gold
from recipes.labelling import label_pool, read_labels
from recipes.lessons import Lesson, lesson
from recipes.pool import build_pool
from recipes.similarity import theme_similarity
from recipes.teacher import train_teacher

CORPUS_SENTENCES = 200_000
TRAINING_DATA = [
    "SemEval-2014 restaurants and laptops (Pontiki et al. 2014): no licence stated",
    "SemEval-2016 restaurants and laptops (Pontiki et al. 2016): no licence stated",
    "MAMS (Jiang et al. 2019): Apache-2.0",
    "ASTE (Peng et al. 2020, Xu et al. 2020): no licence stated",
    "ACOS laptops (Cai, Xia and Yu 2021): no licence stated",
    "MEMD restaurants, clothing and holiday lets (Cai et al. 2023): no licence stated",
    "OATS hotels and groceries (Chebolu et al. 2024): no licence stated",
    "DMASTE beauty, electronics, fashion and home (Xu et al. 2023): MIT",
    "Television reviews (Mukherjee et al. 2021): no licence stated",
    "SemEval-2019 Task 9A suggestions (Negi et al. 2019): no licence stated",
    "Sentences from Yelp, Amazon (Wang et al., Blitzer et al. 2007, McAuley et al.), TripAdvisor (Wang, Lu and Zhai "
    "2010), Skytrax, app stores and the NHS Friends and Family Test, labelled by the teacher model: no licence stated",
    "100 model-written request sentences, and model-written names and example words for 123 themes",
]


def main(
    data: Annotated[Path, typer.Option(help="The research data; docs/model.md gives the layout.")],
    work: Annotated[Path, typer.Option(help="For checkpoints and labels: about 8 GB.")] = Path("out/recipe"),
    output: Path = SHIPPED,
    teacher_passes: int = 1,
    sentences: Annotated[int, typer.Option(help="How many of the pool's sentences the teacher labels.")] = 160_000,
    epochs: int = 4,
) -> None:
    work.mkdir(parents=True, exist_ok=True)
    gold = read_gold(data)
    pool = _pool(data, gold, work)[:sentences]
    texts = [text for _, text in pool]
    label_pool(*_teacher(gold, work, teacher_passes), texts, work / "labels")

    torch.manual_seed(0)
    encoder, tokenizer = load_pretrained(student.ENCODER)
    network = JointNetwork(encoder)
    student.train_student(
        network, tokenizer, _lessons(pool, gold, work, tokenizer), work / "student.safetensors", epochs
    )

    manifest = Manifest("reviews-en", "joint", list(OUTPUTS), {"origin": student.ENCODER}, training_data=TRAINING_DATA)
    labelled = {sentence.text for sentence in gold}
    seen = seen_file([text for text in texts if text in labelled])
    _publish(JointParts(network.cpu(), tokenizer, manifest, seen), data, work, output)


def _pool(data: Path, gold: list[Gold], work: Path) -> list[tuple[str, str]]:
    if not (path := work / "pool.json").exists():
        with replacing(path) as scratch:
            scratch.write_text(json.dumps(build_pool(data, gold, CORPUS_SENTENCES)))
    return json.loads(path.read_text())


def _teacher(gold: list[Gold], work: Path, passes: int) -> tuple[Path, Tokenizer]:
    graph, tokenizer_file = work / "teacher.onnx", work / "teacher-tokenizer.json"
    if not graph.exists():
        network, tokenizer = train_teacher(gold, work / "teacher.safetensors", passes)
        tokenizer.save(str(tokenizer_file))
        with replacing(graph) as scratch:
            scratch.write_bytes(joint_graph(network.cpu()))
    return graph, Tokenizer.from_file(str(tokenizer_file))


def _lessons(pool: list[tuple[str, str]], gold: list[Gold], work: Path, tokenizer: Tokenizer) -> list[Lesson]:
    by_text = {sentence.text: sentence for sentence in gold}
    if not (path := work / f"similarity-{len(pool)}.npz").exists():
        with replacing(path) as scratch:
            np.savez(scratch, **theme_similarity([text for _, text in pool], by_text))
    with np.load(path) as stored:
        similar = zip(stored["logits"], stored["position"], strict=True)
    return [
        lesson(source, text, labelled, similarity, by_text.get(text), tokenizer)
        for (source, text), labelled, similarity in zip(
            pool, read_labels(work / "labels", len(pool)), similar, strict=False
        )
    ]


def _publish(parts: JointParts, data: Path, work: Path, output: Path) -> None:
    """Choose the thresholds on development data, and only then look at the test sets."""
    export_joint(parts, work / "int8")
    thresholds = scoring.tuned_thresholds(aspectra.load(work / "int8"), data)
    parts = replace(parts, manifest=replace(parts.manifest, thresholds=thresholds))
    scores = {}
    for precision in ("int8", "float32"):
        export_joint(parts, work / precision, int8=precision == "int8")
        scores[precision] = scoring.scores(aspectra.load(work / precision), data, test=True)
    for measure, score in scores["int8"].items():
        print(f"{measure}: {score} (float32: {scores['float32'][measure]})")
    notes = Path(__file__).with_name("card_notes.md").read_text(encoding="utf-8")
    export_joint(replace(parts, manifest=replace(parts.manifest, scores=scores["int8"])), output, notes=notes)


if __name__ == "__main__":
    typer.run(main)
