"""Cutting a sentence into clauses, each short enough to say one thing."""

import re

_JOINERS = (
    "but|and|although|though|however|whereas|while|because|except|yet|plus|so that|so(?= (?:i|we|it|you|they)\\b)"
)
_MARKS = r"[,;:](?!(?<=\d.)\d|/)|[()\[\]|•…—，、；：]|\.{2,}|\s[-–&+]\s|[!?]+(?=\w)"
_CUT = re.compile(rf"{_MARKS}|\b(?:{_JOINERS})(?![\w/-])", re.IGNORECASE)
_WORD = re.compile(r"[\w'’]+")
_LEADING = re.compile(rf"(?:[\s,;:.()\[\]|•…—–&+*>!?，、；：-]|\b(?:{_JOINERS})\b|\d{{1,2}}[.)]\s)*", re.IGNORECASE)
_TRAILING = " \t\r\n,;:.([|•…—–&+-!，、；："
FEWEST_WORDS = 2
FEWEST_AFTER_AND = 3  # "bed and breakfast" and "rude and very slow" are one thing


def clause_spans(sentence: str) -> list[tuple[int, int]]:
    """(start, end) of each clause, without the commas and conjunctions between them. There is always at least one."""
    cuts = list(_CUT.finditer(sentence))
    spans: list[tuple[int, int]] = []
    start = words = position = 0
    for cut, following in zip(cuts, [*(cut.start() for cut in cuts[1:]), len(sentence)], strict=False):
        words += len(_WORD.findall(sentence, position, cut.start()))
        position = cut.end()
        needed = FEWEST_AFTER_AND if cut[0].strip().lower() in ("and", "&") else FEWEST_WORDS
        long_enough = words >= FEWEST_WORDS and len(_WORD.findall(sentence, position, following)) >= needed
        if long_enough or (words and cut[0].lower() == "but"):  # "Cheap but noisy"
            spans.append(_trimmed(sentence, start, cut.start()))
            start, words = position, 0
    spans.append(_trimmed(sentence, start, len(sentence)))
    return [(start, end) for start, end in spans if start < end] or [(0, len(sentence))]


def _trimmed(sentence: str, start: int, end: int) -> tuple[int, int]:
    leading = _LEADING.match(sentence, start, end)
    start = leading.end() if leading else start
    return start, start + len(sentence[start:end].rstrip(_TRAILING))
