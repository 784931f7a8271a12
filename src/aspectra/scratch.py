"""Temporary folders that no run leaves behind for long, and outputs that appear only when they are complete."""

import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from filelock import FileLock

# On Windows, mode 700 sets an owner-only ACL, which a file keeps after it has moved out of the folder.
PRIVATE = 0o777 if os.name == "nt" else 0o700
_NAME = ".aspectra-{}.scratch"


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """A private folder for the length of the block, in `parent` or the system's temporary folder.

    Those that killed runs left in the same place are removed first.
    """
    parent = parent or Path(tempfile.gettempdir())
    sweep(parent)
    folder = parent / _NAME.format(uuid4().hex)
    with _owning(folder):
        folder.mkdir(PRIVATE)
        yield folder


def sweep(parent: Path) -> None:
    """Remove the scratch folders that no living process owns."""
    for folder in parent.glob(_NAME.format("?" * 32)):
        with suppress(OSError), _owning(folder):  # fails for one that is in use, or another user's
            pass


@contextmanager
def _owning(folder: Path) -> Iterator[None]:
    """Holds the folder's lock, which the system frees if the process dies, and removes the folder afterwards."""
    lock = folder.with_suffix(".lock")
    held = FileLock(lock, blocking=False, thread_local=False, mode=0o600)
    held.acquire()
    try:
        yield
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        held.release()
        with suppress(OSError):
            lock.unlink()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path for a file or a folder, which becomes `path` if the block succeeds."""
    path = path.resolve()
    with scratch_folder(path.parent) as folder:
        yield (scratch := folder / path.name)
        publish(scratch, path)


def publish(finished: Path, path: Path, like: Path | None = None) -> None:
    """Move a finished file or folder, which is in a working folder on the same disk, to its place.

    It is as private as what it replaces, or as the file `like`.
    """
    for file in filter(Path.is_file, [finished, *finished.glob("*")]):
        with file.open("rb+") as opened:
            os.fsync(opened.fileno())
    if (like or path).exists():
        finished.chmod((like or path).stat().st_mode | stat.S_IWUSR)
    if not (finished.is_dir() and path.is_dir()):
        finished.replace(path)
        return
    # No system call swaps two folders everywhere, so the old one steps aside, and comes back on a failure.
    old = finished.with_name(f"{finished.name}.old")
    try:
        path.rename(old)
        finished.rename(path)
    finally:
        if not path.exists():
            old.rename(path)
