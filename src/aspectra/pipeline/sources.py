"""Where a run's reviews come from: files, or texts that are already in memory."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from aspectra.analyzer import as_text
from aspectra.errors import AspectraError
from aspectra.files.folders import is_own_output
from aspectra.files.records import Record, is_result_file, read_records
from aspectra.files.reviews import ReadOptions, Review, input_files, open_tables, read_reviews
from aspectra.files.text_files import STDIN, Notice
from aspectra.runtime.folder import file_checksum


@dataclass(frozen=True)
class Files:
    paths: Sequence[Path]
    reading: ReadOptions

    def reviews(self, notice: Notice) -> Iterator[Review]:
        results = self.results()
        for path in self.paths:
            if path in results:
                notice(f"Analysing the texts of {path} again.")
                yield from map(_review_of, read_records(path))
            else:
                yield from read_reviews(path, self.reading, notice)

    def results(self) -> list[Path]:
        """The result files among the paths. With options for reading, they are JSON like any other."""
        return list(filter(is_result_file, self.paths)) if self.reading == ReadOptions() else []

    def files(self, outputs: Sequence[Path]) -> list[Path]:
        """What is read. A folder may also hold what an earlier run wrote to the same `outputs`."""
        written = {output.resolve() for output in outputs}
        found = input_files(self.paths)
        return [path for path in found if path in self.paths or not (path.resolve() in written and _is_ours(path))]

    @property
    def repeatable(self) -> bool:
        """Whether the input can be read twice, as a pipe cannot."""
        return all(path != STDIN and (path.is_file() or path.is_dir() or not path.exists()) for path in self.paths)

    def identity(self, outputs: Sequence[Path]) -> object:
        return self.paths, self.reading, [(path, file_checksum(path)) for path in self.files(outputs)]


def _review_of(record: Record) -> Review:
    kept = {key: record[key] for key in ("source", "row", "column", "text", "fields", "wording") if key in record}
    return Review(**kept, earlier_question=record.get("question"), earlier_stance=record.get("stance"))


def _is_ours(path: Path) -> bool:
    if path.suffix.lower() in (".html", ".htm", ".md"):
        return True
    try:
        with open_tables(path, ReadOptions()) as tables:
            return is_own_output(tables)
    except AspectraError:
        return False


@dataclass(frozen=True)
class Texts:
    texts: Sequence[str]
    name: str
    question: str | None = None

    repeatable = True

    @classmethod
    def of(cls, texts: Iterable[str | None], question: str | None) -> "Texts":
        if isinstance(texts, str | bytes | Mapping) or not isinstance(texts, Iterable) or _is_table(texts):
            raise AspectraError(f"Give files, or a list or single column of texts, not a {type(texts).__name__}.")
        return cls(list(map(as_text, texts)), "texts", question)

    def reviews(self, notice: Notice) -> Iterator[Review]:
        wording = {"text": self.question} if self.question else {}
        return (Review(self.name, row, "text", text, {}, wording) for row, text in enumerate(self.texts, 1))

    def files(self, outputs: Sequence[Path]) -> list[Path]:
        return []

    def identity(self, outputs: Sequence[Path]) -> object:
        digest = hashlib.sha256()
        for text in self.texts:
            digest.update(ascii(text).encode())
        return self.name, self.question, digest.hexdigest()


def _is_table(texts: object) -> bool:
    """Iterating over a DataFrame would give its headers."""
    return getattr(texts, "ndim", 1) != 1


Source = Files | Texts
