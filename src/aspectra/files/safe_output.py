"""Output files that appear only when complete, and long runs that go on from where they stopped."""

import json
import os
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from aspectra.errors import AspectraError
from aspectra.files.records import Record, json_bytes
from aspectra.scratch import PRIVATE, publish, scratch_folder

FLUSH_SECONDS = 1.0


def check_output(path: Path, others: Iterable[Path], may_exist: bool = True) -> None:
    """Refuse, before any work, an output that cannot be written or that is one of the `others`."""
    if path.exists() and not path.is_file():
        raise AspectraError(f"{path} is not a file: give a file name for the output.")
    if path.exists() and not may_exist:
        raise AspectraError(f"{path} already exists: delete it, or choose another name.")
    if not path.parent.is_dir():
        raise AspectraError(f"There is no folder {path.parent}: create it, or write somewhere else.")
    for other in others:
        if path.resolve() == other.resolve() or (path.exists() and other.exists() and path.samefile(other)):
            raise AspectraError(f"Writing {path} would overwrite {other}: choose another name.")
    # The system would let a read-only file be replaced, but its owner means to keep it.
    if path.exists() and not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
        raise AspectraError(f"{path} is read-only: make it writable, or choose another name.")
    try:
        with scratch_folder(path.resolve().parent) as folder:
            (folder / path.name).write_bytes(b"0")
        if path.exists():
            path.open("rb+").close()  # Windows refuses this while Excel has the file open
    except OSError as error:
        raise AspectraError(f"Cannot write {path} ({error.strerror}): put that right, or write elsewhere.") from error


class Journal:
    """The records of a run so far, in a hidden file beside its output."""

    def __init__(self, path: Path, file: BinaryIO) -> None:
        self.path, self._file, self._flushed = path, file, time.monotonic()

    def replay(self) -> Iterator[Record]:
        """The records that an earlier try finished. Whatever it left half written is cut off."""
        self._file.seek(whole := 0)
        for line in self._file:
            try:
                record = json.loads(line if line.endswith(b"\n") else b"")
            except ValueError:
                break
            whole += len(line)
            yield record
        self._file.seek(whole)
        self._file.truncate()

    def add(self, record: Record) -> None:
        self._file.write(json_bytes(record) + b"\n")
        if time.monotonic() - self._flushed > FLUSH_SECONDS:
            self._file.flush()
            self._flushed = time.monotonic()

    def close(self) -> None:
        self._file.close()

    def records(self) -> Iterator[Record]:
        """A pass over a closed journal."""
        with self.path.open("rb") as file:
            yield from map(json.loads, file)

    def become(self, path: Path) -> None:
        publish(self.path, path.resolve())


@contextmanager
def journal_for(output: Path, run: str | None) -> Iterator[Journal]:
    """`run` names the inputs, model and options; a journal left by any other run is dropped. None never resumes."""
    output = output.resolve()
    folder = output.with_name(f".{output.name}.partial")
    folder.mkdir(exist_ok=True, mode=PRIVATE)
    path = folder / f"{run or 'once'}.jsonl"
    lock = FileLock(folder / "lock", blocking=False)
    try:
        lock.acquire()
    except Timeout as error:
        raise AspectraError(f"Another run is writing {output}: wait for it, or choose another output.") from error
    finished = False
    try:
        for stale in folder.glob("*.jsonl"):
            if stale != path or run is None:
                stale.unlink()
        path.touch()
        with path.open("rb+") as file:
            yield Journal(path, file)
        finished = True
    finally:
        if finished or run is None or (path.exists() and not path.stat().st_size):
            path.unlink(missing_ok=True)
            with suppress(OSError):  # Windows cannot delete a lock that is held
                (folder / "lock").unlink()
        lock.release()
        with suppress(OSError):  # not empty: there is something to resume
            folder.rmdir()
