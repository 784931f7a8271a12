"""What an analysis returns. Offsets are Python string indices into the text exactly as given."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from aspectra import highlight

Sentiment = Literal["negative", "neutral", "positive"]
SentenceSentiment = Literal["negative", "neutral", "positive", "mixed"]
Status = Literal["ok", "empty", "unsupported_language", "too_long"]

SENTIMENTS: tuple[Sentiment, ...] = ("negative", "neutral", "positive")
SENTENCE_SENTIMENTS: tuple[SentenceSentiment, ...] = (*SENTIMENTS, "mixed")


@dataclass(frozen=True, slots=True)
class Opinion:
    """The words that carry an aspect's sentiment."""

    text: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Aspect:
    """One mention of something that the writer talks about, and how they feel about it."""

    term: str
    start: int
    end: int
    sentiment: Sentiment
    confidence: float
    scores: dict[Sentiment, float]
    overall: bool = False
    opinions: tuple[Opinion, ...] = ()


@dataclass(frozen=True, slots=True)
class Sentence:
    """A sentence's own sentiment, and whether it asks for a change."""

    start: int
    end: int
    sentiment: SentenceSentiment
    confidence: float
    request: bool


@dataclass(frozen=True, slots=True)
class Topic:
    """A sentence that is about one of the topics asked for."""

    name: str
    sentiment: Sentiment
    confidence: float
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Analysis:
    """Everything found in one text."""

    text: str
    status: Status
    aspects: tuple[Aspect, ...] = ()
    sentences: tuple[Sentence, ...] = ()
    topics: tuple[Topic, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        """Plain lists and dicts, as in a result file."""
        return {
            "text": self.text,
            "status": self.status,
            "aspects": [
                _fields(aspect) | {"scores": dict(aspect.scores), "opinions": [_fields(o) for o in aspect.opinions]}
                for aspect in self.aspects
            ],
            "sentences": [_fields(sentence) for sentence in self.sentences],
            "topics": [_fields(topic) for topic in self.topics],
        }

    def _repr_html_(self) -> str:
        return highlight.as_html(self.to_dict())

    def __rich__(self) -> Any:
        return highlight.as_rich(self.to_dict())

    def __str__(self) -> str:
        return highlight.as_plain(self.to_dict())

    @classmethod
    def from_dict(cls, record: Mapping[str, Any]) -> "Analysis":
        """The inverse of `to_dict`; other keys are ignored, so a line of a result file will do."""
        return cls(
            record["text"],
            record["status"],
            tuple(
                Aspect(**aspect | {"opinions": tuple(Opinion(**opinion) for opinion in aspect["opinions"])})
                for aspect in record["aspects"]
            ),
            tuple(Sentence(**sentence) for sentence in record["sentences"]),
            tuple(Topic(**topic) for topic in record["topics"]),
        )


def _fields(result: Any) -> dict[str, Any]:
    # dataclasses.asdict deep-copies every value, which costs ten times as much.
    return {name: getattr(result, name) for name in result.__slots__}
