"""The figures of a report. Their names are the keys of its JSON form.

Every count is of reviews, or of respondents where an id column was given. Shares are in percent.
"""

from dataclasses import dataclass, fields, is_dataclass
from typing import Any, Literal

from aspectra.highlight import Pieces
from aspectra.results import Kind

FORMAT = 1

Verdict = Literal["worse", "better", "no clear change", "too few to tell", "different models"]
Difference = Literal["worse", "better"] | None  # None unless it stands beyond chance
Flag = Literal["new", "rising", "costly"]

SKIP_REASONS = {
    "duplicate": "duplicated",
    "unsupported_language": "in another language",
    "too_long": "too long",
    "placeholder": "with only a placeholder such as N/A",
    "empty": "blank",
}


@dataclass(frozen=True)
class Tally:
    total: int
    analysed: int
    skipped: dict[str, int]  # for each of SKIP_REASONS
    skipped_languages: dict[str, int]  # by ISO 639-1 code, commonest first
    languages: dict[str, int]  # the same, of those analysed


@dataclass(frozen=True)
class Quote:
    """A sentence, with its evidence marked in `pieces`."""

    text: str
    pieces: Pieces
    source: str
    row: int
    sentiment: str


@dataclass(frozen=True)
class Change:
    """A share before and after a date. The verdict compares like with like where there are groups."""

    theme: str
    id: int
    before: float
    after: float
    p: float | None
    verdict: Verdict
    since: str  # "March 2026"
    start: str  # the first day of "after"
    expected: float  # the share that "after" would have if only the mix of groups had changed
    mix: bool  # the shares differ because the mix of groups changed
    new: bool  # it rose from nothing, or nearly

    @property
    def clear(self) -> bool:
        return self.verdict in ("worse", "better")


@dataclass(frozen=True)
class Series:
    """How often something was said in each period."""

    theme: str
    id: int
    counts: tuple[int, ...]
    change: Change | None  # found in the data; None if it was not tested
    since: Change | None  # at the date that the user gave


@dataclass(frozen=True)
class Comparison:
    """The changes that share a date: one that was `found`, the user's (`since`), or for the rest the `halves`."""

    kind: Literal["found", "since", "halves"]
    before: str
    after: str
    reviews_before: int
    reviews_after: int
    changes: tuple[Change, ...]


@dataclass(frozen=True)
class Trend:
    column: str
    unit: str
    from_: str
    to: str
    periods: tuple[str, ...]
    reviews: tuple[int, ...]
    ratings: tuple[float | None, ...]  # the average in each period
    complaints: tuple[Series, ...]  # any complaint, then the most criticised themes. Points carry their own
    comparisons: tuple[Comparison, ...]


@dataclass(frozen=True)
class Loss:
    """The average rating of the reviews that say something, against the others'."""

    theme: str
    id: int
    reviews: int
    with_: float
    without: float
    gap: float
    low: float
    high: float
    of_average: float  # how much of the overall average the gap accounts for
    clear: bool  # lower beyond chance


@dataclass(frozen=True)
class Ratings:
    column: str
    lowest: float
    highest: float
    reversed: bool
    rated: int
    average: float | None
    losses: tuple[Loss, ...]  # the themes' clear ones. Points carry their own


@dataclass(frozen=True)
class NetPromoterScore:
    column: str
    answers: int
    promoters: int
    passives: int
    detractors: int
    score: float
    low: float
    high: float


@dataclass(frozen=True)
class GroupRate:
    """How often one group makes a point, or complains of a theme, against all the other groups."""

    group: str
    reviews: int
    share: float
    others: float
    verdict: Difference


@dataclass(frozen=True)
class Split:
    """How the reviews that mention a theme feel about it."""

    reviews: int
    positive: int
    negative: int
    mixed: int
    neutral: int
    complaints: int
    requests: int
    net: float
    net_low: float
    net_high: float


@dataclass(frozen=True)
class Member:
    term: str
    mentions: int


@dataclass(frozen=True)
class Wording:
    words: str
    mentions: int


