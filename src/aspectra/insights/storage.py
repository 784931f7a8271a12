"""Compact stores for what a long run remembers."""

import weakref
from collections.abc import Hashable
from functools import cached_property
from struct import Struct
from tempfile import SpooledTemporaryFile
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

Key = TypeVar("Key", bound=Hashable)

IN_MEMORY = 1 << 20  # bytes
BLOCK = 50_000  # rows read back at once


class Numbering(Generic[Key], dict[Key, int]):
    """Gives each distinct value a small number."""

    def __missing__(self, key: Key) -> int:
        self[key] = len(self)
        return self[key]


class Columns:
    """Rows of whole numbers, all added before any is read. They wait on disk, so that a run's memory stays flat."""

    def __init__(self, **type_codes: str) -> None:
        self._type = np.dtype(list(type_codes.items()))
        self._pack = Struct("=" + "".join(type_codes.values())).pack
        self._file = SpooledTemporaryFile(IN_MEMORY)  # noqa: SIM115
        self._close = weakref.finalize(self, self._file.close)
        self._count = 0

    def add(self, *values: int) -> None:
        self._file.write(self._pack(*values))
        self._count += 1

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self._columns[name]

    @cached_property
    def _columns(self) -> dict[str, NDArray[Any]]:
        columns = {name: np.empty(self._count, self._type[name]) for name in self._type.names or ()}
        self._file.seek(0)
        for start in range(0, self._count, BLOCK):
            rows = np.frombuffer(self._file.read(BLOCK * self._type.itemsize), self._type)
            for name, column in columns.items():
                column[start : start + BLOCK] = rows[name]
        self._close()
        return columns
