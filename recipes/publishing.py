"""The trained student as a model folder, with its thresholds, scores and card."""

from dataclasses import replace
from pathlib import Path

from tokenizers import Tokenizer

import aspectra
from aspectra.labelled.evaluation import seen_file
from aspectra.runtime.folder import OUTPUTS, Manifest
from aspectra.training.export import JointParts, export_joint
from aspectra.training.network import JointNetwork
from recipes import scoring
from recipes.gold import read_gold
from recipes.plan import Plan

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
    "2010), Skytrax, app stores and the NHS Friends and Family Test, labelled by the teacher models: no licence stated",
    "Model-written: 100 request sentences, names and example words for 183 themes, and lists of products and emoji",
]


def sentence_model(network: JointNetwork, tokenizer: Tokenizer, plan: Plan) -> JointParts:
    outputs = [output for output in OUTPUTS if output != "clauses"]
    manifest = Manifest("reviews-en", "joint", outputs, {"origin": plan.student}, training_data=TRAINING_DATA)
    seen = seen_file([sentence.text for sentence in read_gold(plan.data) if sentence.for_training])
    return JointParts(network, tokenizer, manifest, seen)


def tuned(parts: JointParts, data: Path, work: Path) -> JointParts:
    """With thresholds chosen on development data. The model is left in the work folder, as `int8`."""
    parts.network.cpu()
    export_joint(parts, work / "int8")
    thresholds = scoring.tuned_thresholds(aspectra.load(work / "int8"), data)
    parts = replace(parts, manifest=replace(parts.manifest, thresholds=thresholds))
    export_joint(parts, work / "int8")
    return parts


def publish(parts: JointParts, data: Path, work: Path, output: Path, notes: str = "") -> None:
    parts = tuned(parts, data, work)
    scores = scoring.scores(aspectra.load(work / "int8"), data, test=True)
    for measure, score in scores.items():
        print(f"{measure}: {score}")
    export_joint(replace(parts, manifest=replace(parts.manifest, scores=scores)), output, notes=notes)
