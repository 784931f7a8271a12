"""Splitting a review into sentences."""

import re
from collections.abc import Iterator

import nupunkt

# Boundaries that Punkt misses: line breaks, and a full stop whose space was lost ("cold.Service").
_HARD_BREAK = re.compile(r"[\n\r\v\f\x85\u2028\u2029]+|(?<=[a-z)]{2}[.!?])(?=[A-Z][a-z ']|I\b)|(?<=[!?]{2})(?=[A-Z])")
_INNER_STOP = re.compile(r"[.!?…]\S{0,8}\s+\S")
_WRAPPED_LINE = 50  # a line this long that runs on in lower case was wrapped, not ended


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """(start, end) of each sentence. Every character that is not white space is in exactly one."""
    spans: list[tuple[int, int]] = []
    for offset, block in _blocks(text):
        pieces = nupunkt.sent_spans(block) if _INNER_STOP.search(block) else [(0, len(block))]
        first = len(spans)
        for start, end in pieces:
            piece = block[start:end]
            start, end = offset + end - len(piece.lstrip()), offset + start + len(piece.rstrip())
            if start >= end:
                continue
            # A smiley or a run of marks belongs to the sentence before it.
            if len(spans) > first and not any(map(str.isalnum, piece)):
                start = spans.pop()[0]
            spans.append((start, end))
    return spans


def _blocks(text: str) -> Iterator[tuple[int, str]]:
    start = line = 0
    for match in _HARD_BREAK.finditer(text):
        runs_on = match[0] in ("\n", "\r\n") and text[match.end() : match.end() + 1].islower()
        if not (runs_on and match.start() - line >= _WRAPPED_LINE):
            yield start, text[start : match.start()]
            start = match.end()
        line = match.end()
    yield start, text[start:]
