from pathlib import Path

import pytest
import torch
from conftest import ROOT, jargon_labels, write_json_lines

import aspectra
from aspectra.training import loop
from aspectra.training.checkpoint import Checkpoint


def fit(checkpoint, epochs, on_batch=lambda: None):
    network = torch.nn.Linear(2, 1)

    def loss(batch):
        on_batch()
        return network(torch.full((2,), batch)).square().sum()

    optimizer = torch.optim.AdamW(network.parameters())
    loop.fit(network, optimizer, lambda _: [1.0, 2.0, 3.0], loss, loop.Schedule(epochs), lambda: 1.0, checkpoint)


@pytest.mark.skipif(not Path("/proc/self/maps").exists(), reason="needs Linux's list of mapped files")
def test_a_resumed_run_does_not_keep_its_checkpoint_mapped(tmp_path):
    """Windows would refuse to replace or delete it."""
    checkpoint, mapped = Checkpoint(tmp_path / "state", "run"), []
    fit(checkpoint, 1)
    fit(checkpoint, 2, lambda: mapped.append(str(checkpoint.path) in Path("/proc/self/maps").read_text()))
    assert mapped == [False] * 3


def test_progress_reaches_a_log(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(loop, "LOG_SECONDS", -1)
    checkpoint = Checkpoint(tmp_path / "state", "run")
    fit(checkpoint, 1)
    capsys.readouterr()
    fit(checkpoint, 2)
    first, *batches, last = capsys.readouterr().err.splitlines()
    assert first == "Going on from epoch 2, batch 1" and last.startswith("Epoch 2/2: loss")
    assert [line.split(",")[0] for line in batches] == [f"Epoch 2/2: batch {n} of 3" for n in (1, 2, 3)]


def test_training_goes_on_from_a_released_model(tmp_path):
    labels = write_json_lines(tmp_path / "labels.jsonl", jargon_labels())
    aspectra.train(labels, tmp_path / "model", base=ROOT / "tests" / "released" / "model", epochs=1, quiet=True)
    analysis = aspectra.load(tmp_path / "model").analyze("The soup was cold.", topics=["food"])
    assert [(aspect.term, aspect.sentiment) for aspect in analysis.aspects] == [("soup", "negative")]
    assert [topic.name for topic in analysis.topics] == ["food"]
