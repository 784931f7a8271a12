"""Splitting a review into sentences."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

import nupunkt

# Boundaries that Punkt misses: line breaks, and a full stop whose space was lost ("cold.Service").
_HARD_BREAK = re.compile(r"[\n\r\v\f\x85\u2028\u2029]+|(?<=[a-z)]{2}[.!?])(?=[A-Z][a-z ']|I\b)|(?<=[!?]{2})(?=[A-Z])")
_INNER_STOP = re.compile(r"[.!?…]\S{0,8}\s+\S")
_WRAPPED_LINE = 50  # a line this long that runs on in lower case was wrapped, not ended

_STOP = re.compile(r"""(?P<marks>[.!?…。！？｡؟۔।]++)(?P<closers>["'”’»)）」』]*+)(?=(?P<gap>\s*+)(?P<next>\S))""")
_LAST_WORD = re.compile(r"\w+\Z")
_DOTTED_ORDINALS = ("de", "pl", "tr")  # "am 3. Mai"
_ABBREVIATIONS = {
    "es": "sr sra srta dr dra ud uds av avda aprox ej núm pág tel hab min",
    "pt": "sr sra dr dra av aprox ex obs tel min",
    "fr": "mme mlle mr dr st av env ex cf tél min",
    "de": "bzw bspw ca dr evtl ggf hr fr inkl zzgl nr sog st str std min mind max vgl bzgl zb eig",
    "it": "sig dott dr es ca ing avv tel min",
    "nl": "bijv bv ca dhr mevr dr evt incl excl nr ivm ipv mbt min",
    "pl": "np tzn tzw tj ul nr godz dr ok wg min szt tys ww",
    "ru": "ул руб мин тыс шт др напр см им кв",
    "tr": "dr vb vs örn cad sok dk no",
    "id": "dr jl no rp bpk tgl",
}


def sentence_spans(text: str, language: str | None = "en") -> list[tuple[int, int]]:
    """(start, end) of each sentence. Every character that is not white space is in exactly one."""
    spans: list[tuple[int, int]] = []
    for offset, block in _blocks(text):
        pieces = _english_pieces(block) if language in ("en", None) else _pieces(block, language)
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


def _english_pieces(block: str) -> Iterable[tuple[int, int]]:
    return nupunkt.sent_spans(block) if _INNER_STOP.search(block) else [(0, len(block))]


def _pieces(block: str, language: str | None) -> Iterable[tuple[int, int]]:
    """By rule, since Punkt's abbreviations are English: it would run on after the Spanish "no."."""
    ends = (stop.end() for stop in _STOP.finditer(block) if _ends_sentence(stop, language or ""))
    return pairwise([0, *ends, len(block)])


def _ends_sentence(stop: re.Match[str], language: str) -> bool:
    marks, gap, following = stop["marks"], stop["gap"], stop["next"]
    word = _LAST_WORD.search(stop.string, max(stop.start() - 12, 0), stop.start())
    before = word[0].lower() if word else ""
    if not marks.isascii() and marks.strip(".…"):
        return not stop["closers"].endswith(("」", "』")) or following not in "とっ"  # a quotation runs on
    if marks != "." and not marks.strip(".…"):
        return following.isupper()
    if marks == ".":
        is_initial = len(before) == 1 and before != before.upper() and before not in "èéя"
        is_ordinal = before.isdigit() and len(before) < 3 and (language in _DOTTED_ORDINALS or stop.start() < 3)
        if is_initial or is_ordinal or before in _ABBREVIATIONS.get(language, "").split():
            return False
    # Without a space it may be an address or a number, which would go on in small Latin letters or digits.
    return bool(gap) or (following.isalpha() and not following.islower() and not (following + before).isascii())


def _blocks(text: str) -> Iterator[tuple[int, str]]:
    start = line = 0
    for match in _HARD_BREAK.finditer(text):
        runs_on = match[0] in ("\n", "\r\n") and text[match.end() : match.end() + 1].islower()
        if not (runs_on and match.start() - line >= _WRAPPED_LINE):
            yield start, text[start : match.start()]
            start = match.end()
        line = match.end()
    yield start, text[start:]
