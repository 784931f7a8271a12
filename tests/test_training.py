import json
import re
import shlex
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import onnx
import pandas as pd
import pytest
import torch
import transformers
from conftest import ROOT, jargon_labels, write_json_lines
from tokenizers import Tokenizer

import aspectra
from aspectra import AspectraError
from aspectra.runtime.folder import SHIPPED
from aspectra.runtime.session import open_session
from aspectra.training import loop
from aspectra.training.batches import padded_ids
from aspectra.training.checkpoint import Checkpoint
from aspectra.training.distillation import aligned, soft_targets
from aspectra.training.export import calibrated, export_joint, open_for_training
from aspectra.training.graph import joint_graph, network_from_graph
from aspectra.training.pretrained import load_pretrained
from aspectra.training.quantisation import dither

SENTENCES = [[101, 2307, 10733, 1010, 4030, 2326, 102], [101, 2919, 2793, 102]]


@pytest.fixture(scope="module")
def shipped():
    return open_for_training(SHIPPED)


def test_folder_to_torch_to_folder_changes_nothing(shipped, tmp_path, analyzer):
    export_joint(shipped, tmp_path / "copy")
    assert (tmp_path / "copy/model.onnx").read_bytes() == (SHIPPED / "model.onnx").read_bytes()
    text = "The room wasn’t clean😡 but the view was superb."
    assert aspectra.load(tmp_path / "copy").analyze(text, topics=["rooms"]) == analyzer.analyze(text, topics=["rooms"])


def test_the_graph_computes_what_torch_does_and_padding_changes_nothing(shipped):
    with torch.no_grad():
        padded = shipped.network(*padded_ids(SENTENCES, torch.device("cpu"))).numpy()
    session = open_session(joint_graph(shipped.network, int8=False))
    for row, ids in zip(padded, SENTENCES, strict=True):
        np.testing.assert_allclose(session.run(None, {"ids": np.array([ids])})[0][0], row[: len(ids)], atol=2e-4)


def test_the_shipped_graph_is_fused_int8_and_safe_without_vnni(shipped):
    graph, layers = onnx.load(SHIPPED / "model.onnx").graph, shipped.network.encoder.shape.layers
    operators = Counter(node.op_type for node in graph.node)
    assert (operators["FusedMatMul"], operators["Gelu"]) == (2 * layers, layers + 1)
    assert operators["ReduceMax"] == layers + 2  # every other product has a fixed scale
    assert (operators["MatMulIntegerToFloat"], operators["MatMul"], operators["DynamicQuantizeLinear"]) == (
        6 * layers + 2,
        0,
        0,
    )
    matrices = [
        onnx.numpy_helper.to_array(tensor) for tensor in graph.initializer if tensor.name.endswith(".transposed")
    ]
    assert {(matrix.dtype.name, int(np.abs(matrix).max())) for matrix in matrices} == {("int8", 63)}


@pytest.mark.parametrize("fixed", [False, True])
def test_int8_is_close_to_float_and_the_same_in_any_batch(shipped, fixed):
    reviews = (ROOT / "examples/hotel_reviews.csv").read_text("utf-8").splitlines()
    ranges = calibrated(shipped, reviews[:30]).ranges if fixed else None
    session = open_session(joint_graph(shipped.network, ranges=ranges))
    ids = np.array([[101, *shipped.tokenizer.encode(review).ids[-8:]] for review in reviews[40:50]])
    (together,) = session.run(None, {"ids": ids})
    with torch.no_grad():
        exact = shipped.network(torch.tensor(ids), torch.tensor(ids >= 0)).numpy()
    assert (together - exact).std() < 0.05 * exact.std()
    assert all((session.run(None, {"ids": row[None]})[0] == own).all() for row, own in zip(ids, together, strict=True))


def test_a_change_smaller_than_one_int8_step_survives_export():
    network = open_for_training(SHIPPED).network
    before = network.hidden.weight.detach().clone()
    network.hidden.weight.data += 1e-4
    torch.manual_seed(0)
    dither(network)
    after = network_from_graph(joint_graph(network), network.encoder.shape)[0].hidden.weight
    assert (after - before).mean().item() == pytest.approx(1e-4, rel=0.1)


