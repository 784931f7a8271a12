"""What an analysis returns. Offsets are Python string indices into the text exactly as given."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, Any, Literal

from aspectra import highlight

if TYPE_CHECKING:
    import numpy
    from numpy.typing import NDArray

Sentiment = Literal["negative", "neutral", "positive"]
SentenceSentiment = Literal["negative", "neutral", "positive", "mixed"]
Status = Literal["ok", "empty", "unsupported_language", "too_long"]
Kind = Literal["problem", "strength", "request"]

SENTIMENTS: tuple[Sentiment, ...] = ("negative", "neutral", "positive")
SENTENCE_SENTIMENTS: tuple[SentenceSentiment, ...] = (*SENTIMENTS, "mixed")
KINDS: tuple[Kind, ...] = ("problem", "strength", "request")
VECTOR_SIZE = 128


class Stance(StrEnum):
    """What a question asks for. It settles the answers that say neither good nor bad, such as "Breakfast"."""

    NONE = "neutral"
    LIKES = "likes"
    DISLIKES = "dislikes"
    WISHES = "wishes"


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
class Clause:
    """A part of a sentence that says one thing. "Very disappointed" is not `specific`; "it just closes" is."""

    start: int
    end: int
    sentiment: Sentiment
    confidence: float
    request: bool
    specific: bool

    @property
    def kind(self) -> Kind | None:
        """The kind of point that the clause can make."""
        if not self.specific or self.sentiment == "neutral":
            return None
        if self.request:
            return "request"
        return "problem" if self.sentiment == "negative" else "strength"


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
    clauses: tuple[Clause, ...] = ()
    language: str | None = None
    vectors: bytes = field(default=b"", repr=False, compare=False)  # VECTOR_SIZE int8 values for each clause

    def clause_vectors(self) -> "NDArray[numpy.int8]":
        """The meaning of each clause: [clauses, 128]. Comparable only within one model, or the shipped pair."""
        return as_vectors(self.vectors)

    def to_dict(self) -> dict[str, Any]:
        """Plain lists and dicts, as in a result file."""
        return {
            "text": self.text,
            "status": self.status,
            "language": self.language,
            "aspects": [
                _fields(aspect) | {"scores": dict(aspect.scores), "opinions": [_fields(o) for o in aspect.opinions]}
                for aspect in self.aspects
            ],
            "sentences": [_fields(sentence) for sentence in self.sentences],
            "topics": [_fields(topic) for topic in self.topics],
            "clauses": [_fields(clause) for clause in self.clauses],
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
            tuple(Clause(**clause) for clause in record.get("clauses", ())),
            record.get("language"),
        )


def _fields(result: Any) -> dict[str, Any]:
    # dataclasses.asdict deep-copies every value, which costs ten times as much.
    return {name: getattr(result, name) for name in result.__slots__}


def as_vectors(stored: bytes) -> "NDArray[numpy.int8]":
    import numpy

    return numpy.frombuffer(stored, numpy.int8).reshape(-1, VECTOR_SIZE)
