import hashlib
import http.server
import json
import math
import threading
from dataclasses import asdict, replace
from functools import partial
from itertools import pairwise, permutations
from pathlib import Path

import numpy as np
import pytest
import torch
from conftest import jargon_labels, json_lines, write_json_lines

import aspectra
from aspectra import AspectraError
from aspectra.papers.base import aspect_offsets
from aspectra.papers.cases import Case, read_dataset
from aspectra.papers.catalogue import ARCHITECTURES, default_settings, settled_epoch
from aspectra.papers.claims import verdicts
from aspectra.papers.download import download_sets
from aspectra.papers.experiments import Experiment
from aspectra.papers.learner import Learner
from aspectra.papers.sa_lstm import SelfAttention
from aspectra.papers.sources import Sources
from aspectra.papers.tables import claims_table, class_counts, results_tables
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


def random_vectors(words):
    table = np.vstack([np.zeros(8), np.random.default_rng(0).normal(size=(len(words), 8))]).astype(np.float16)
    return Vectors({word: index for index, word in enumerate(words, 1)}, table)


VECTORS = random_vectors(sorted({word for case in TOY for word in case.words} | {"unseen"}))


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


HALF, MORE, OWN = (math.exp(gate) for gate in (0.5, 0.75, 1 / (1 + math.exp(-1))))


@pytest.mark.parametrize(
    ("softmax", "gate_target", "added"),
    [
        ("features", False, math.log(3) * MORE / (HALF + MORE)),
        ("features", True, math.log(3) * MORE / (HALF + MORE) + 0.5),
        ("aspects", False, math.log(3) * MORE / (HALF + MORE)),
        ("aspects", True, (math.log(3) * MORE + OWN) / (HALF + MORE + OWN)),
        ("slots", False, math.log(3) * MORE / (HALF + MORE + 11 * HALF)),
        ("slots", True, (math.log(3) * MORE + OWN) / (HALF + MORE + OWN + 10 * HALF)),
        ("none", False, math.log(3) * 0.75),
    ],
)
def test_miads_gates_by_hand(softmax, gate_target, added):
    learner = learner_of("miad", size=1, gate_softmax=softmax, gate_target=gate_target)
    network = learner.network
    network.gate_by_aspect.weight.data.zero_()
    network.gate_by_sentence.weight.data = torch.eye(2)
    # The neighbours' gates are sigmoid(0) = 0.5 and sigmoid(log 3) = 0.75, the other way round in each dimension.
    sentences = torch.tensor([[1.0, 1.0], [0.0, math.log(3)], [math.log(3), 0.0]])
    fused = network.with_neighbours(sentences, learner.inputs([THREE])[0])
    assert fused[0].tolist() == pytest.approx([1 + added] * 2)


@pytest.mark.parametrize("name", ["miad", "sa-lstm"])
def test_opposite_aspects_are_told_apart_in_unseen_sentences(name):
    dishes = ["soup", "wine", "rice", "fish", "cake", "beer"]

    def both_ways(pairs):
        return [
            Case.of(f"{first} is {one} but {second} is {other}", [((0, 4), labels[0]), ((17, 21), labels[1])])
            for first, second in pairs
            for one, other, *labels in (
                ("good", "poor", "positive", "negative"),
                ("poor", "good", "negative", "positive"),
            )
        ]

    held = list(pairwise(dishes))
    seen = both_ways(pair for pair in permutations(dishes, 2) if pair not in held)
    vectors = random_vectors([*dishes, "is", "but", "good", "poor"])
    learner = Learner(
        name, replace(default_settings(name), size=32, dropout=0.0, rate=0.01, epochs=30), vectors, seen, 0
    )
    learner.learn(seen, [])
    assert learner.accuracy(both_ways(held)) >= 90


@pytest.mark.parametrize("gate_target", [True, False])
def test_miads_neighbour_loss_is_over_the_gated_aspects(gate_target):
    learner = learner_of("miad", neighbour_weight=0.4, gate_target=gate_target)
    batch, labels = learner.inputs([THREE])
    alone = focal_loss(learner.network.output(learner.network.sentence_vectors(batch)), labels, 2)
    neighbours = alone.mean() if gate_target else (alone.sum() - alone) / 2
    torch.testing.assert_close(
        learner.network.loss(batch, labels), (focal_loss(learner.network(batch), labels, 2) + 0.4 * neighbours).mean()
    )


@pytest.mark.parametrize("softmax", ["features", "aspects", "slots", "none"])
def test_a_lone_aspect_has_no_neighbour_term(softmax):
    learner = learner_of("miad", gate_softmax=softmax, gate_target=False)
    batch, labels = learner.inputs([TOY[0]])
    sentences = learner.network.sentence_vectors(batch)
    torch.testing.assert_close(learner.network.with_neighbours(sentences, batch), sentences)
    torch.testing.assert_close(learner.network.loss(batch, labels), focal_loss(learner.network(batch), labels, 2)[0])


def test_the_full_average_is_of_trained_weights_and_vectors_alone():
    def trained(epochs):  # of one step each
        learner = learner_of("miad", tune_vectors=True, averaging=100.0, epochs=epochs)
        learner.learn(TOY, [])
        return learner

    one, two = trained(1), trained(2)
    torch.testing.assert_close(two.averaged.output.weight, (one.network.output.weight + two.network.output.weight) / 2)
    torch.testing.assert_close(two.averaged_embedding.weight, (one.embedding.weight + two.embedding.weight) / 2)