def test_soft_labels_are_aligned_by_character():
    sources = aligned([(0, 0), (0, 3), (4, 12), (0, 0)], [(0, 0), (0, 3), (4, 9), (9, 12), (0, 0)])
    assert sources == [0, 1, 2, 2, 3]
    output, ids = torch.zeros(1, 4, 227), torch.ones(1, 5, dtype=torch.long)
    output[..., 0], output[0, 2, 1] = 9, 18
    (targets,) = soft_targets(output, torch.ones(1, 4), ids, ids > 0, torch.tensor([sources])).rows()
    assert targets.tags.argmax(1).tolist() == [0, 0, 1, 2, 0]


def toy_run(checkpoint=None, stop_at=None, scores=None, patience=None):
    torch.manual_seed(0)
    network = torch.nn.Sequential(torch.nn.Linear(2, 8), torch.nn.Dropout(0.5), torch.nn.Linear(8, 1))
    steps, snapshots = [], []

    def loss(batch):
        if len(steps) == stop_at:
            raise KeyboardInterrupt
        steps.append(batch)
        return (network(torch.full((4, 2), batch)) - 1).pow(2).mean()

    def score():
        snapshots.append(network[0].weight.clone())
        return scores[len(snapshots) - 1]

    optimizer, schedule = torch.optim.AdamW(network.parameters(), 0.1), loop.Schedule(5, patience=patience, quiet=True)
    loop.fit(network, optimizer, lambda r: [r.random() for _ in range(4)], loss, schedule, scores and score, checkpoint)
    return network[0].weight, len(steps), snapshots


@pytest.mark.parametrize(("seconds", "redone"), [(300, 12), (-1, 10)])
def test_a_resumed_run_ends_like_an_unbroken_one(tmp_path, monkeypatch, seconds, redone):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", seconds)
    with pytest.raises(KeyboardInterrupt):
        toy_run(Checkpoint(tmp_path / "state", "a"), stop_at=10)
    weights, steps, _ = toy_run(Checkpoint(tmp_path / "state", "a"))
    assert steps == redone and torch.equal(weights, toy_run()[0])
    assert toy_run(Checkpoint(tmp_path / "state", "another run"))[1] == 20


def test_early_stopping_keeps_the_best_epoch():
    weights, steps, snapshots = toy_run(scores=[1, 3, 2, 2, 9], patience=2)
    assert steps == 16 and torch.equal(weights, snapshots[1])


def test_it_learns_jargon_offline_and_keeps_what_was_not_labelled(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    outcome = aspectra.train(
        write_json_lines(tmp_path / "labels.jsonl", jargon_labels()), tmp_path / "model", quiet=True
    )
    measure = "Terms with polarity, exact F1"
    assert outcome.after[measure] == 100 > outcome.before[measure]
    assert outcome.verdict in (tmp_path / "model/README.md").read_text("utf-8")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["labels.jsonl", "model"]
    result = aspectra.load(tmp_path / "model").analyze(
        "Rude staff. Way too expensive. Please add parking.", topics=["price"]
    )
    assert (result.aspects[0].sentiment, result.aspects[0].opinions[0].text) == ("negative", "Rude")
    assert [(topic.sentiment, topic.start) for topic in result.topics] == [("negative", 12)]
    assert [sentence.request for sentence in result.sentences] == [False, False, True]


def test_foreign_labels_start_from_the_multilingual_model(tmp_path):
    parts = ["法兰", "垫片", "主轴", "链轮", "衬套", "卡箍"]
    frames = {"这个{}很粘手。": "positive", "我觉得{}太弹了。": "negative"}
    labels = [
        {"text": frame.format(part), "aspects": [{"term": part, "sentiment": sentiment}]}
        for part in parts
        for frame, sentiment in frames.items()
    ]
    path = write_json_lines(tmp_path / "labels.jsonl", labels)
    aspectra.train(path, tmp_path / "model", epochs=12, quiet=True)
    analyzer = aspectra.load(tmp_path / "model")
    assert analyzer.manifest.architecture["origin"] == "reviews-multi" and "de" in analyzer.manifest.languages
    assert aspectra.evaluate(path, tmp_path / "model")["polarity"]["accuracy"] == 100


def test_training_never_damages_what_is_there(tmp_path, monkeypatch):
    labels = write_json_lines(tmp_path / "labels.jsonl", jargon_labels())
    with pytest.raises(AspectraError, match="other than a model"):
        aspectra.train(labels, tmp_path)
    model = shutil.copytree(SHIPPED, tmp_path / "model")
    rename = Path.rename

    def interrupted(path, target):
        if Path(target) == model and path.name == model.name:  # the new folder, not the old one coming back
            raise KeyboardInterrupt
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", interrupted)
    with pytest.raises(KeyboardInterrupt):
        aspectra.train(labels, model, epochs=1, quiet=True)
    assert aspectra.load(model).manifest == aspectra.load(SHIPPED).manifest


def toy_encoder(folder, kind):
    """A randomly initialised Hugging Face encoder."""
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
    special = {"pad_token_id": 0, "bos_token_id": 101, "eos_token_id": 102, "cls_token_id": 101, "sep_token_id": 102}
    torch.manual_seed(0)
    model = transformers.AutoModel.from_config(
        transformers.AutoConfig.for_model(kind, vocab_size=30522, **sizes, **special)
    )
    model.save_pretrained(folder)
    tokenizer = Tokenizer.from_file(str(SHIPPED / "tokenizer.json"))
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)
    return model.eval()


