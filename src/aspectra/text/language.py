"""Which language a text is in. recipes/languages.py trains the table, and docs/languages.md has its scores."""

import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

ANY_LANGUAGE = "*"
TABLE = Path(__file__).with_name("languages.npz")
BUCKETS = 2**16
SAMPLE = 400  # characters from each end of a text
# An expected language that is at least this likely is taken to be the text's. A lone word is often a name or a dish.
DOUBT, DOUBT_OF_ONE_WORD = 0.1, 0.02
PLAIN_SHARE = 0.25  # a text is English if this share of its letters is in words that only English has
SEVERAL = 3  # with this many such words, half that share will do
# Where another model reads English too, the English one gets only what leaves no doubt.
SURE_SHARE = 0.5  # of plain English, at which the classifier is not asked
SURE, SURE_OF_ONE_WORD = 0.8, 0.3  # a lone word that could be English mostly means the same there: "terrible"
MIXED = 0.25  # the share of a text's letters in doubtful sentences, from which on it is not just English

_WORD = re.compile(r"[^\W\d_]{1,20}(?:'[^\W\d_]{1,20})?")
_SENTENCE_END = re.compile(r"[.!?\n。！？؟|]+| / ")
_FILLER = re.compile(r"([a-z])\1*")  # what people type to get past a required field


class _Table(NamedTuple):
    """A linear classifier on the hashed runs of letters in each word."""

    codes: list[str]
    vectors: NDArray[np.int8]  # [BUCKETS, width]
    weights: NDArray[np.float32]  # [width, languages]
    bias: NDArray[np.float32]


def language_of(text: str, expected: Collection[str] = ("en",)) -> str | None:
    """An ISO 639-1 code, or None for a text without words. The `expected` languages get the benefit of the doubt."""
    words = words_of(text)
    if all(map(_FILLER.fullmatch, words)):
        return None
    if ("en" in expected or ANY_LANGUAGE in expected) and _is_plainly_english(words):
        return "en"
    return _likeliest(words, expected)


def language_among(text: str, expected: Collection[str]) -> tuple[str | None, bool]:
    """The language, where English is one of several expected, and whether the text can be left to an English model."""
    words = words_of(text)
    if all(map(_FILLER.fullmatch, words)):
        return None, True
    if _plain_share(words) >= SURE_SHARE or not _is_doubtful(text):
        return "en", True
    language = _likeliest(words, expected)
    if language not in expected and _is_plainly_english(words):  # no model reads the rest
        return "en", True
    return language, False


def is_foreign(language: str | None, readable: Collection[str]) -> bool:
    """Whether a model that reads these languages skips a text in that one."""
    if language is None or language in readable:
        return False
    # A language that the table lacks could be taken for any other, so its model skips nothing. Nor does ANY_LANGUAGE.
    return set(readable) <= set(_table().codes)


def main_languages(texts: Iterable[str]) -> list[str]:
    """The languages that at least one in twenty of the texts are written in."""
    counts = Counter(filter(None, map(language_of, texts)))
    return [language for language, count in counts.most_common() if count * 20 >= counts.total()]


def words_of(text: str) -> list[str]:
    sample = _sample(text)
    if sample.isascii():
        return _WORD.findall(sample.lower())
    words = _WORD.findall(unicodedata.normalize("NFKC", sample).replace("İ", "i").replace("’", "'").casefold())
    # A lone letter of another alphabet is most often part of an emoticon.
    return [word for word in words if len(word) > 1 or not "\u024f" < word < "\u3400"]


def buckets_of(word: str) -> list[int]:
    padded = f" {word} "
    runs = [padded[start : start + size] for size in (2, 3, 4) for start in range(len(padded) - size + 1)]
    return [zlib.crc32(run.encode()) % BUCKETS for run in (*word, *runs, f"<{word}>")]


def _sample(text: str) -> str:
    return text if len(text) <= 2 * SAMPLE else f"{text[:SAMPLE]} {text[-SAMPLE:]}"


def _likeliest(words: Sequence[str], expected: Collection[str]) -> str:
    chances = _chances(words)
    wanted = [code for code in expected if code in chances]
    likely_enough = sum(chances[code] for code in wanted) >= (DOUBT if len(words) > 1 else DOUBT_OF_ONE_WORD)
    return max(wanted if likely_enough else chances, key=chances.__getitem__)


def _is_doubtful(text: str) -> bool:
    """Whether a text may be in another language than English, wholly or in part."""
    sentences = list(filter(None, map(words_of, _SENTENCE_END.split(_sample(text)))))
    longer = [words for words in sentences if len(words) > 1]
    doubtful = [words for words in longer or sentences if not _is_surely_english(words, alone=len(longer) < 2)]
    return sum(map(_letters, doubtful)) >= MIXED * sum(map(_letters, sentences))


def _is_surely_english(words: Sequence[str], alone: bool) -> bool:
    """One of several sentences gets the benefit of the doubt, as the name of a dish does."""
    if _plain_share(words) >= (SURE_SHARE if alone else PLAIN_SHARE):
        return True
    return _chances(words)["en"] >= (SURE_OF_ONE_WORD if len(words) == 1 else SURE if alone else DOUBT)


def _letters(words: Iterable[str]) -> int:
    return len("".join(words))


def _plain_share(words: Sequence[str]) -> float:
    return _letters(filter(_plain_english().__contains__, words)) / _letters(words)


def _chances(words: Sequence[str]) -> dict[str, float]:
    table = _table()
    scores = np.sum(list(map(_vector, words)), axis=0) / len(words) ** 0.5 @ table.weights + table.bias
    odds = np.exp(scores - scores.max())
    return dict(zip(table.codes, (odds / odds.sum()).tolist(), strict=True))


def _is_plainly_english(words: Sequence[str]) -> bool:
    """Spares most English texts the classifier, and keeps one that is only partly English."""
    plain = list(filter(_plain_english().__contains__, words))
    return _letters(plain) / _letters(words) >= (PLAIN_SHARE if len(plain) < SEVERAL else PLAIN_SHARE / 2)


@lru_cache(maxsize=20_000)
def _vector(word: str) -> NDArray[np.float32]:
    buckets = buckets_of(word)
    vector: NDArray[np.float32] = _table().vectors[buckets].sum(axis=0, dtype=np.float32) / len(buckets) ** 0.5
    return vector


@cache
def _plain_english() -> frozenset[str]:
    with np.load(TABLE) as stored:
        return frozenset(stored["plain_english"].tolist())


@cache
def _table() -> _Table:
    with np.load(TABLE) as stored:
        return _Table(stored["codes"].tolist(), stored["vectors"], stored["weights"], stored["bias"])
