"""From the joint network's channels to a sentence's clauses and their vectors."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aspectra.results import SENTIMENTS, Clause
from aspectra.runtime import channels
from aspectra.runtime.protocol import DIGITS, Passage, probabilities
from aspectra.runtime.tokens import Span, Window
from aspectra.text.clauses import clause_spans

VECTOR_LENGTH = 256  # of a stored vector; hardly any of its values reaches half of that


def read_clauses(
    sentences: Iterable[tuple[Passage, Sequence[tuple[Window, NDArray[Any]]]]],
) -> Iterator[tuple[list[Clause], bytes]]:
    """Each sentence comes with its windows and their channels [tokens, width]. Together they need fewer array calls."""
    spans, pieces, edges = [], [], [0]
    for passage, parts in sentences:
        own, (offsets, rows) = clause_spans(passage.text, passage.language), _whole_sentence(parts)
        spans += own
        pieces += [rows[first:stop] for first, stop in token_ranges(offsets, own)]
        edges.append(len(spans))
    means = np.zeros((len(pieces), channels.CLAUSE_WIDTH), np.float32)
    for piece, mean in zip(pieces, means, strict=True):
        np.add.reduce(piece, out=mean)
    means /= np.array([max(len(piece), 1) for piece in pieces], np.float32)[:, None]
    judged = means[:, channels.CLAUSE_KIND.start : channels.SPECIFIC + 1].tolist()
    clauses, vectors = list(map(_clause, spans, judged, pieces)), stored(means[:, channels.MEANING])
    return ((clauses[first:stop], vectors[first:stop].tobytes()) for first, stop in pairwise(edges))


def token_ranges(offsets: Sequence[Span], spans: Sequence[Span]) -> list[Span]:
    """(first, stop) of the tokens that start in each span. `offsets` leaves out the special tokens."""
    starts = [start for start, _ in offsets]
    return [(bisect_left(starts, start), bisect_left(starts, end)) for start, end in spans]


def stored(vectors: NDArray[Any]) -> NDArray[np.int8]:
    integers: NDArray[np.int8] = np.rint(channels.unit(vectors) * VECTOR_LENGTH).clip(-127, 127).astype(np.int8)
    return integers


def cosines(left: NDArray[Any], right: NDArray[Any]) -> NDArray[np.float32]:
    """Of stored vectors. Sums of whole numbers are exact, so none depends on what else shares the product."""
    products: NDArray[np.float32] = left.astype(np.float32) @ right.astype(np.float32).T
    return products / np.float32(VECTOR_LENGTH**2)


def _whole_sentence(parts: Sequence[tuple[Window, NDArray[Any]]]) -> tuple[list[Span], NDArray[Any]]:
    """Each token once, from the window that answers for it."""
    if len(parts) == 1:
        return parts[0][0].offsets[1:-1], parts[0][1][1:-1]
    offsets, rows = [], []
    for window, output in parts:
        ((first, stop),) = token_ranges(window.offsets[1:-1], [window.core])
        offsets += window.offsets[1:-1][first:stop]
        rows.append(output[1:-1][first:stop])
    return offsets, np.concatenate(rows)


def _clause(span: Span, logits: Sequence[float], rows: NDArray[Any]) -> Clause:
    *kind, specific = logits
    negative, neutral, positive, request = probabilities(kind)
    scores = [negative + request, neutral, positive]  # to ask for a change is to find something lacking
    has_side = neutral < max(scores)
    # "I had the soup, and it was lovely": the first clause makes no point, but it feels as its term does.
    if not has_side and len(terms := rows[:, channels.TAGS].argmax(1).nonzero()[0]):  # OUTSIDE is 0
        scores = probabilities((np.add.reduce(rows[terms, channels.POLARITY]) / len(terms)).tolist())
    best = max(scores)
    sentiment = SENTIMENTS[scores.index(best)]
    asks = has_side and sentiment == "negative" and request > negative
    return Clause(*span, sentiment, min(round(best, DIGITS), 1.0), asks, has_side and specific >= 0)
