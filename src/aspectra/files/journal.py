"""A long run's work so far, kept beside its output so that the same command goes on from there."""

import json
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from aspectra.errors import AspectraError
from aspectra.files.records import Record, json_bytes
from aspectra.results import VECTOR_SIZE
from aspectra.scratch import PRIVATE, scratch_folder

FLUSH_SECONDS = 1.0


class Journal:
    """JSON lines in one file, and the vectors of their clauses in another."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.lines, self.vectors = folder / "lines.jsonl", folder / "vectors.int8"
        self.count = 0

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Opens the journal after the `count` lines that earlier tries finished, and cuts off what they did not."""
        self.lines.touch()
        self.vectors.touch()
        with self.lines.open("rb+") as self._lines, self.vectors.open("rb+") as self._vectors:
            self._resume(self._lines, self._vectors)
            self._flushed = time.monotonic()
            yield

    def add(self, entry: Record, vectors: bytes) -> None:
        self.add_encoded(json_bytes(entry), vectors)

    def add_encoded(self, entry: bytes, vectors: bytes) -> None:
        self._vectors.write(vectors)
        self._lines.write(entry + b"\n")
        self.count += 1
        if time.monotonic() - self._flushed > FLUSH_SECONDS:
            self._vectors.flush()
            self._lines.flush()
            self._flushed = time.monotonic()

    def _resume(self, lines: BinaryIO, vectors: BinaryIO) -> None:
        saved = self.vectors.stat().st_size
        self.count = lines_end = vectors_end = 0
        for line in lines:
            try:
                needed = VECTOR_SIZE * len(json.loads(line if line.endswith(b"\n") else b"").get("clauses", ()))
            except ValueError:
                break
            if vectors_end + needed > saved:
                break
            self.count += 1
            lines_end += len(line)
            vectors_end += needed
        for file, end in ((lines, lines_end), (vectors, vectors_end)):
            file.seek(end)
            file.truncate()


@contextmanager
def journal_for(output: Path | None, run: str | None) -> Iterator[Journal]:
    """The journal in `.OUTPUT.partial`, or with no output, in a temporary folder.

    `run` names the inputs, model and options. What any other run left is dropped, and None never resumes.
    """
    if output is None:
        with scratch_folder() as folder:
            yield Journal(folder)
        return
    output = output.resolve()
    folder = output.with_name(f".{output.name}.partial")
    folder.mkdir(exist_ok=True, mode=PRIVATE)
    lock = FileLock(folder / "lock", blocking=False)
    try:
        lock.acquire()
    except Timeout as error:
        raise AspectraError(f"Another run is writing {output}: wait for it, or choose another output.") from error
    journal = Journal(folder / (run or "once"))
    finished = False
    try:
        _empty(folder, but=[folder / "lock", journal.folder] if run else [folder / "lock"])
        journal.folder.mkdir(exist_ok=True)
        _empty(journal.folder, but=[journal.lines, journal.vectors])
        yield journal
        finished = True
    finally:
        if run and not finished and journal.lines.exists() and journal.lines.stat().st_size:
            _empty(journal.folder, but=[journal.lines, journal.vectors])
            lock.release()
        else:
            shutil.rmtree(journal.folder, ignore_errors=True)
            if os.name == "nt":  # which cannot delete a lock that is held
                lock.release()
            with suppress(OSError):
                (folder / "lock").unlink()
            lock.release()
            with suppress(OSError):  # another run has just begun
                folder.rmdir()


def _empty(folder: Path, but: list[Path]) -> None:
    for path in set(folder.iterdir()) - set(but):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()
