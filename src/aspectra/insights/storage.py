"""Compact stores for what a long run remembers, so that its memory stays flat."""

import weakref
from array import array
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import lru_cache
from struct import Struct
from tempfile import SpooledTemporaryFile
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

IN_MEMORY = 1 << 18  # bytes
BLOCK = 20_000  # rows read back at once
RECOGNISED = 10_000  # strings


class Numbering(dict[str, int]):
    """Gives each distinct value a small number."""

    def __missing__(self, key: str) -> int:
        self[key] = len(self)
        return self[key]


class Strings:
    """A list of strings packed end to end, without the object for each that a `Numbering` holds."""

    def __init__(self, strings: Iterable[str] = ()) -> None:
        self._packed, self._ends = bytearray(), array("q", [0])
        # Where the list holds a string. Only recent ones are recognised, so one may be held several times.
        self.number = lru_cache(RECOGNISED)(self._append)
        for string in strings:
            self._append(string)

    def _append(self, string: str) -> int:
        self._packed += string.encode("utf-8", "surrogatepass")
        self._ends.append(len(self._packed))
        return len(self) - 1

    def __len__(self) -> int:
        return len(self._ends) - 1

    def __getitem__(self, number: int) -> str:
        return self._packed[self._ends[number] : self._ends[number + 1]].decode("utf-8", "surrogatepass")

    def __iter__(self) -> Iterator[str]:
        return map(self.__getitem__, range(len(self)))


def first_equal(values: Iterable[Hashable]) -> Array:
    """For each value, the index of the first that equals it. Only their 64-bit hashes are kept."""
    _, firsts, kinds = np.unique(np.fromiter(map(hash, values), np.int64), return_index=True, return_inverse=True)
    indices: Array = firsts.astype(np.int32)[kinds]
    return indices


class Columns:
    """Rows of whole numbers, all added before any is read. They stay on disk, and are read a block at a time."""

    def __init__(self, **type_codes: str) -> None:
        self._type = np.dtype(list(type_codes.items()))
        self._pack = Struct("=" + "".join(type_codes.values())).pack
        self._file = SpooledTemporaryFile(IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._count = 0

    def add(self, *values: int) -> None:
        self._file.write(self._pack(*values))
        self._count += 1

    def __len__(self) -> int:
        return self._count

    def blocks(self) -> Iterator[Array]:
        """The rows in order, as arrays with named fields."""
        for start in range(0, self._count, BLOCK):
            self._file.seek(start * self._type.itemsize)
            yield np.frombuffer(self._file.read(BLOCK * self._type.itemsize), self._type)

    def select(self, derive: Callable[[Array], Array] = lambda rows: rows) -> Array:
        """What `derive` makes of each block, end to end."""
        joined = bytearray()  # grows in place, where joining a list of blocks would hold everything twice
        for rows in self.blocks():
            joined += derive(rows).tobytes()
        return np.frombuffer(joined, derive(np.empty(0, self._type)).dtype)

    def __getitem__(self, name: str) -> Array:
        return self.select(lambda rows: rows[name])


class ByTheme:
    """A value and its flags for each row, packed with the row's theme and sorted, so that a theme's are one slice."""

    _FLAG_BITS, _THEME_SHIFT = 4, 36

    def __init__(self, table: Columns, derive: Callable[[Array], tuple[Array, Array, Array]]) -> None:
        """`derive` makes (themes, values, flags) of a block."""

        def packed(rows: Array) -> Array:
            themes, values, flags = (part.astype(np.int64) for part in derive(rows))
            entries: Array = themes << self._THEME_SHIFT | values << self._FLAG_BITS | flags
            return entries

        self._entries = table.select(packed)
        self._entries.sort()

    def __getitem__(self, theme: int) -> tuple[Array, Array]:
        """(values in order, their flags)"""
        start, stop = self._starts(np.array([theme, theme + 1]))
        return np.divmod(self._entries[start:stop] - (theme << self._THEME_SHIFT), 1 << self._FLAG_BITS)

    def distinct_values(self, themes: int) -> Array:
        """How many each theme has."""
        counts = np.diff(self._starts(np.arange(themes + 1)))
        for start in range(0, len(self._entries), BLOCK):
            entries = self._entries[start : start + BLOCK + 1]
            repeats = entries[1:][np.diff(entries >> self._FLAG_BITS) == 0]
            np.subtract.at(counts, repeats >> self._THEME_SHIFT, 1)
        return counts

    def _starts(self, themes: Array) -> Array:
        return np.searchsorted(self._entries, themes.astype(np.int64) << self._THEME_SHIFT)
