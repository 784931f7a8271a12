"""Where a run's reviews come from: files, or texts that are already in memory."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from aspectra.analyzer import _as_text
from aspectra.errors import AspectraError
from aspectra.files.records import is_result_file
from aspectra.files.reviews import ReadOptions, Review, input_files, read_reviews
from aspectra.files.text_files import STDIN, Notice
from aspectra.files.vector_cache import SUFFIX
from aspectra.runtime.folder import file_checksum


@dataclass(frozen=True)
class Files:
    paths: Sequence[Path]
    reading: ReadOptions

    def reviews(self, notice: Notice) -> Iterator[Review]:
        for path in self.paths:
            yield from read_reviews(path, self.reading, notice)

    @property
    def files(self) -> list[Path]:
        """What is read: the files named, and those in the folders named that aspectra did not write."""
        return [path for path in input_files(self.paths) if path in self.paths or not _is_output(path)]

    @property
    def repeatable(self) -> bool:
        """Whether the input can be read twice, as a pipe cannot."""
        return all(path != STDIN and (path.is_file() or path.is_dir() or not path.exists()) for path in self.paths)

    def identity(self) -> object:
        return self.paths, self.reading, [(path, file_checksum(path)) for path in self.files]


def _is_output(path: Path) -> bool:
    return path.suffix.lower() in (SUFFIX, ".html", ".htm", ".md") or is_result_file(path)


@dataclass(frozen=True)
class Texts:
    texts: Sequence[str]
    name: str
    question: str | None = None

    files = ()
    repeatable = True

    @classmethod
    def of(cls, texts: Iterable[str | None], question: str | None) -> "Texts":
        if isinstance(texts, str | bytes | Mapping) or not isinstance(texts, Iterable) or _is_table(texts):
            raise AspectraError(f"Give files, or a list or single column of texts, not a {type(texts).__name__}.")
        return cls(list(map(_as_text, texts)), "texts", question)

    def reviews(self, notice: Notice) -> Iterator[Review]:
        wording = {"text": self.question} if self.question else {}
        return (Review(self.name, row, "text", text, {}, wording) for row, text in enumerate(self.texts, 1))

    def identity(self) -> object:
        digest = hashlib.sha256()
        for text in self.texts:
            digest.update(ascii(text).encode())
        return self.name, self.question, digest.hexdigest()


def _is_table(texts: object) -> bool:
    """Iterating over a DataFrame would give its headers."""
    return getattr(texts, "ndim", 1) != 1


Source = Files | Texts
