"""What the analyzer asks of a model and what it gets back. Offsets are relative to the passage."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from aspectra.results import Clause, Stance
from aspectra.runtime.tokens import Span

DIGITS = 4


class Passage(NamedTuple):
    """Usually one sentence. With `spans` the model judges those; with None it finds the terms itself."""

    text: str
    spans: tuple[Span, ...] | None = None
    stance: Stance = Stance.NONE
    heading: int = 0  # the characters of a heading such as "Cons:", which is no term and no opinion
    language: str | None = None


class Mention(NamedTuple):
    start: int
    end: int
    scores: list[float]
    overall: bool = False
    opinions: Sequence[Span] = ()


@dataclass(slots=True)
class Reading:
    mentions: list[Mention] = field(default_factory=list)  # one for each given span, in order
    sentence_scores: list[float] | None = None
    request: bool = False
    topics: dict[int, list[float]] = field(default_factory=dict)  # index of a topic that is present -> its scores
    clauses: list[Clause] = field(default_factory=list)
    vectors: bytes = b""


TopicPhrases = tuple[tuple[str, ...], ...]  # for each topic, the phrases that stand for it


class Model(Protocol):
    def read(self, passages: Sequence[Passage], topics: TopicPhrases) -> list[Reading]: ...


def probabilities(logits: Sequence[float], temperature: float = 1.0) -> list[float]:
    top = max(logits)
    weights = [math.exp((logit - top) / temperature) for logit in logits]
    total = sum(weights)
    return [round(weight / total, DIGITS) for weight in weights]
