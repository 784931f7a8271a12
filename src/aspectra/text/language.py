"""Telling when a text is clearly in a language that the model does not read."""

import re
from collections import Counter
from collections.abc import Collection, Iterable

import pycld2

ANY_LANGUAGE = "*"
SAMPLE = 600  # characters from each end of a text
ENOUGH_WORDS = 8  # from here on, the detector's best guess is good enough
READABLE_SHARE = 30  # percent; a text with this much in a known language is analysed

# The detector refuses control characters and non-characters, and learns nothing from emoji.
_NOT_LANGUAGE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufdd0-\ufdef\ufffd-\U0010ffff]")
# It takes terse English for Scots, and has codes of its own for three others.
_CODES = {"sco": "en", "zh-Hant": "zh", "iw": "he", "jw": "jv"}


def is_foreign(text: str, languages: Collection[str]) -> bool:
    if ANY_LANGUAGE in languages:
        return False
    shares = _shares(text)
    return bool(shares) and sum(shares[language] for language in languages) < READABLE_SHARE


def main_languages(texts: Iterable[str]) -> list[str]:
    """The languages that at least one in twenty of the texts are written in."""
    counts = Counter(language for text in texts for language, _ in _shares(text).most_common(1))
    return [language for language, count in counts.most_common() if count * 20 >= counts.total()]


def _shares(text: str) -> Counter[str]:
    """The percentage of the text in each language; empty where that cannot be told."""
    sample = _NOT_LANGUAGE.sub(" ", text if len(text) <= 2 * SAMPLE else f"{text[:SAMPLE]} {text[-SAMPLE:]}")
    long_enough = len(sample.split(None, ENOUGH_WORDS)) >= ENOUGH_WORDS
    reliable, _, guesses = pycld2.detect(sample, isPlainText=True, bestEffort=long_enough)
    shares: Counter[str] = Counter()
    if reliable or long_enough:
        for _, code, percent, _ in guesses:
            if code != "un" and not code.startswith("xx"):
                shares[_CODES.get(code, code)] += percent
    # One letter of another script, as in a shrug emoticon, is enough for the detector to name a language.
    if shares and not long_enough and sum(c.isalpha() and c > "\u024f" for c in sample) in (1, 2):
        shares.clear()
    return shares
