"""Reading a column of ratings: numbers, fractions, stars, words or thumbs."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from aspectra.errors import AspectraError

Scale = tuple[float, float]  # worst, best
THUMBS: Scale = (0, 1)

_NUMBER = r"-?\d{1,9}(?:[.,]\d+)?(?:e[-+]?\d\d?)?"
_LEADING = re.compile(
    rf"(?:rated:? |rating:? |stars? )?({_NUMBER})"
    rf"(?:(?: stars?)? ?(?:/|out of|of|von|sur|de|su|van) ?({_NUMBER})(?: \D*)?| ?(%)|(?:[ \-–=:(★⭐*]\D*)?)"
)
_TRAILING = re.compile(rf"\D+[ (]({_NUMBER})\)?")  # "Very satisfied (5)"
_STARS = re.compile(r"([★⭐🌟*]+)(½?)☆*|()(½)☆*")
_NUMERALS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_NUMERAL = re.compile(rf"\b({'|'.join(_NUMERALS)})\b")

_UNRATED = {"", "-", "n/a", "na", "none", "null", "nan", "offered", "unoffered", "not offered", "not applicable"}
_UP = {"true", "yes", "y", "up", "thumbs up", "👍", "good", "positive", "like", "liked", "recommended", "1"}
_DOWN = {"false", "no", "n", "down", "thumbs down", "👎", "bad", "negative", "dislike", "disliked", "not recommended"}
_DOWN |= {"0", "-1"}

# How far a word is from neutral. Only the order matters, and that 2 is the end of a five-point scale.
_WORDS = {"excellent": 2.2, "outstanding": 2.2, "great": 1.4, "terrible": -2.2, "awful": -2.2}
_WORDS |= dict.fromkeys(("good", "satisfied", "happy", "likely", "positive"), 1.0)
_WORDS |= dict.fromkeys(("average", "fair", "ok", "okay", "neutral"), 0.0)
_WORDS |= dict.fromkeys(("bad", "poor", "dissatisfied", "unsatisfied", "unhappy", "unlikely", "negative"), -1.0)
_DEGREES = {"": 1, "extremely": 2.1, "completely": 2.1, "highly": 2, "very": 2, "mostly": 1.2, "moderately": 0.9}
_DEGREES |= {"fairly": 0.8, "quite": 0.8, "somewhat": 0.8, "slightly": 0.6}
_DEGREES |= {"not so": -0.8, "not very": -0.8, "not": -1, "not at all": -2.1}


@dataclass(frozen=True)
class Ratings:
    values: dict[str, float]  # for each cell that is a rating; higher is better, whichever way the scale runs
    scale: Scale

    def on(self, scale: Scale) -> dict[str, float]:
        """The values stretched to another scale, for files that rate differently."""
        stretch = (max(scale) - min(scale)) / (max(self.scale) - min(self.scale))
        return {cell: min(scale) + (value - min(self.scale)) * stretch for cell, value in self.values.items()}


class _Mark(NamedTuple):
    value: float
    out_of: float | None = None


def parse_scale(scale: str) -> Scale:
    match = re.fullmatch(r"\s*(-?\d+(?:\.\d+)?)\s*(?:-|to|:|\.\.)\s*(-?\d+(?:\.\d+)?)\s*", scale)
    if not match or float(match[1]) == float(match[2]):
        raise AspectraError(f"--rating-scale is WORST-BEST, such as 1-5, or 5-1 where 1 is best; not {scale!r}.")
    return float(match[1]), float(match[2])


def read_ratings(counts: Mapping[str, int], scale: Scale | None = None) -> Ratings | None:
    """`counts` has the number of rows for each cell. None unless most of the filled rows hold a rating."""
    texts = {cell: text for cell in counts if (text := _plain(cell)) not in _UNRATED}
    filled = sum(counts[cell] for cell in texts)
    readings = (_thumbs(texts, scale), _numbers(texts, counts, scale), _words(texts))
    return next((found for found in readings if found and 2 * sum(counts[c] for c in found.values) > filled), None)


def _plain(cell: str) -> str:
    # Variation selectors and skin tones do not change what an emoji says.
    text = re.sub("[\ufe0f\U0001f3fb-\U0001f3ff]", "", cell[:80])
    text = "½".join(unicodedata.normalize("NFKC", part) for part in text.split("½"))
    return " ".join(text.lower().replace("_", " ").rstrip(".").split())


def _thumbs(texts: Mapping[str, str], scale: Scale | None) -> Ratings | None:
    said = {cell: text.split(",")[0].removesuffix(".0") for cell, text in texts.items()}  # "Good, I'm satisfied"
    seen = set(said.values())
    numeric = any(text[-1:].isdigit() for text in seen)
    if not seen <= _UP | _DOWN or seen == {"1"} or (numeric and (scale or any("," in t for t in texts.values()))):
        return None
    return Ratings({cell: float(text in _UP) for cell, text in said.items()}, THUMBS)


def _numbers(texts: Mapping[str, str], counts: Mapping[str, int], scale: Scale | None) -> Ratings | None:
    marks = {cell: mark for cell, text in texts.items() if (mark := _mark(text))}
    denominators, bare = Counter[float](), Counter[float]()
    for cell, mark in marks.items():
        if mark.out_of:
            denominators[mark.out_of] += counts[cell]
        else:
            bare[mark.value] += counts[cell]
    given = scale is not None
    if not given and denominators.total() > bare.total():
        top = denominators.most_common(1)[0][0]
        scale = (1 if top <= 7 else 0), top
    scale = scale or _usual_scale(bare)
    if scale is None:
        return None
    low, high = min(scale), max(scale)
    values = {cell: mark.value * high / mark.out_of if mark.out_of else mark.value for cell, mark in marks.items()}
    if not given:  # half a star is a rating, and so is 0/5, though a bare 0 is a code
        low = min([low, *(v for cell, v in values.items() if v > 0 or (v == 0 and marks[cell].out_of))])
        scale = low, high
    backwards = scale[0] > scale[1]
    return Ratings({c: low + high - v if backwards else v for c, v in values.items() if low <= v <= high}, scale)


def _mark(text: str) -> _Mark | None:
    if match := _STARS.fullmatch(text.replace(" ", "")):
        return _Mark(len(match[1] or "") + (0.5 if "½" in text else 0))
    text = _NUMERAL.sub(lambda match: str(_NUMERALS.index(match[1])), text)
    text = re.sub(r"(?<=\d)(?: ?½| 1/2| and a half)", ".5", text)
    if match := _LEADING.fullmatch(text):
        out_of = 100 if match[3] else _float(match[2]) if match[2] else None
        return _Mark(_float(match[1]), out_of) if out_of is None or out_of > 1 else None
    match = _TRAILING.fullmatch(text)
    return _Mark(_float(match[1])) if match else None


def _float(number: str) -> float:
    return float(number.replace(",", "."))


def _usual_scale(numbers: Counter[float]) -> Scale | None:
    """The smallest usual scale that the ratings fill. A stray 0, 6, 9 or 99 beside 1-5 is a code, not a rating."""

    def share(low: float, high: float) -> float:
        return sum(count for number, count in numbers.items() if low <= number <= high) / (numbers.total() or 1)

    if share(0.01, 0.49) + share(0.51, 0.99) > 0.2:  # probabilities, or a model's scores
        return None
    for low, high, beyond in ((1, 5, (6.01, 8.99)), (1, 7, (7.01, 8.99)), (0, 10, (11, 87)), (0, 100, (101, 887))):
        if share(low / 2, high) >= 0.6 and share(*beyond) < 0.005 and (high >= 10 or share(10, 10) < 0.03):
            return low, high
    return None


def _words(texts: Mapping[str, str]) -> Ratings:
    """Five or more different steps are numbered in their order; fewer are placed on a scale of five."""
    levels = {cell: level for cell, text in texts.items() if (level := _level(text)) is not None}
    steps = sorted(set(levels.values()))
    if len(steps) >= 5:
        return Ratings({cell: steps.index(level) + 1.0 for cell, level in levels.items()}, (1, len(steps)))
    return Ratings({cell: 3.0 + round(level) for cell, level in levels.items()}, (1, 5))


def _level(text: str) -> float | None:
    if text.startswith("neither "):
        return 0.0
    degree, _, word = text.rpartition(" ")
    return max(-2.4, min(2.4, _DEGREES[degree] * _WORDS[word])) if degree in _DEGREES and word in _WORDS else None
