import hashlib
import http.server
import math
import threading
from dataclasses import asdict, replace
from functools import partial

import numpy as np
import pytest
import torch
from conftest import jargon_labels, json_lines, write_json_lines

import aspectra
from aspectra import AspectraError
from aspectra.papers.base import aspect_offsets
from aspectra.papers.cases import Case, read_dataset
from aspectra.papers.catalogue import ARCHITECTURES, default_settings
from aspectra.papers.claims import verdicts
from aspectra.papers.download import download_sets
from aspectra.papers.experiments import Experiment
from aspectra.papers.learner import Learner
from aspectra.papers.published import DATASETS, MODELS, SWEEP
from aspectra.papers.sa_lstm import SelfAttention
from aspectra.papers.tables import claims_table, class_counts, draw_figures, results_tables
from aspectra.papers.trainer import export_learner
from aspectra.papers.vectors import Vectors, read_vectors
from aspectra.runtime.folder import Manifest
from aspectra.runtime.word_vectors import split_words
from aspectra.training.losses import focal_loss
from benchmarks import paper_tables

TOY = [
    Case.of("good soup", [((5, 9), "positive")]),
    Case.of("bad soup", [((4, 8), "negative")]),
    Case.of("we had the wine list", [((11, 20), "neutral")]),
    Case.of("good wine and good soup", [((5, 9), "positive"), ((19, 23), "positive")]),
    Case.of("bad bad", [(None, "negative")]),
]
THREE = Case.of("good wine bad soup the list", [((5, 9), "positive"), ((14, 18), "negative"), ((23, 27), "neutral")])
WORDS = sorted({word for case in TOY for word in case.words} | {"unseen"})
TABLE = np.vstack([np.zeros(8), np.random.default_rng(0).normal(size=(len(WORDS), 8))]).astype(np.float16)
VECTORS = Vectors({word: index for index, word in enumerate(WORDS, 1)}, TABLE)


def learner_of(name, **changes):
    settings = replace(default_settings(name), **{"size": 16, "dropout": 0.0} | changes)
    return Learner(name, settings, VECTORS, TOY, seed=0).eval()


def logits(learner, *cases):
    with torch.no_grad():
        return learner.averaged(learner.inputs(cases)[0])


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_padding_changes_nothing(name):
    learner = learner_of(name)
    torch.testing.assert_close(
        logits(learner, *TOY, THREE), torch.cat([logits(learner, case) for case in [*TOY, THREE]])
    )


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_every_network_overfits_and_survives_save_and_load(name, tmp_path):
    learner = learner_of(name, epochs=40, patience=40, rate=0.01, document_epochs=1)
    learner.learn(TOY, [], TOY if name == "pret-mult" else [])
    assert learner.accuracy(TOY) == 100
    export_learner(learner, Manifest(name, "word-vector", ["polarity"], {}), tmp_path / "model")
    analyzer = aspectra.load(tmp_path / "model")
    for case, terms in ((THREE, ["wine", "soup", "list"]), (TOY[0], ["soup"]), (TOY[2], ["wine list"])):
        scores = [list(aspect.scores.values()) for aspect in analyzer.analyze(case.text, aspects=terms).aspects]
        np.testing.assert_allclose(scores, logits(learner, case).softmax(-1), atol=2e-3)


def test_focal_loss():
    scores, labels = torch.tensor([[0.0, math.log(3), 0.0], [2.0, -1.0, 0.5]]), torch.tensor([1, 2])
    torch.testing.assert_close(
        focal_loss(scores, labels, 0), torch.nn.functional.cross_entropy(scores, labels, reduction="none")
    )
    assert focal_loss(scores, labels, 2)[0].item() == pytest.approx(-(0.4**2) * math.log(0.6))


@pytest.mark.parametrize("gate_target", [True, False])
def test_miads_gates_by_hand(gate_target):
    learner = learner_of("miad", size=1, gate_target=gate_target)
    network = learner.network
    network.gate_by_aspect.weight.data.zero_()
    network.gate_by_sentence.weight.data = torch.eye(2)
    sentences = torch.tensor([[1.0, 1.0], [0.0, math.log(3)], [math.log(3), 0.0]])
    # The neighbours' gates are sigmoid(0) = 0.5 and sigmoid(log 3) = 0.75, the other way round in each dimension.
    own = math.exp(1 / (1 + math.exp(-1))) * gate_target
    total = own + math.exp(0.5) + math.exp(0.75)
    fused = network.with_neighbours(sentences, learner.inputs([THREE])[0])
    assert fused[0].tolist() == pytest.approx([1 + (own + math.exp(0.75) * math.log(3)) / total] * 2)


def test_miad_can_tell_a_pair_of_aspects_apart():
    pair = [Case.of("good wine and bad soup", [((5, 9), "positive"), ((18, 22), "negative")])]
    learner = learner_of("miad", epochs=40, patience=40)
    learner.learn(pair, [])
    assert learner.accuracy(pair) == 100


