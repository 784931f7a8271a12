"""`aspectra train --arch NAME`: a paper's network as an ordinary model folder."""

import io
import json
from collections.abc import Collection, Sequence
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
from torch import Tensor, nn

from aspectra.errors import AspectraError
from aspectra.labelled.evaluation import seen_file
from aspectra.labelled.example import Example
from aspectra.papers.base import PaperNetwork, Settings
from aspectra.papers.cases import Case, cases_of, read_documents
from aspectra.papers.catalogue import default_settings
from aspectra.papers.learner import Learner
from aspectra.papers.vectors import Vectors, read_vectors
from aspectra.runtime.folder import GRAPH, SEEN, Manifest, write_folder
from aspectra.runtime.word_vectors import VECTORS, WORDS, Inputs
from aspectra.training.card import model_card
from aspectra.training.checkpoint import Checkpoint
from aspectra.training.job import Job, Trainer
from aspectra.training.loop import choose_device
from aspectra.training.tracing import traced


def vectors_for(
    settings: Settings, general: Path | None, domain: Path | None, wanted: Collection[str] | None
) -> Vectors:
    if general is None:
        raise AspectraError(
            "The papers' networks need word vectors: pass --vectors glove.840B.300d.txt (see docs/papers.md)."
        )
    if settings.domain and domain is None:
        raise AspectraError(
            "This network needs --domain-vectors: make them with aspectra vectors REVIEWS -o domain.txt"
        )
    vectors = read_vectors(general, wanted)
    return vectors.beside(read_vectors(domain, wanted)) if settings.domain and domain else vectors


def documents_for(settings: Settings, paths: Sequence[Path]) -> list[Case]:
    if settings.document_weight and not paths:
        raise AspectraError("This network also learns from whole reviews: pass --documents with a file of rated ones.")
    return read_documents(paths) if settings.document_weight else []


def paper_trainer(job: Job) -> Trainer:
    """Reads everything but the labels now, so that a missing file shows before any work is done."""
    settings = default_settings(job.arch)
    settings = replace(settings, epochs=job.epochs or settings.epochs, rate=job.learning_rate or settings.rate)
    vectors = vectors_for(settings, job.vectors, job.domain_vectors, None)
    documents = documents_for(settings, [job.documents] if job.documents else [])

    def train(job: Job, training: Sequence[Example], development: Sequence[Example], folder: Path) -> None:
        cases, held = cases_of(training), cases_of(development)
        if not cases:
            raise AspectraError("The papers' networks learn from terms with a sentiment, and the files have none.")
        learner = Learner(job.arch, settings, vectors, [*cases, *held, *documents], job.seed).to(
            choose_device(job.device)
        )
        learner.learn(cases, held, documents, Checkpoint(job.checkpoint, job.identity), job.quiet)
        architecture = {"network": job.arch, "settings": asdict(settings)}
        manifest = Manifest(job.name, "word-vector", ["polarity"], architecture, [*job.languages] or ["en"])
        export_learner(
            learner.cpu(), replace(manifest, training_data=job.data_names), folder, seen_file([c.text for c in cases])
        )

    return train


class _Positional(nn.Module):
    def __init__(self, network: PaperNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, *inputs: Tensor) -> Tensor:
        logits: Tensor = self.network(Inputs(*inputs))
        return logits


def export_learner(learner: Learner, manifest: Manifest, folder: Path, seen: bytes = b"") -> None:
    example, _ = learner.inputs([Case("", [""] * 7, [(0, 1), (2, 4), (5, 6)], [0, 0, 0])])
    axes = {name: {0: "aspects", 1: "most" if name.startswith("peer") else "length"} for name in Inputs._fields}
    vectors, table = learner.tuned_vectors(), io.BytesIO()
    np.save(table, vectors.table, allow_pickle=False)
    files = {
        GRAPH: traced(_Positional(learner.averaged), tuple(tensor.detach() for tensor in example), axes, "logits"),
        WORDS: json.dumps(list(vectors.ids)).encode(),
        VECTORS: table.getvalue(),
        SEEN: seen,
    }
    write_folder(folder, manifest, files, model_card(manifest))
