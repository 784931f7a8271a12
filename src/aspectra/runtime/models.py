"""The models behind an analyzer, and which of them reads a text."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from aspectra.runtime.folder import SHIPPED, Manifest, check_files, damaged, peek_manifest, read_manifest
from aspectra.runtime.joint import JointModel
from aspectra.runtime.protocol import Model
from aspectra.runtime.word_vectors import WordVectorModel
from aspectra.text.language import language_among, language_of
from aspectra.text.lemmas import is_english_vocabulary


class Route(NamedTuple):
    language: str | None
    model: int  # its index in `Models`


class Models:
    """One model, or an English one and a multilingual one with the same outputs and the same space of vectors.

    The first is opened at once, and the second when a text needs it.
    """

    def __init__(self, folders: Sequence[Path]) -> None:
        self.folders = [folder.absolute() for folder in folders]  # the working directory may change
        self.manifests = list(map(peek_manifest, folders))
        self.manifest = as_one(self.manifests)
        self._opened = {0: _open(folders[0], self.manifests[0])}
        self._opening = Lock()

    def __getitem__(self, index: int) -> Model:
        if index not in self._opened:
            with self._opening:
                if index not in self._opened:
                    self._opened[index] = _open(self.folders[index], self.manifests[index])
        return self._opened[index]

    def route(self, text: str, expected: Collection[str] = ()) -> Route:
        """The `expected` languages, by default all that are read, get the benefit of the doubt."""
        expected = expected or self.manifest.languages
        if "en" in expected and len(expected) > 1:
            language, only_english = language_among(text, expected)
            return Route(language, 0 if only_english else len(self.folders) - 1)
        language = language_of(text, expected)
        return Route(language, self.for_language(language))

    def for_phrase(self, phrase: str) -> int:
        """The index of the model for a topic or a question. One that could well be English is, such as "pool"."""
        model = self.route(phrase).model
        return 0 if model and language_of(phrase) == "en" and is_english_vocabulary(phrase) else model

    def for_language(self, language: str | None) -> int:
        """The index of the model for a text whose language is known."""
        return 0 if language is None or language in self.manifests[0].languages else len(self.folders) - 1


def as_one(manifests: Sequence[Manifest]) -> Manifest:
    """A pair has one name and one hash, so that a run's results are never taken for those of two models."""
    if len(manifests) == 1:
        return manifests[0]
    parts = {manifest.name: manifest.hash for manifest in manifests}
    return replace(manifests[0], name="+".join(parts), languages=manifests[-1].languages, files=parts, scores={})


def _open(folder: Path, manifest: Manifest) -> Model:
    check_files(folder, manifest)
    if manifest.kind == "joint":
        return JointModel(folder, manifest)
    if manifest.kind == "word-vector":
        return WordVectorModel(folder, manifest, lambda: JointModel(SHIPPED, read_manifest(SHIPPED)))
    raise damaged(folder, f"its kind {manifest.kind!r} is unknown")
