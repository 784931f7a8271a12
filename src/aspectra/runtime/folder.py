"""The model folder: a manifest and the files that it lists. Loading one runs no code from it."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from aspectra.errors import AspectraError
from aspectra.results import SENTIMENTS

FORMAT = 1
MANIFEST = "manifest.json"
GRAPH = "model.onnx"
TOKENIZER = "tokenizer.json"
CARD = "README.md"
SEEN = "seen.bin"
SHIPPED = Path(__file__).parent.parent / "models" / "reviews-en"
MULTILINGUAL = SHIPPED.with_name("reviews-multi")

OUTPUTS = ("terms", "polarity", "overall", "opinions", "sentences", "requests", "topics", "clauses")


@dataclass(frozen=True)
class Thresholds:
    """Chosen on development data. The first five are logits at or above which the answer is yes."""

    term: float = -0.6
    overall: float = 0.0
    opinion: float = 0.0
    request: float = 0.0
    topic: float = 0.0
    neutral_sentence: float = 0.0  # added to a sentence's neutral logit
    neutral_aspect: float = 0.0  # added to an aspect's
    temperature: float = 1.0  # divides an aspect's polarity logits


@dataclass(frozen=True)
class Manifest:
    name: str
    kind: Literal["joint", "word-vector"]
    outputs: list[str]
    architecture: dict[str, Any]
    languages: list[str] = field(default_factory=lambda: ["en"])
    labels: list[str] = field(default_factory=lambda: list(SENTIMENTS))
    thresholds: Thresholds = field(default_factory=Thresholds)
    training_data: list[str] = field(default_factory=list)
    scores: dict[str, float] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)  # name -> SHA-256
    format: int = FORMAT

    @cached_property
    def hash(self) -> str:
        """Changes with anything that can change an answer."""
        deciding = [self.files, self.outputs, self.languages, asdict(self.thresholds)]
        return hashlib.sha256(json.dumps(deciding, sort_keys=True).encode()).hexdigest()[:16]


def shipped_folders() -> list[Path]:
    """The English model comes first."""
    return sorted(manifest.parent for manifest in SHIPPED.parent.glob(f"*/{MANIFEST}"))


def model_folder(model: str | PathLike[str]) -> Path:
    """A folder of the user's, or else the shipped model of that name."""
    folder = Path(model).expanduser()
    return folder if folder.exists() else {Path(path.name): path for path in shipped_folders()}.get(folder, folder)


def read_manifest(folder: Path) -> Manifest:
    """The manifest of a folder whose files are all present and intact."""
    manifest = peek_manifest(folder)
    check_files(folder, manifest)
    return manifest


def peek_manifest(folder: Path) -> Manifest:
    """Without reading the files that it lists."""
    if not (folder / MANIFEST).is_file():
        raise AspectraError(f"{folder} is not a model folder: give the folder that holds {MANIFEST}.")
    try:
        fields = json.loads((folder / MANIFEST).read_bytes())
        if fields["format"] > FORMAT:
            raise AspectraError(f"The model in {folder} needs a newer aspectra: upgrade the package.")
        return Manifest(**fields | {"thresholds": Thresholds(**fields["thresholds"]), "files": {**fields["files"]}})
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise damaged(folder, f"{MANIFEST} cannot be read") from error


def check_files(folder: Path, manifest: Manifest) -> None:
    for name in sorted({GRAPH, *manifest.files}):
        if Path(name).name != name or not (folder / name).is_file():
            raise damaged(folder, f"{name} is missing")
        if file_checksum(folder / name) != manifest.files.get(name):
            raise damaged(folder, f"{name} has changed")


def file_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def damaged(folder: Path, cause: str) -> AspectraError:
    return AspectraError(f"The model in {folder} is damaged ({cause}): copy, install or train it again.")


def check_replaceable(folder: Path) -> None:
    """A new model may replace an old one, but nothing else of the user's."""
    if not folder.exists():
        return
    try:
        ours = {MANIFEST, CARD, *json.loads((folder / MANIFEST).read_bytes())["files"]}
    except (OSError, ValueError, KeyError, TypeError):
        ours = set()
    if not folder.is_dir() or any(path.name not in ours for path in folder.iterdir()):
        raise AspectraError(f"{folder} holds something other than a model: choose a new or empty folder.")


def write_folder(folder: Path, manifest: Manifest, files: Mapping[str, bytes], card: str) -> None:
    """Build the folder beside its place and swap it in, so that a failure never damages the model that was there."""
    from aspectra.scratch import replacing  # here, so that loading a model does not pay for it

    check_replaceable(folder)
    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    manifest = replace(manifest, files={name: hashlib.sha256(data).hexdigest() for name, data in files.items()})
    texts = {MANIFEST: json.dumps(asdict(manifest), indent=2) + "\n", CARD: card}
    with replacing(folder) as new:
        new.mkdir()
        for name, data in {**files, **{name: text.encode() for name, text in texts.items()}}.items():
            (new / name).write_bytes(data)
