"""Noticing, before any work, an output that cannot or must not be written."""

import os
from collections.abc import Iterable
from pathlib import Path

from aspectra.errors import AspectraError
from aspectra.scratch import scratch_folder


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
