"""The file beside a result file that holds its clauses' vectors. docs/results.md gives the layout."""

import json
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

from aspectra.results import VECTOR_SIZE

FORMAT = 1
SUFFIX = ".vectors"
HEADER = 256  # bytes
BLOCK = 16_384 * VECTOR_SIZE
NOTHING_ADDED = b"\n"


@dataclass(frozen=True)
class Header:
    aspectra_vectors: int  # the format
    model: str  # its hash
    results: str  # the checksum of the result file
    contents: str  # the checksum of everything after the header
    clauses: int


@dataclass(frozen=True)
class VectorCache:
    path: Path
    header: Header

    def vectors(self) -> Iterator[bytes]:
        """Whole vectors, a block at a time."""
        size = self.header.clauses * VECTOR_SIZE
        with self.path.open("rb") as file:
            file.seek(HEADER)
            for start in range(0, size, BLOCK):
                yield file.read(min(BLOCK, size - start))

    def additions(self) -> Iterator[bytes]:
        """A line for each record: NOTHING_ADDED, or a JSON object with the keys that it lacks, such as its clauses."""
        with self.path.open("rb") as file:
            file.seek(HEADER + self.header.clauses * VECTOR_SIZE)
            yield from file


def cache_path(results: Path) -> Path:
    results = results.resolve() if results.is_symlink() else results
    return results.with_name(results.name + SUFFIX)


def open_cache(results: Path, model: str) -> VectorCache | None:
    """The cache beside `results`, if it is whole, and was made from just these bytes by this model."""
    path = cache_path(results)
    try:
        with path.open("rb") as file:
            header = Header(**json.loads(file.read(HEADER)))
    except (OSError, ValueError, TypeError):
        return None
    if (header.aspectra_vectors, header.model) != (FORMAT, model):
        return None
    if header.contents != checksum(blocks(path, HEADER)) or header.results != checksum(blocks(results)):
        return None
    return VectorCache(path, header)


def write_cache(
    path: Path, results: Path, model: str, vectors: Iterable[bytes], additions: Iterable[bytes]
) -> VectorCache:
    with path.open("wb") as file:
        file.seek(HEADER)
        file.writelines(vectors)
        clauses = (file.tell() - HEADER) // VECTOR_SIZE
        file.writelines(additions)
        file.flush()
        header = Header(FORMAT, model, checksum(blocks(results)), checksum(blocks(path, HEADER)), clauses)
        file.seek(0)
        file.write(json.dumps(asdict(header)).encode().ljust(HEADER - 1) + b"\n")
    return VectorCache(path, header)


def blocks(path: Path, start: int = 0) -> Iterator[bytes]:
    with path.open("rb") as file:
        file.seek(start)
        yield from iter(lambda: file.read(BLOCK), b"")


def checksum(contents: Iterable[bytes]) -> str:
    """Length and CRC-32, which is enough against accidents and several times as fast as SHA-256."""
    length = crc = 0
    for block in contents:
        length += len(block)
        crc = zlib.crc32(block, crc)
    return f"{length}-{crc:08x}"
