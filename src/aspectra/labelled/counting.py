"""Working out what an annotation tool's offsets count, which its export does not say.

doccano counts UTF-16 units, or graphemes if the project says so, and keeps whatever was imported into it. Label Studio
counts code points, though older versions counted UTF-16 units. They differ after an emoji, a combining mark or CR LF.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import regex

from aspectra.labelled.checking import LabelError
from aspectra.labelled.example import Span
from aspectra.text.words import whole_words

# For each way of counting, the index in the text at which each unit starts. None is the middle of a character.
COUNTINGS: dict[str, Callable[[str], Sequence[int | None]]] = {
    "code-points": lambda text: range(len(text)),
    "utf-16": lambda text: [unit for at, c in enumerate(text) for unit in ((at, None) if c > "\uffff" else (at,))],
    "graphemes": lambda text: [found.start() for found in regex.finditer(r"\X", text)],
}


class Mark(NamedTuple):
    """A span as the tool gives it."""

    start: int
    end: int
    label: str
    words: str | None = None


def best_countings(marked: Iterable[tuple[str, Sequence[Mark]]]) -> list[str]:
    """Those under which the most spans of a file make sense. One project counts in one way."""
    fitting = Counter(dict.fromkeys(COUNTINGS, 0))
    for text, marks in marked:
        for counting in COUNTINGS:
            fitting[counting] += sum(map(_fits, [text] * len(marks), marks, _spans(text, marks, counting)))
    return [counting for counting, count in fitting.items() if count == max(fitting.values())]


def placed(text: str, marks: Sequence[Mark], countings: Sequence[str], stated: bool) -> list[Span]:
    """Where the marks are in the text, if that is beyond doubt."""
    readings = {counting: _spans(text, marks, counting) for counting in (countings if stated else COUNTINGS)}
    spans: list[Span] = []
    for index, mark in enumerate(marks):
        found = {counting: reading[index] for counting, reading in readings.items()}
        likely = {found[counting] for counting in countings} - {None}
        # A careless selection may cut a word. That is held against it only where another counting is possible.
        if mark.words or len(set(found.values())) > 1:
            likely = {span for span in likely if _fits(text, mark, span)}
        if len(likely) != 1:
            raise _unplaced(text, mark, found)
        spans += filter(None, likely)
    return spans


def _spans(text: str, marks: Sequence[Mark], counting: str) -> list[Span | None]:
    """Without white space at their edges; None for one that holds nothing of the text."""
    starts = [*COUNTINGS[counting](text), len(text)] if marks else []
    spans: list[Span | None] = []
    for mark in marks:
        start, end = (starts[mark.start], starts[mark.end]) if 0 <= mark.start < mark.end < len(starts) else (0, 0)
        if start is None or end is None or not (words := text[start:end]).strip():
            spans.append(None)
        else:
            spans.append((end - len(words.lstrip()), start + len(words.rstrip())))
    return spans


def _fits(text: str, mark: Mark, span: Span | None) -> bool:
    if span is None:
        return False
    found = text[span[0] : span[1]]
    if mark.words:
        return _letters(found) == _letters(mark.words)
    return whole_words(text, *span) == span and any(map(str.isalnum, found))


def _letters(words: str) -> str:
    """Label Studio writes a line break as a backslash and an n, and runs of spaces as the browser shows them."""
    return "".join(words.replace("\\n", "").casefold().split())


def _unplaced(text: str, mark: Mark, found: dict[str, Span | None]) -> LabelError:
    offsets = f"offsets {mark.start}-{mark.end}"
    held = {counting: repr(text[span[0] : span[1]][:40]) for counting, span in found.items() if span}
    if not held:
        return LabelError(f"{offsets} hold no words of the text, which has {len(text)} characters.")
    if mark.words and not any(_fits(text, mark, span) for span in found.values()):
        return LabelError(f"{offsets} hold {next(iter(held.values()))}, not {mark.words!r:.60}.")
    choices = " or ".join(f"{words} in {counting}" for counting, words in held.items())
    return LabelError(
        f'{offsets} hold {choices}. Correct the span, or say how the file counts: add "offsets": "utf-16" '
        '(doccano\'s default), "graphemes" or "code-points" to one of its records.'
    )