def test_miads_neighbour_loss_by_hand():
    learner = learner_of("miad", neighbour_weight=0.4)
    batch, labels = learner.inputs([THREE])
    alone = focal_loss(learner.network.output(learner.network.sentence_vectors(batch)), labels, 2)
    neighbours = (alone.sum() - alone) / 2
    torch.testing.assert_close(
        learner.network.loss(batch, labels), (focal_loss(learner.network(batch), labels, 2) + 0.4 * neighbours).mean()
    )


def test_a_lone_aspect_has_no_neighbour_term():
    learner = learner_of("miad")
    batch, labels = learner.inputs([TOY[0]])
    sentences = learner.network.sentence_vectors(batch)
    torch.testing.assert_close(learner.network.with_neighbours(sentences, batch), 2 * sentences)  # its own gate is 1
    torch.testing.assert_close(learner.network.loss(batch, labels), focal_loss(learner.network(batch), labels, 2)[0])


@pytest.mark.parametrize(("name", "same"), [("miad", True), ("gru-tm", False)])
def test_the_order_of_neighbours_matters_only_to_temporal_processing(name, same):
    learner = learner_of(name)
    swapped = replace(THREE, ranges=[THREE.ranges[index] for index in (1, 0, 2)])
    assert torch.allclose(logits(learner, THREE)[2], logits(learner, swapped)[2], atol=1e-6) == same


def test_the_papers_position_example():
    case = Case.of("I love the hot dog very much", [((7, 18), "positive")])
    assert aspect_offsets(learner_of("sa-lstm").inputs([case])[0]).abs().tolist() == [[2, 1, 0, 0, 0, 1, 2]]


def test_self_attention_by_hand():
    attention = SelfAttention(2, heads=1)
    for linear in (attention.query, attention.key, attention.value, attention.mix):
        linear.weight.data = torch.eye(2)
    own = math.exp(2**-0.5) / (math.exp(2**-0.5) + 1)
    assert attention(torch.eye(2)[None], torch.ones(1, 2))[0, 0].tolist() == pytest.approx([own, 1 - own])


def test_words_are_cut_as_glove_cuts_them():
    assert split_words("It's $4.50, I DIDN’T pay...")[0] == [
        "it",
        "'s",
        "$",
        "4.50",
        ",",
        "i",
        "did",
        "n't",
        "pay",
        "...",
    ]


def test_gloves_format(tmp_path):
    (tmp_path / "glove.txt").write_text("The 9 9\nthe 1 2\n. . . 3 4\nParis 5 6\n")
    vectors = read_vectors(tmp_path / "glove.txt")
    assert {word: vectors.table[row].tolist() for word, row in vectors.ids.items()} == {
        "the": [1, 2],
        ". . .": [3, 4],
        "paris": [5, 6],
    }


@pytest.fixture
def own_files(tmp_path):
    records = jargon_labels()
    words = sorted({word for record in records for word in split_words(record["text"])[0]})
    numbers = np.random.default_rng(0).normal(size=(len(words), 12)).round(3)
    lines = [f"{word} {' '.join(map(str, row))}\n" for word, row in zip(words, numbers, strict=True)]
    # "tacky" is never in the training text, but has the vector of "sticky".
    (tmp_path / "vectors.txt").write_text("".join(lines) + lines[words.index("sticky")].replace("sticky", "tacky"))
    write_json_lines(tmp_path / "train.jsonl", records)
    write_json_lines(tmp_path / "test.jsonl", records[::5])


@pytest.mark.usefixtures("own_files")
def test_a_papers_model_is_an_ordinary_folder(command, tmp_path):
    assert "--vectors" in command("train", "train.jsonl", "-o", "model", "--arch", "miad", fails=True).stderr
    command("vectors", "train.jsonl", "-o", "domain.txt")
    assert read_vectors(tmp_path / "domain.txt").table.shape[1] == 100
    command(
        "train",
        "train.jsonl",
        "-o",
        "model",
        "--arch",
        "sa-lstm",
        "--vectors",
        "vectors.txt",
        "--domain-vectors",
        "domain.txt",
    )
    aspectra.train(
        tmp_path / "train.jsonl", tmp_path / "model", arch="miad", vectors=tmp_path / "vectors.txt", quiet=True
    )
    analyzer = aspectra.load(tmp_path / "model")
    seen, unseen = (
        analyzer.analyze(f"The flange is {word}.", aspects=["flange"]).aspects for word in ("sticky", "tacky")
    )
    assert seen == unseen and seen[0].sentiment == "positive"
    assert [aspect.term for aspect in analyzer.analyze("Great pizza, slow service").aspects] == ["pizza", "service"]
    assert len(analyzer.analyze("the flange is sticky and " * 100, aspects=["flange", (3, 4)]).aspects) == 101
    assert aspectra.evaluate(tmp_path / "test.jsonl", tmp_path / "model")["polarity"]["accuracy"] == 100


