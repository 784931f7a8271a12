"""A labelled text. Throughout, `None` means unknown, which is not the same as false or empty."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from aspectra.results import SentenceSentiment, Sentiment
from aspectra.runtime.tokens import Span as Span


@dataclass(frozen=True, slots=True)
class AspectLabel:
    """A term. Without a sentiment (its labels conflict) it is still a term."""

    start: int
    end: int
    sentiment: Sentiment | None
    overall: bool | None = None
    opinions: tuple[Span, ...] | None = None

    @property
    def span(self) -> Span:
        return self.start, self.end


@dataclass(frozen=True, slots=True)
class SentenceLabel:
    start: int
    end: int
    sentiment: SentenceSentiment | None = None
    request: bool | None = None


@dataclass(frozen=True, slots=True)
class TopicLabel:
    """A topic that the text is about: somewhere in it, or in the sentence at `span`."""

    name: str
    sentiment: Sentiment | None
    span: Span | None = None


@dataclass(frozen=True, slots=True)
class Example:
    text: str
    aspects: tuple[AspectLabel, ...] | None = None
    sentences: tuple[SentenceLabel, ...] = ()
    topics: tuple[TopicLabel, ...] | None = None
    topics_checked: tuple[str, ...] = ()  # any of these that is not in `topics` is absent
    all_terms: bool = True  # false where only some terms were asked about


def text_key(text: str) -> str:
    """Lower-cased letters and digits: equal for the raw and the tokenised copy of a sentence."""
    return "".join(filter(str.isalnum, text.lower()))


def fingerprint(text: str) -> int:
    return zlib.crc32(text_key(text).encode())


def is_held_out(text: str, share: float) -> bool:
    """A split that puts a sentence on the same side in every set that contains it."""
    return fingerprint(text) % 1000 < share * 1000


def split_off(examples: Sequence[Example], share: float, seed: int = 0) -> tuple[list[Example], list[Example]]:
    """(the rest, `share` of the distinct texts). Copies of a text stay together."""
    keys = sorted({text_key(example.text) for example in examples})
    held = set(Random(seed).sample(keys, round(share * len(keys))))
    return [e for e in examples if text_key(e.text) not in held], [e for e in examples if text_key(e.text) in held]
