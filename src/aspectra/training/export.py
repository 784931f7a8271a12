"""A joint network to a model folder, and back."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

from aspectra.errors import AspectraError
from aspectra.runtime.folder import GRAPH, SEEN, TOKENIZER, Manifest, read_manifest, write_folder
from aspectra.runtime.joint import read_tokenizer
from aspectra.training.card import model_card
from aspectra.training.encoder import Encoder, EncoderShape
from aspectra.training.graph import joint_graph, network_from_graph
from aspectra.training.network import JointNetwork
from aspectra.training.quantisation import Ranges, input_ranges


@dataclass(frozen=True)
class JointParts:
    """A joint model while it is in torch."""

    network: JointNetwork
    tokenizer: Tokenizer
    manifest: Manifest
    seen: bytes = b""
    ranges: Ranges | None = None  # of these very weights: after training, measure them again or drop them


def calibrated(parts: JointParts, texts: Sequence[str]) -> JointParts:
    """For a faster graph, which clips any value beyond those that `texts` bring about."""
    return replace(parts, ranges=input_ranges(parts.network, parts.tokenizer, texts))


def open_for_training(folder: Path) -> JointParts:
    manifest = read_manifest(folder)
    if "encoder" not in manifest.architecture:
        raise AspectraError(f"Training cannot go on from {folder}: start from its --encoder or --arch again.")
    shape = EncoderShape(**manifest.architecture["encoder"])
    network, ranges = network_from_graph((folder / GRAPH).read_bytes(), shape)
    seen = (folder / SEEN).read_bytes() if SEEN in manifest.files else b""
    return JointParts(network, read_tokenizer(folder), manifest, seen, ranges)


def export_joint(parts: JointParts, folder: Path, int8: bool = True, notes: str = "") -> None:
    """`notes` is Markdown for the end of the model card."""
    encoder = parts.network.encoder
    architecture: dict[str, Any] = {"precision": "float32"}
    if isinstance(encoder, Encoder):
        architecture = {"encoder": asdict(encoder.shape), "precision": "int8" if int8 else "float32"}
    manifest = replace(parts.manifest, architecture=parts.manifest.architecture | architecture)
    graph = joint_graph(parts.network, int8, parts.ranges)
    files = {GRAPH: graph, TOKENIZER: parts.tokenizer.to_str().encode(), SEEN: parts.seen}
    write_folder(folder, manifest, files, model_card(manifest, notes))
