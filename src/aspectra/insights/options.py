"""How results are to be summarised."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date as Day
from pathlib import Path
from typing import Literal

from aspectra.errors import AspectraError
from aspectra.topics import TopicQuery

OWN_COLUMNS = ("source", "column", "language")  # every result has these beside its fields


@dataclass(frozen=True)
class ReportOptions:
    by: str | None = None
    date: str | None = None
    rating: str | None = None
    id: str | None = None
    question: str | None = None
    rating_scale: str | None = None  # "WORST-BEST"
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    since: str | Day | None = None
    themes: Path | None = None
    topics: Sequence[TopicQuery] = ()  # those with a kind are fixed points
    watch: Sequence[str] = ()
    quotes: bool = True
    title: str | None = None
    threads: int | None = None

    @property
    def named_columns(self) -> dict[str, str]:
        """role -> column. "none" switches a role off."""
        roles = {"by": self.by, "date": self.date, "rating": self.rating, "id": self.id, "question": self.question}
        return {role: column for role, column in roles.items() if column and column.lower() != "none"}

    @property
    def fewest_writers(self) -> int:
        """How many reviews must use a word, or be in a group, for the report to show it."""
        return 1 if self.quotes else 5

    def since_day(self) -> Day | None:
        from aspectra.files.dates import UnclearDates, read_dates

        if self.since is None:
            return None
        try:
            return read_dates([str(self.since)], self.date_order)[str(self.since)]
        except (KeyError, UnclearDates) as error:
            raise AspectraError(f"--since is a date such as 2026-03-14, not {self.since!r:.60}.") from error
