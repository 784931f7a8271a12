"""Between characters and tokens, and from over-long sentences to overlapping windows."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tokenizers import Tokenizer

Span = tuple[int, int]

WINDOW = 96  # tokens, without the two special ones
MARGIN = 16  # tokens at a window's inner edges that serve only as context


class Window(NamedTuple):
    """One pass of the network. It answers for the characters in `core`; the cores of a sentence tile it."""

    ids: list[int]
    offsets: list[Span]
    core: Span


def windows(tokenizer: Tokenizer, text: str) -> Iterator[Window]:
    encoding = tokenizer.encode(text)
    ids, offsets = encoding.ids, encoding.offsets
    last = len(ids) - 1
    if last <= WINDOW + 1:
        yield Window(ids, offsets, (0, len(text)))
        return
    step = WINDOW - 2 * MARGIN
    for core in range(1, last, step):
        start = max(1, min(core - MARGIN, last - WINDOW))
        yield Window(
            [ids[0], *ids[start : start + WINDOW], ids[last]],
            [(0, 0), *offsets[start : start + WINDOW], (0, 0)],
            (offsets[core][0] if core > 1 else 0, offsets[core + step][0] if core + step < last else len(text)),
        )


def tokens_within(offsets: Sequence[Span], start: int, end: int) -> list[int]:
    """The tokens that share a character with text[start:end]. Special tokens have no characters."""
    return [index for index, (first, last) in enumerate(offsets) if first < end and last > start and last > first]


def nearest_token(offsets: Sequence[Span], position: int) -> int:
    """For a span that holds no token, such as a space."""
    real = [index for index, (first, last) in enumerate(offsets) if last > first]
    return min(real, key=lambda index: min(abs(edge - position) for edge in offsets[index]), default=0)
