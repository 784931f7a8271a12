"""What the columns of one source are for: its date, its rating, and who or what each row is.

Roles are found from result records alone, so that a result file needs nothing beside it.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import IntEnum, auto
from itertools import islice
from statistics import median_low
from typing import Any

from aspectra.files.answers import common_labels, text_start
from aspectra.files.columns import (
    CODE,
    REVIEW_OR_RATING,
    Wording,
    cell_text,
    flattened,
    is_prompt,
    is_question,
    listed,
    match_column,
    names_answers,
    names_title,
    spelling_key,
    telling_words,
)
from aspectra.files.dates import UnclearDates, has_time_of_day, read_dates
from aspectra.files.ratings import THUMBS, read_ratings

SAMPLE_RECORDS = 2000
OWN_COLUMNS = ("source", "column")  # every record has these beside its fields

_WRITER = {"user", "author", "reviewer", "customer", "guest", "respondent", "consumer", "patient", "recipient"}
_ENTRY = {"review", "response", "comment", "feedback", "survey", "submission", "ticket", "post", "tweet"}

_DATE = {"date", "time", "timestamp", "datetime", "at", "created", "posted", "published", "submitted", "updated"}
_WHEN_WRITTEN = _DATE | _ENTRY | {"create", "creation", "submit", "start", "end", "completion", "completed"}
_WHEN_WRITTEN |= {"recorded", "written", "unix", "utc", "milli", "since", "epoch", "and", "of", "on", "iso"}
_WHEN_CHANGED = {"updated", "update", "modified", "edited", "last", "response"}
_OTHER_DATES = {
    "birth",
    "birthday",
    "dob",
    "born",
    "reply",
    "replied",
    "owner",
    "developer",
    "dev",
    "scraped",
    "crawled",
}
_OTHER_DATES |= {"joined", "due", "id", "version", "spent", "taken", "duration", "zone", "count"}

_RATING = {"rating", "star", "score", "overall", "csat", "satisfaction"}
_RATING |= REVIEW_OR_RATING | {"note"}
_OF_THE_WHOLE = _RATING | _WRITER | _ENTRY | {"your", "given", "out", "of", "to", "numeric"}
_ASKS_FOR_RATING = {"rate", "rating", "satisfied", "satisfaction", "star"}
_THUMBS = {"thumb", "voted", "recommend", "recommended", "liked"}
_RECOMMEND = re.compile(
    r"recomm?[ae]nd|raccomand|empfehl|aanbevel|recomie?nd|polec|рекоменд|tavsiye|rekomendasi|توصي|推荐|勧め|おすすめ|추천|\b(nps|promoter|ltr)\b"
)
_OTHER_NUMBERS = {"count", "total", "number", "num", "average", "avg", "mean", "helpful", "id", "vote", "group"}
_OTHER_NUMBERS |= {"sentiment", "predicted", "reply", "date", "time", "reason"}

_IDENTIFIER = {"id", "uuid", "token", "email", "mail", "username", "steamid", "userid", "reviewid", "recommendationid"}
_OF_A_ROW = _WRITER | _ENTRY | _IDENTIFIER | {"order", "reservation", "booking", "requester", "profile", "name"}
_OF_A_ROW |= {"number", "no", "address", "e", "display", "nickname", "link", "url", "first", "last", "full"}

_READABLE = {"date": "whole dates", "rating": "ratings on a usual scale (--rating and --rating-scale name one)"}

Record = Mapping[str, Any]
Cells = Counter[str]  # a column's filled cells in the sample, with their numbers of rows


@dataclass(frozen=True)
class Roles:
    columns: tuple[str, ...]
    text_columns: tuple[str, ...]
    wording: Wording
    date: str | None
    rating: str | None
    recommend: str | None  # "How likely are you to recommend us?", from 0 to 10
    identifying: tuple[str, ...]  # a user, an id or a time of day
    notes: tuple[str, ...]
    boilerplate: frozenset[str]

    def column(self, name: str) -> str | None:
        """This source's column for a name that the user gave."""
        return match_column(name, self.columns, self.wording)

    def label(self, column: str) -> str:
        return self.wording.get(column, column)

    def key(self, column: str) -> str:
        """Equal for the columns of two files that have the same role, or the same header in another spelling."""
        if column in (self.date, self.rating):
            return "date" if column == self.date else "rating"
        label = self.label(column)
        if self.text_columns == (column,) and not (is_prompt(label) or names_answers(label) or names_title(label)):
            return "text"
        if column in self.columns or is_question(label):
            return spelling_key(label)
        return "title" if names_title(label) else "text"

    def text_start(self, text: str) -> int:
        """Where the writer's own words start, after any label such as "✅ Trip Verified |"."""
        return text_start(text, self.boilerplate)