@pytest.mark.usefixtures("own_files")
def test_reproduce_on_a_researchers_own_files_resumes(command, tmp_path):
    arguments = ["reproduce", "sa-lstm", "--train", "train.jsonl", "--test", "test.jsonl", "--vectors", "vectors.txt"]
    arguments += ["--model", "svm", "--model", "lstm", "--set", "size=8", "-o", "work"]
    command(*arguments, "--seeds", 1)
    done = command(*arguments, "--seeds", 2)
    assert "seed 0" not in done.stderr and "| svm | 100.0 ± 0.0 |" in done.stdout
    runs = json_lines((tmp_path / "work/papers.jsonl").read_text())
    assert [(run["model"], run["seed"]) for run in runs] == [("svm", 0), ("lstm", 0), ("svm", 1), ("lstm", 1)]
    answers = json_lines(next(tmp_path.glob("work/predictions/lstm-own-1-*")).read_text())
    assert 100 * np.mean([a["gold"] == a["predicted"] for a in answers]) == pytest.approx(runs[-1]["test_accuracy"])


def test_a_run_is_done_again_when_a_file_in_the_data_folder_changes(tmp_path):
    def write(split, **polarities):
        sentences = (
            f'<sentence><text>soup {word} {n}</text><aspectTerms><aspectTerm term="soup" polarity="{polarity}" '
            'from="0" to="4"/></aspectTerms></sentence>'
            for word, polarity in polarities.items()
            for n in range(20)
        )
        (folder / f"restaurants_{split}.xml").write_text(f"<sentences>{''.join(sentences)}</sentences>")

    def accuracy():
        (run,) = Experiment("sa-lstm", tmp_path / "work", tmp_path, ["svm"], ["rest14"], seeds=1).runs(said.append)
        return run["test_accuracy"]

    (folder := tmp_path / "semeval/2014").mkdir(parents=True)
    said = []
    for split in ("train", "test"):
        write(split, good="positive", bad="negative")
    assert accuracy() == accuracy() == 100 and len(said) == 1
    write("test", good="negative", bad="negative")
    assert accuracy() == 50


def test_a_claim_must_beat_seed_noise():
    def runs(model, scores):
        return [{"model": model, "dataset": "rest14", "test_accuracy": score} for score in scores]

    rivals = runs("sa-cnn", [76, 77, 78]) + runs("sa-fnn", [78, 79, 80]) + runs("pret-mult", [82, 83, 84])
    found = list(verdicts("sa-lstm", runs("sa-lstm", [79, 80, 81]) + rivals, ["rest14"]))
    assert [verdict.holds for verdict in found] == ["yes", "not beyond seed noise", "no: the reverse"]
    assert found[0].margin == pytest.approx(2.776 * math.sqrt(2 / 3), abs=1e-3)  # Student's t, four degrees of freedom


@pytest.mark.parametrize("paper", MODELS)
def test_the_docs_hold_the_whole_committed_table(paper, tmp_path):
    runs, page = paper_tables.runs_of(paper), paper_tables.PAGE.read_text(encoding="utf-8")
    seeds = {model: range(1 if model in SWEEP else 3) for model in MODELS[paper]}
    wanted = [(dataset, model, seed) for dataset in DATASETS[paper] for model in seeds for seed in seeds[model]]
    assert [(run["dataset"], run["model"], run["seed"]) for run in runs] == wanted
    assert all(r["settings"] == asdict(default_settings(r["model"], r["dataset"])) for r in runs if r["model"] != "svm")
    assert results_tables(paper, runs) in page and claims_table(paper, runs) in page
    assert [path.read_bytes()[1:4] for path in draw_figures(runs, tmp_path)] == [b"PNG"] * 2 * (paper == "sa-lstm")


def test_download_verifies_what_it_fetches(tmp_path):
    (tmp_path / "a b.xml").write_bytes(b"<sentences/>")
    server = http.server.HTTPServer(("127.0.0.1", 0), partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    address, checksum = f"http://127.0.0.1:{server.server_port}", hashlib.sha256(b"<sentences/>").hexdigest()
    try:
        (path,) = download_sets(tmp_path / "data", address, {"x/a.xml": ("a b.xml", checksum)})
        assert path.read_bytes() == b"<sentences/>"
        for remote, message in (("a b.xml", "not the file"), ("gone.xml", "Cannot download")):
            with pytest.raises(AspectraError, match=message):
                list(download_sets(tmp_path / "data", address, {"b.xml": (remote, "0" * 64)}))
        assert not (tmp_path / "data/b.xml").exists()
    finally:
        server.shutdown()


@pytest.mark.parametrize(
    ("dataset", "split", "counts"),
    [
        ("lap14", "train", [349, 638, 442, 424, 126, 334]),
        ("lap14", "test", [137, 204, 69, 59, 53, 116]),
        ("rest14", "train", [609, 1555, 226, 579, 173, 460]),
        ("rest14", "test", [182, 546, 62, 134, 41, 155]),
        ("rest15", "train", [1178, 382, 50]),
        ("rest15", "test", [439, 328, 35]),
        ("rest16", "train", [1620, 709, 88]),
        ("rest16", "test", [597, 190, 38]),
    ],
)
def test_the_published_counts(data, dataset, split, counts):
    assert class_counts(read_dataset(data, dataset, split), by_company=len(counts) == 6) == counts
