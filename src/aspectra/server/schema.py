"""The service's requests and answers, as OpenAPI describes them."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, StrictInt, StrictStr

from aspectra.results import Aspect, Clause, Sentence, Stance, Status, Topic
from aspectra.topics import LONGEST_PHRASE

MOST_OPTIONS, MOST_HINTS = 100, 20
LONGEST_QUESTION = 1000  # characters

# Terms and the question are repeated in every text's answer, so their length is limited.
_Term = Annotated[StrictStr, Field(max_length=LONGEST_PHRASE)]
_Question = Annotated[StrictStr, Field(max_length=LONGEST_QUESTION)]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class HintedTopic(_Strict):
    name: StrictStr
    hints: Annotated[list[StrictStr], Field(max_length=MOST_HINTS)] = []


class _Options(_Strict):
    aspects: Annotated[list[_Term | tuple[StrictInt, StrictInt]], Field(max_length=MOST_OPTIONS)] | None = Field(
        None, description="Judge just these terms and [start, end] spans. Offsets count Unicode code points."
    )
    topics: Annotated[list[StrictStr | HintedTopic], Field(max_length=MOST_OPTIONS)] | None = Field(
        None, description="Also look for these themes."
    )
    question: _Question | None = Field(None, description="What the writers were asked.")
    stance: Stance | None = Field(None, description="How to understand the question. By default the model judges.")
    languages: Annotated[list[StrictStr], Field(max_length=MOST_OPTIONS)] | None = Field(
        None, description="Skip texts in any other language.", examples=[["en", "de"]]
    )


class OneText(_Options):
    text: StrictStr | None = Field(examples=["Great pizza, but the service was slow."])


class ManyTexts(_Options):
    texts: list[StrictStr | None] = Field(fail_fast=True)


class Result(BaseModel):
    """The same as a line of a result file."""

    format: int
    model: dict[str, str]
    source: str
    row: int
    column: str
    question: str | None
    stance: Stance = Stance.NONE
    asked: dict[str, Any]
    text: str
    status: Status
    language: str | None = Field(description="An ISO 639-1 code.")
    aspects: list[Aspect]
    sentences: list[Sentence]
    topics: list[Topic]
    clauses: list[Clause] = Field([], description="Absent if the model finds no clauses.")
    fields: dict[str, Any]


class Results(BaseModel):
    results: list[Result]


class Problem(BaseModel):
    detail: str