def cell(record: Record, column: str) -> str:
    """A field as text, blank if the record lacks it. "author.name" reaches into nested JSON."""
    fields = record["fields"]
    if column in fields:
        return cell_text(fields[column])
    if "." in column:
        fields = flattened(fields)
    found = match_column(column, list(fields))  # records in JSON may differ in the letter case of their keys
    if found is not None:
        return cell_text(fields[found])
    return cell_text(record[column]) if column in OWN_COLUMNS else ""


def find_roles(records: Iterable[Record], date: str | None = None, rating: str | None = None) -> Roles:
    """From the first records of one source. `date` and `rating` are the user's choice: a column, or "none"."""
    sample = list(islice(records, SAMPLE_RECORDS))
    wording = dict(sample[0].get("wording") or {}) if sample else {}
    cells = _cells(sample)
    labels = {column: wording.get(column, column) for column in cells}
    # A blank column may fill later, unless the sample is the whole source.
    candidates = [column for column in cells if cells[column] or len(sample) == SAMPLE_RECORDS]
    recommends = [column for column in cells if _asks_to_recommend(f"{column} {labels[column]}", cells[column])]
    # The wording may be in the survey's language where the code is not.
    date_ranks = {c: _date_rank(labels[c] if CODE.fullmatch(c) else c, cells[c]) for c in candidates}
    rating_ranks = {c: _Rank.RECOMMENDS if c in recommends else _rating_rank(labels[c], cells[c]) for c in candidates}
    date_column, date_note = _choose("date", date, date_ranks, labels)
    rating_column, rating_note = _choose("rating", rating, rating_ranks, labels)
    return Roles(
        columns=tuple(dict.fromkeys([*cells, *OWN_COLUMNS])),
        text_columns=tuple(dict.fromkeys(record["column"] for record in sample)),
        wording=wording,
        date=date_column,
        rating=rating_column,
        recommend=recommends[0] if recommends else None,
        identifying=tuple(column for column in cells if _identifies(column, cells[column])),
        notes=tuple(filter(None, (date_note, rating_note))),
        boilerplate=common_labels(record["text"] for record in sample),
    )


def _cells(sample: list[Record]) -> dict[str, Cells]:
    cells: dict[str, Cells] = {}
    for record in {record["row"]: record for record in sample}.values():
        for column, value in flattened(record["fields"]).items():
            counts = cells.setdefault(column, Counter())
            if not isinstance(value, list | dict) and (text := cell_text(value)):
                counts[text] += 1
    return cells


class _Rank(IntEnum):
    """How well a column fits a role, best first."""

    PLAINLY_NAMED = auto()
    LAST_CHANGED = auto()
    ASKED_OVERALL = auto()
    ASKED = auto()
    RECOMMENDS = auto()
    THUMBS = auto()
    LOOSELY_NAMED = auto()
    UNNAMED = auto()
    OF_ONE_FEATURE = auto()
    BLANK = auto()
    UNREADABLE = auto()
    NO = auto()


def _choose(role: str, named: str | None, ranks: Mapping[str, _Rank], labels: Wording) -> tuple[str | None, str]:
    """The column for a role, and a note if the reader should know how it was chosen."""
    if named and named.lower() == "none":
        return None, ""
    if named and (column := match_column(named, list(labels), labels)):
        return column, ""
    top = min(ranks.values(), default=_Rank.NO)
    if top == _Rank.NO:
        return None, ""
    best = [column for column, rank in ranks.items() if rank == top]
    names = listed([labels[column] for column in best])
    if top == _Rank.UNREADABLE:
        return None, f"Most values of {names} cannot be read as {_READABLE[role]}, so {role}s are left out."
    if top == _Rank.OF_ONE_FEATURE and len(best) > 1:
        return None, f"Several columns could be the {role} ({names}): choose one with --{role}."
    others = [labels[column] for column, rank in ranks.items() if column != best[0] and rank < _Rank.OF_ONE_FEATURE]
    note = f"The {role} is taken from {labels[best[0]]!r}, not {listed(others[:5])} (--{role} chooses)."
    return best[0], note if others else ""


