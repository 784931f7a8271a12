"""Text that nobody wrote: placeholders for a missing answer, and labels that a site puts before each review."""

import re
from collections import Counter
from collections.abc import Iterable

_PLACEHOLDER = re.compile(
    r"[\s\-–—_.?/*#\[(<]*(n\s?[./\\]?\s?a|none|null|nil|nan|blank|x+|skipped|unanswered|deleted|removed|-99"
    r"|not (applicable|answered|provided)|(did ?n[o'’]t|declined to) (answer|respond|comment)"
    r"|no (answer|comments?|response|review( text)?|text|negative|positive)( (given|provided|available))?"
    r"|there are no comments available for this review|this (guest|user) didn['’]t leave a comment"
    r"|the user didn['’]t write a review,? and has left just a rating)?[\s.!\])>]*",
    re.IGNORECASE,
)
_SET_APART = re.compile(r"\s*(?:[^|\n.!?]{1,40}\||\[[^\]\n]{1,80}\]|\([^)\n]{1,40}\))\s*")
_RUN_IN = re.compile(r"\s*[^:\n.!?]{1,40}?(?::\s|\s[-–—•·]\s|\n)\s*")


def is_placeholder(text: str) -> bool:
    return len(text) < 80 and bool(_PLACEHOLDER.fullmatch(text))


def _label_key(match: re.Match[str]) -> str:
    return " ".join(re.findall(r"\w+", match[0].lower()))


def common_labels(texts: Iterable[str]) -> frozenset[str]:
    """The openings, such as "✅ Trip Verified |", that too many different texts share for their writers to have chosen.

    Writers seldom start with a bar or a bracket, but often with "Update:", so that needs a larger share.
    """
    distinct = {text for text in texts if text.strip()}
    labels = set()
    for pattern, fewest in ((_SET_APART, 2), (_RUN_IN, max(5, len(distinct) // 4))):
        counts = Counter(_label_key(match) for text in distinct if (match := pattern.match(text)))
        labels |= {label for label, count in counts.items() if count >= fewest}
    return frozenset(labels)


def text_start(text: str, labels: frozenset[str]) -> int:
    """Where the writer's own words start."""
    for pattern in (_SET_APART, _RUN_IN):
        match = pattern.match(text)
        if match and match.end() < len(text):
            label = _label_key(match)
            if label in labels or ("verified" in label.split() and len(label.split()) <= 3):
                return match.end()
    return 0
