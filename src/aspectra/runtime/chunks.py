"""Cutting a stream of texts into the chunks that the cores work on."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")

# In characters. The first are small, so that answers start at once. Later ones fill the batches of every length.
FIRST_CHUNK, LARGEST_CHUNK, GROWTH = 2_000, 128_000, 4
TEXT_OVERHEAD = 20  # what a text counts for beyond its characters, so that blank ones fill a chunk too


def chunks(items: Iterable[Item], length: Callable[[Item], int], cores: int) -> Iterator[list[Item]]:
    """In rounds of one chunk for each core. The last round is shared evenly too, so that all cores end together."""
    held: list[tuple[Item, int]] = []  # each with the size of those before it
    size, share = 0, FIRST_CHUNK
    for item in items:
        held.append((item, size))
        size += length(item) + TEXT_OVERHEAD
        if size >= share * cores:
            yield from _evenly(held, size, cores)
            held, size, share = [], 0, min(share * GROWTH, LARGEST_CHUNK)
    yield from _evenly(held, size, cores)


def _evenly(held: list[tuple[Item, int]], size: int, cores: int) -> Iterator[list[Item]]:
    shares: list[list[Item]] = [[] for _ in range(cores)]
    for item, before in held:
        shares[before * cores // size].append(item)
    return filter(None, shares)
