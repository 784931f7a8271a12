"""How results are to be summarised."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal


@dataclass(frozen=True)
class ReportOptions:
    by: str | None = None
    date: str | None = None
    rating: str | None = None
    id: str | None = None
    question: str | None = None
    rating_scale: str | None = None  # "WORST-BEST"
    date_order: Literal["dmy", "mdy"] | None = None
    themes: Path | None = None
    watch: Sequence[str] = ()
    quotes: bool = True
    title: str | None = None
    find_columns: bool = True  # pick up obvious rating and date columns unasked

    @property
    def named_columns(self) -> dict[str, str]:
        """role -> column. "none" switches a role off."""
        roles = {"by": self.by, "date": self.date, "rating": self.rating, "id": self.id, "question": self.question}
        return {role: column for role, column in roles.items() if column and column.lower() != "none"}
