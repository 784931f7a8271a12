"""A review as its reader saw it: HTML breaks and entities resolved, with a way back to the original offsets."""

import html
import re
from bisect import bisect_left, bisect_right

_SURROGATE = re.compile("[\ud800-\udfff]")
_BREAKS = "br|p|div|li|ul|ol|h[1-6]|hr|blockquote|tr|td|table"
_STYLES = "a|b|i|u|em|strong|span|font|img|sup|sub|small"
_ATTRIBUTES = r"(?:\s[\w-]{1,30}=[^<>]{0,500})?\s?/?"
# A line break that an export wrote as a backslash and an n. Before a small letter it may be a path: C:\new.
_ESCAPED_BREAK = r"(?:\\r)?\\n(?-i:(?![a-z])|(?<=[.!?\s]\\n))"
_MARKUP = re.compile(
    rf"(?P<gap>(?:<|&lt;)/?(?:{_BREAKS}){_ATTRIBUTES}(?:>|&gt;)|{_ESCAPED_BREAK})|(?P<style></?(?:{_STYLES}){_ATTRIBUTES}>)"
    r"|&(?:amp;)?(?P<entity>#\d{1,7}|#x[\da-f]{1,6}|[a-z]{2,8});",
    re.IGNORECASE,
)


def without_surrogates(text: str) -> str:
    """The same length, without the half pairs that UTF-8 (and so the tokenizer) cannot hold."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


class Readable:
    """`text` is what the model reads; `original` is what offsets refer to."""

    __slots__ = ("_ends", "_starts", "original", "text")

    def __init__(self, original: str) -> None:
        self.original = original
        self.text = without_surrogates(original)
        # For each character of `text`, where it starts and ends in the original; empty if nothing moved.
        self._starts: list[int] = []
        self._ends: list[int] = []
        if ("<" in original or "&" in original or "\\n" in original) and _MARKUP.search(original):
            self._resolve_markup()

    def to_original(self, start: int, end: int) -> tuple[int, int]:
        return (self._starts[start], self._ends[end - 1]) if self._starts else (start, end)

    def from_original(self, start: int, end: int) -> tuple[int, int]:
        """Empty for a span that lies wholly inside a tag."""
        return (bisect_right(self._ends, start), bisect_left(self._starts, end)) if self._starts else (start, end)

    def _resolve_markup(self) -> None:
        pieces = []

        def keep(start: int, end: int) -> None:
            pieces.append(self.text[start:end])
            self._starts.extend(range(start, end))
            self._ends.extend(range(start + 1, end + 1))

        position = 0
        for match in _MARKUP.finditer(self.text):
            shown = "\n\n" if match["gap"] else "" if match["style"] else html.unescape(f"&{match['entity']};")
            if match["entity"] and len(shown) > 2:  # no entity after all, as in "R&Bfans;"
                continue
            keep(position, match.start())
            pieces.append(shown)
            self._starts.extend([match.start()] * len(shown))
            self._ends.extend([match.end()] * len(shown))
            position = match.end()
        keep(position, len(self.text))
        self.text = "".join(pieces)