def _date_rank(label: str, cells: Cells) -> _Rank:
    """When the review was written, then when it was changed, then any other date."""
    words, values = telling_words(label), list(cells)[:50]
    named = bool(words & _DATE)
    plain = named and words <= _WHEN_WRITTEN | _WHEN_CHANGED
    if words & _OTHER_DATES:
        return _Rank.NO
    if not values:
        return _Rank.BLANK if plain else _Rank.NO
    # Under any other header, a bare number is no date.
    spelt = all(re.search(r"\d{4}", text) and re.search(r"[^\d.,]|\..*\.", text) for text in values[:5])
    if not ((named or spelt) and _holds_dates(values)):
        return _Rank.UNREADABLE if plain else _Rank.NO
    if plain:
        return _Rank.LAST_CHANGED if words & _WHEN_CHANGED else _Rank.PLAINLY_NAMED
    return _Rank.LOOSELY_NAMED if named else _Rank.UNNAMED


def _holds_dates(values: list[str]) -> bool:
    try:
        days = read_dates(values)
    except UnclearDates:
        return True
    return 2 * len(days) > len(values) and median_low(days.values()).year >= 1995  # earlier ones are births


def _rating_rank(label: str, cells: Cells) -> _Rank:
    words = telling_words(label)
    plain = bool(words & _RATING) and words <= _OF_THE_WHOLE
    if not cells:
        return _Rank.BLANK if plain else _Rank.NO
    if words & _OTHER_NUMBERS and not is_prompt(label):
        return _Rank.NO
    asked = is_prompt(label) or len(words) > 3
    ratings = read_ratings(cells) if asked or words & (_RATING | _THUMBS) else None
    if ratings is None:
        return _Rank.UNREADABLE if plain and words & {"rating", "star"} else _Rank.NO
    if plain:
        return _Rank.PLAINLY_NAMED
    if ratings.scale == THUMBS:
        return _Rank.THUMBS if words & _THUMBS else _Rank.NO
    if asked and (words & (_ASKS_FOR_RATING | {"overall"}) or {"how", "was"} <= words):
        return _Rank.ASKED_OVERALL if "overall" in words else _Rank.ASKED
    # Any program may add a score of its own, so "score" alone says too little.
    return _Rank.OF_ONE_FEATURE if words & (_RATING - {"score", "note"}) else _Rank.NO


def _asks_to_recommend(header: str, cells: Cells) -> bool:
    words = telling_words(header)
    if not _RECOMMEND.search(" ".join(words)) or words & {"id", "recommendationid", "count", "group"}:
        return False
    ratings = read_ratings(cells, (0, 10))
    if ratings is None or ratings.scale != (0, 10) or any(value % 1 for value in ratings.values.values()):
        return False
    return max(ratings.values.values()) > 7 or bool(re.search(r"\b10\b", header))


def _identifies(column: str, cells: Cells) -> bool:
    """A column that mostly repeats itself, such as "anonymous" for an e-mail address, tells nobody apart."""
    if not cells or (cells.total() > 4 and 4 * len(cells) < cells.total()):
        return False
    words = telling_words(column)
    if column == "#":
        return True
    if words and words <= _OF_A_ROW and not words <= _ENTRY:
        # A bare "name" or "url" may be the product's, unless it differs in each row, or each two in a doubled file.
        return not words <= {"name", "url", "link", "address"} or 2 * len(cells) >= cells.total()
    first = list(cells)[:20]
    at_midnight = all(re.search(r"\b00:00|T00:00", text) for text in first)
    return all(map(has_time_of_day, first)) and not at_midnight and _date_rank(column, cells) < _Rank.BLANK