def test_watching_every_epoch_changes_no_weight():
    watched, plain = (learner_of("miad", epochs=8, patience=1, dropout=0.5) for _ in range(2))
    answers = watched.answers_by_epoch(TOY, [THREE])
    plain.learn(TOY, [])
    assert len(answers) == 8 and answers[-1] == plain.predict([THREE])
    assert torch.equal(logits(watched, THREE), logits(plain, THREE))


@pytest.mark.parametrize(("name", "blind"), [("sa-lstm-no-position", True), ("sa-lstm", False)])
def test_only_the_position_embedding_tells_sa_lstm_where_the_aspect_is(name, blind):
    first, second, _ = logits(learner_of(name), THREE)
    assert torch.allclose(first, second, atol=1e-6) == blind


@pytest.mark.parametrize("name", ["miad", "sa-lstm"])
def test_a_folder_from_the_first_release_answers_as_it_did(name):
    released = Path(__file__).with_name("released")
    analysis = aspectra.load(released / name).analyze(THREE.text, aspects=["wine", "soup", "list"])
    expected = json.loads((released / "paper-answers.json").read_text())[name]
    np.testing.assert_allclose([list(aspect.scores.values()) for aspect in analysis.aspects], expected, atol=1e-3)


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


@pytest.fixture
def own_runs(own_files, tmp_path):
    train, test, vectors = (tmp_path / name for name in ("train.jsonl", "test.jsonl", "vectors.txt"))
    sources = Sources(train=train, test=test, vectors=vectors, domain_vectors=vectors)

    def runs(paper, *models, say=print, seeds=1):
        overrides = ["size=16", "epochs=4"]
        return list(Experiment(paper, tmp_path / "work", sources, say, models, seeds=seeds, overrides=overrides).runs())

    return runs


def test_the_test_set_chooses_nothing(own_runs, tmp_path):
    (honest,) = own_runs("miad", "miad")
    test = tmp_path / "test.jsonl"
    test.write_text(test.read_text().replace("positive", "neutral").replace("negative", "positive"))
    (misled,) = own_runs("miad", "miad")
    answers = [[a["predicted"] for a in json_lines(path.read_text())] for path in tmp_path.glob("work/predictions/*")]
    assert answers[0] == answers[1] and honest["epoch"] == misled["epoch"]
    assert honest["test_chosen_accuracy"] >= honest["test_accuracy"] > misled["test_accuracy"]
    assert "if the test set chose the epoch" in results_tables("miad", [honest])


def test_the_sweep_takes_its_16_heads_from_the_table(own_runs):
    said = []
    table, sweep = own_runs("sa-lstm", "sa-lstm", "sa-lstm-h16", say=said.append)
    assert sweep == table | {"model": "sa-lstm-h16"} and not any("h16" in line for line in said)


def test_more_seeds_need_only_the_results_file(own_runs, tmp_path):
    (first,) = own_runs("miad", "gru")
    (tmp_path / "work/development.jsonl").unlink()
    said = []
    assert [run["epoch"] for run in own_runs("miad", "gru", say=said.append, seeds=2)] == [first["epoch"]] * 2
    assert len(said) == 1 and said[0].startswith("gru on own, seed 1")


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
        (run,) = Experiment("sa-lstm", tmp_path / "work", Sources(tmp_path), said.append, ["svm"], ["rest14"], 1).runs()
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


def test_a_committed_run_has_the_settings_that_its_name_has_today():
    runs = paper_tables.runs_in("papers")
    assert len({(run["model"], run["dataset"], run["seed"]) for run in runs}) == len(runs)
    for run in runs:
        if run["model"] != "svm":
            assert run["settings"] == asdict(default_settings(run["model"], run["dataset"]))


@pytest.mark.parametrize("dataset", ["rest14", "lap14"])
def test_miads_epoch_is_the_best_over_the_two_folds_that_chose_it(dataset):
    settings = asdict(default_settings("miad", dataset))
    runs = paper_tables.runs_in("miad_readings")
    curves = [run["accuracies"] for run in runs if run["settings"] == settings and run["fold"] < 2]
    assert len(curves) > 1 and np.mean(curves, 0).argmax() + 1 == settled_epoch("gru-tm", dataset)


def test_the_docs_hold_the_committed_runs(tmp_path):
    page = paper_tables.PAGE.read_text(encoding="utf-8")
    assert all(part in page for section in paper_tables.results(tmp_path).values() for part in section)
    assert {path.name for path in tmp_path.iterdir()} == {
        path.name for path in paper_tables.PAGE.parent.glob("sa-*.png")
    }
    assert (tmp_path / "sa-lstm-heads.png").read_bytes()[1:4] == b"PNG"


def test_a_table_with_gaps_has_no_mean_over_them_and_judges_the_sets_that_it_has():
    scores = {("sa-lstm", "rest14"): [80, 82], ("sa-lstm", "lap14"): [70], ("sa-cnn", "rest14"): [77, 79]}
    runs = [
        {"model": model, "dataset": dataset, "test_accuracy": score}
        for (model, dataset), seeds in scores.items()
        for score in seeds
    ]
    assert results_tables("sa-lstm", runs).splitlines()[2:] == [
        "| sa-lstm | 81.0 ± 1.4 |  | 70.0 |  | 75.5 | 1 or 2 |",
        "| sa-cnn | 78.0 ± 1.4 |  |  |  |  | 2 |",
    ]
    assert "| +3.0 |  | +3.0 ± 6.1 | not beyond seed noise |" in claims_table("sa-lstm", runs)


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
