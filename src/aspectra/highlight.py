"""An analysis with its terms and opinion words marked, for a notebook, a terminal or the report."""

import html
import re
from collections.abc import Iterable, Mapping
from typing import Any

Pieces = list[list[str]]  # [text], or [text, role] where the role is a sentiment or "opinion"

SIGNS = {"negative": "-", "neutral": "=", "positive": "+"}  # ASCII, since Windows redirects output in a code page
_BACKGROUNDS = {"negative": "#fde3d0", "neutral": "#e6e8eb", "positive": "#d7e7fb"}
_TERMINAL = {"negative": "bold dark_orange", "neutral": "bold", "positive": "bold dodger_blue1", "opinion": "underline"}
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_RIGHT_TO_LEFT_END = re.compile("(?<=[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc])(?=[”:,]|$)")


def left_to_right(line: str) -> str:
    """For an English line that names something in Arabic, which would otherwise take the figures after it along."""
    return _RIGHT_TO_LEFT_END.sub("\u200e", line)


def printable(text: str) -> str:
    """Without the control characters through which a review could command a terminal."""
    return _UNPRINTABLE.sub("\ufffd", text.replace("\r\n", "\n"))


def marked_pieces(text: str, aspects: Iterable[Mapping[str, Any]], start: int = 0, end: int | None = None) -> Pieces:
    """text[start:end] cut at each term and opinion. Of two marks that overlap, the earlier stands."""
    end = len(text) if end is None else end
    marks = set()
    for aspect in aspects:
        marks.add((aspect["start"], False, aspect["end"], aspect["sentiment"]))
        marks.update((opinion["start"], True, opinion["end"], "opinion") for opinion in aspect["opinions"])
    pieces = []
    for first, _, last, role in sorted(marks):
        if start <= first and last <= end:
            pieces += [[text[start:first]], [text[first:last], role]]
            start = last
    return [piece for piece in [*pieces, [text[start:end]]] if piece[0]]


def _remarks(analysis: Mapping[str, Any]) -> list[str]:
    status = [] if analysis["status"] == "ok" else [analysis["status"].replace("_", " ")]
    return status + [f"{topic['name']} {SIGNS[topic['sentiment']]}" for topic in analysis["topics"]]


def as_plain(analysis: Mapping[str, Any]) -> str:
    words = (
        f"[{text} {SIGNS[role[0]]}]" if role and role[0] in SIGNS else text
        for text, *role in marked_pieces(analysis["text"], analysis["aspects"])
    )
    return printable("".join(words) + "".join(f" ({remark})" for remark in _remarks(analysis)))


def as_html(analysis: Mapping[str, Any]) -> str:
    parts = []
    for text, *role in marked_pieces(analysis["text"], analysis["aspects"]):
        safe = html.escape(printable(text))
        if role == ["opinion"]:
            safe = f"<u>{safe}</u>"
        elif role:
            style = f"background:{_BACKGROUNDS[role[0]]};color:#111;border-radius:3px;padding:0 3px"
            safe = f'<mark style="{style}" title="{role[0]}">{safe} <b>{SIGNS[role[0]]}</b></mark>'
        parts.append(safe)
    parts += [f" <small>({html.escape(printable(remark))})</small>" for remark in _remarks(analysis)]
    style = "white-space:pre-wrap;line-height:1.7"
    return f'<p dir="auto" class="tex2jax_ignore mathjax_ignore" style="{style}">{"".join(parts)}</p>'


def as_rich(analysis: Mapping[str, Any]) -> Any:
    from rich.text import Text

    shown = Text()
    for text, *role in marked_pieces(analysis["text"], analysis["aspects"]):
        sign = f"({SIGNS[role[0]]})" if role and role[0] in SIGNS else ""
        shown.append(printable(text) + sign, _TERMINAL[role[0]] if role else None)
    return shown.append(printable("".join(f" ({remark})" for remark in _remarks(analysis))), "dim")
