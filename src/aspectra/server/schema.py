"""The service's requests and answers, as OpenAPI describes them."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, StrictInt, StrictStr

from aspectra.results import Aspect, Sentence, Status, Topic

MOST_OPTIONS = 100


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class HintedTopic(_Strict):
    name: StrictStr
    hints: Annotated[list[StrictStr], Field(max_length=20)] = []


class _Options(_Strict):
    aspects: Annotated[list[StrictStr | tuple[StrictInt, StrictInt]], Field(max_length=MOST_OPTIONS)] | None = Field(
        None, description="Judge just these terms and [start, end] spans. Offsets count Unicode code points."
    )
    topics: Annotated[list[StrictStr | HintedTopic], Field(max_length=MOST_OPTIONS)] | None = Field(
        None, description="Also look for these themes."
    )


class OneText(_Options):
    text: StrictStr | None = Field(examples=["Great pizza, but the service was slow."])


class ManyTexts(_Options):
    texts: list[StrictStr | None]


class Result(BaseModel):
    """The same as a line of a result file."""

    format: int
    model: dict[str, str]
    source: str
    row: int
    column: str
    asked: dict[str, Any]
    text: str
    status: Status
    aspects: list[Aspect]
    sentences: list[Sentence]
    topics: list[Topic]
    fields: dict[str, Any]


class Results(BaseModel):
    results: list[Result]


class Problem(BaseModel):
    detail: str