@dataclass(frozen=True)
class Theme(Split):
    id: int
    name: str
    kind: Literal["aspect", "topic", "overall"]
    share: float
    members: tuple[Member, ...]
    opinions: dict[str, tuple[Wording, ...]]  # "positive" and "negative"
    quotes: dict[str, tuple[Quote, ...]]  # likewise
    watched: bool
    hits: tuple[Quote, ...]  # every sentence about a watched topic
    hit_count: int  # how many sentences there are, even where quotes are left out
    trend: Series | None  # this and the next two are of its complaints
    stars: Loss | None
    groups: tuple[GroupRate, ...]


@dataclass(frozen=True)
class Point:
    """One specific thing that people say."""

    id: int
    name: str
    kind: Kind
    rank: int  # from 1 within its kind
    reviews: int
    share: float
    share_low: float
    share_high: float
    theme: str | None
    related: tuple[int, ...]  # ids of points
    fixed: bool  # named in the user's topics file
    main: bool  # among the largest of its kind
    flags: tuple[Flag, ...]
    quotes: tuple[Quote, ...]
    trend: Series | None
    stars: Loss | None
    groups: tuple[GroupRate, ...]


@dataclass(frozen=True)
class Named:
    theme: str
    id: int


@dataclass(frozen=True)
class Counted(Named):
    reviews: int


@dataclass(frozen=True)
class GroupTheme(Split, Named):
    pass


@dataclass(frozen=True)
class GroupPoint:
    id: int
    name: str
    kind: Kind
    reviews: int
    share: float
    verdict: Difference


@dataclass(frozen=True)
class Group:
    id: int
    name: str
    reviews: int
    complaining: int
    complaining_share: float
    complaining_verdict: Difference
    rating: float | None
    nps: NetPromoterScore | None
    points: tuple[GroupPoint, ...]  # its own largest of each kind, and any on which it stands out
    themes: tuple[GroupTheme, ...]
    trend: Trend | None  # its series include the main problem points


@dataclass(frozen=True)
class Groups:
    column: str
    groups: tuple[Group, ...]


@dataclass(frozen=True)
class Requests:
    reviews: int
    share: float
    themes: tuple[Counted, ...]
    quotes: tuple[Quote, ...]


@dataclass(frozen=True)
class Portion:
    """Some of the reviews that complain."""

    reviews: int
    share: float
    quotes: tuple[Quote, ...] = ()


@dataclass(frozen=True)
class Section:
    """The figures for all texts, or for the answers to one question."""

    id: int
    question: str | None
    stance: str | None  # how the question was understood: "neutral", "likes", "dislikes" or "wishes"
    reviews: Tally
    complaining: int
    points: tuple[Point, ...]  # problems, strengths and requests, each by rank
    coverage: Portion  # those that make a problem point
    strengths: tuple[Named, ...]  # themes
    problems: tuple[Named, ...]
    overall: Theme | None
    themes: tuple[Theme, ...]
    unlisted_themes: int
    requests: Requests
    uncovered_complaints: Portion  # those with a complaint that names no theme
    ratings: Ratings | None
    nps: NetPromoterScore | None
    trend: Trend | None
    groups: Groups | None

    def main(self, kind: Kind) -> tuple[Point, ...]:
        """The largest points of a kind. None at all means that there are too few reviews to tell."""
        return tuple(point for point in self.points if point.kind == kind and point.main)

    @property
    def flagged(self) -> tuple[Point, ...]:
        """The rarer points that are new, rising or costly in stars."""
        return tuple(point for point in self.points if point.flags and not point.main)


@dataclass(frozen=True)
class Figures:
    format: int
    title: str
    unit: Literal["review", "respondent"]
    models: tuple[str, ...]
    reviews: Tally
    notes: tuple[str, ...]
    sections: tuple[Section, ...]  # one, or one for each question
    all_questions: Section | None  # where there are several

    @property
    def overview(self) -> Section:
        """The figures for all texts."""
        return self.all_questions or self.sections[0]

    @property
    def points(self) -> tuple[Point, ...]:
        return self.overview.points

    @property
    def every_section(self) -> tuple[Section, ...]:
        return (self.all_questions, *self.sections) if self.all_questions else self.sections


def plain(value: Any) -> Any:
    """Figures as lists and dicts. A name loses the underscore that kept it from being a Python keyword."""
    if is_dataclass(value):
        return {field.name.removesuffix("_"): plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, tuple | list) else value
