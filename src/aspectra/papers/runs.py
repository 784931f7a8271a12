"""Finished runs: each is one line of a results file, so that an interrupted table resumes."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from aspectra.runtime.folder import file_checksum

Run = dict[str, Any]


class ResultsFile:
    def __init__(self, path: Path) -> None:
        """A last line without its end was cut off by an interruption, and is removed."""
        self._path = path
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a+b") as file:
            file.seek(0)
            whole, _, cut = file.read().rpartition(b"\n")
            if cut:
                file.truncate(file.tell() - len(cut))
        self.runs: list[Run] = [json.loads(line) for line in whole.splitlines()]

    def find(self, identity: str) -> Run | None:
        return next((run for run in self.runs if run["id"] == identity), None)

    def add(self, run: Run) -> None:
        if run not in self.runs:
            with self._path.open("a", encoding="utf-8") as file:
                file.write(json.dumps(run) + "\n")
            self.runs.append(run)


def identity_of(choices: Sequence[object], files: Sequence[Path | None]) -> str:
    """Changes with the choices and with the files' contents. A missing file is left for its reader to report."""
    contents = [_digest(path, path.stat().st_mtime_ns) if path and path.is_file() else None for path in files]
    return hashlib.sha256(json.dumps([choices, contents]).encode()).hexdigest()[:12]


@cache  # GloVe is 5 GB, and every run names it
def _digest(path: Path, _modified: int) -> str:
    return file_checksum(path)


def accuracy_of(run: Run) -> float:
    return float(run["test_accuracy"] if "test_accuracy" in run else run["development_accuracy"])


def by_model_and_dataset(runs: Iterable[Run]) -> dict[tuple[str, str], list[Run]]:
    groups = defaultdict(list)
    for run in runs:
        groups[run["model"], run["dataset"]].append(run)
    return groups