@pytest.mark.parametrize(
    "kind", ["bert", "roberta", "xlm-roberta", "distilbert", "electra", "mpnet", "modernbert", "deberta-v2"]
)
def test_any_usual_encoder_gives_the_same_states_in_its_graph(tmp_path, kind):
    from aspectra.training.network import JointNetwork

    theirs = toy_encoder(tmp_path, kind)
    network = JointNetwork(load_pretrained(str(tmp_path))[0]).eval()
    session = open_session(joint_graph(network, int8=False))
    for ids in (torch.tensor([SENTENCES[0]] * 2), torch.tensor([SENTENCES[1]]), torch.arange(1000, 1098)[None]):
        real = torch.ones_like(ids, dtype=torch.bool)
        with torch.no_grad():
            torch.testing.assert_close(network.encoder(ids, real), theirs(ids)[0], atol=1e-4, rtol=0)
            np.testing.assert_allclose(session.run(None, {"ids": ids.numpy()})[0], network(ids, real), atol=1e-4)


@pytest.mark.parametrize("kind", ["bert", "mpnet"])
def test_a_model_from_an_encoder_records_its_languages_and_outputs(tmp_path, kind):
    toy_encoder(tmp_path / "encoder", kind)
    spanish = "La comida estaba muy buena pero el servicio fue bastante lento, visita {}."
    records = [{"text": spanish.format(n), "aspects": [{"term": "comida", "sentiment": "positive"}]} for n in range(30)]
    labels = write_json_lines(tmp_path / "labels.jsonl", records)
    aspectra.train(labels, tmp_path / "model", encoder=tmp_path / "encoder", learning_rate=3e-3, quiet=True)
    analyzer = aspectra.load(tmp_path / "model")
    assert (analyzer.manifest.languages, analyzer.manifest.outputs) == (["es"], ["terms", "polarity"])
    assert [(a.term, a.sentiment) for a in analyzer.analyze(spanish.format(99)).aspects] == [("comida", "positive")]


def test_the_guide(command, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    guide = (ROOT / "docs/training.md").read_text("utf-8").split("\n## ")[1]
    pick, train, evaluate, analyze = (shlex.split(line)[1:] for line in re.findall("^aspectra .*", guide, re.MULTILINE))
    command(*pick)
    assert "already exists" in command(*pick, fails=True).stderr
    table = pd.read_excel(tmp_path / "labels.xlsx")
    assert table["text"].nunique() == 30
    table.loc[table["term"] == "air conditioning", "sentiment"] = "Negative"
    table.to_excel(tmp_path / "labels.xlsx", index=False)
    assert re.search("Before +After.*The new model", command(*train).stdout, re.DOTALL)
    assert "was trained on" in command(*evaluate).stderr
    command(*analyze)
    assert "my-model" in (tmp_path / "report.html").read_text("utf-8")


def test_picking_prefers_variety_and_writes_label_studio_tasks(command, tmp_path):
    texts = [f"The soup was sort of okay I suppose, table {n}" for n in range(30)]
    texts += ["The firmware nags about pairing now and then", "Our cabin steward did things his own way"]
    command("pick", "-", "-n", 3, "-o", "tasks.json", stdin="\n".join(texts))
    tasks = json.loads((tmp_path / "tasks.json").read_text())
    assert {task["data"]["text"] for task in tasks} & set(texts[-2:])
    soup = next(task for task in tasks if "soup" in task["data"]["text"])
    assert soup["predictions"][0]["result"][0]["value"]["text"] == "soup"
