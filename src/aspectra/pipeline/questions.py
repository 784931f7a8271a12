"""What each writer was asked, and how that question is understood."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from aspectra.analyzer import Analyzer
from aspectra.errors import AspectraError
from aspectra.files.columns import is_question, listed, spelling_key
from aspectra.files.reviews import Review
from aspectra.insights.options import OWN_COLUMNS
from aspectra.results import Stance

EVERY_QUESTION = ""
_is_question = lru_cache(maxsize=1024)(is_question)


@dataclass(frozen=True)
class Questions:
    column: str | None = None  # whose cells hold the questions
    stances: Mapping[str, Stance] = field(default_factory=dict)  # the user's own, by header or wording
    earlier: Mapping[str, Stance] = field(default_factory=dict)  # a result file's that is added to, by spelling key

    @classmethod
    def of(cls, column: str | None, given: str | Mapping[str, str] | None) -> "Questions":
        """From `--question`, and one stance for every question or one for each that is named."""
        stances = {}
        for question, stance in ({EVERY_QUESTION: given} if isinstance(given, str) else given or {}).items():
            try:
                stances[question.strip()] = Stance(str(stance).strip().lower())
            except ValueError as error:
                raise AspectraError(f"A stance is one of {', '.join(Stance)}, not {stance!r}.") from error
        in_cells = column and column.lower() not in ("none", *OWN_COLUMNS)
        return cls(column if in_cells else None, stances)

    def wording(self, review: Review) -> str | None:
        """None under a header such as "review", which asks nothing."""
        if self.column and (in_cell := review.cell(self.column)):
            return in_cell
        if review.earlier_question:
            return review.earlier_question
        return review.question if _is_question(review.question) else None

    def understood(self, review: Review, analyzer: Analyzer) -> tuple[str | None, Stance]:
        """The question, and the user's word on it, or else an earlier run's, or else the model's."""
        wording = self.wording(review)
        for name in (wording or review.column, review.column):
            for named, stance in self.stances.items():
                if named and spelling_key(named) == spelling_key(name):
                    return wording, stance
        settled = self.stances.get(EVERY_QUESTION) or self.earlier.get(spelling_key(wording or ""))
        if not settled and review.earlier_stance and wording == review.earlier_question:
            settled = Stance(review.earlier_stance)
        return wording, settled or analyzer.stance(wording)

    def check(self, found: Iterable[str]) -> None:
        """`found` are the input's text columns and questions. A misspelt one would silently override nothing."""
        found = list(dict.fromkeys(found))
        for named in filter(None, self.stances):
            if spelling_key(named) not in map(spelling_key, found):
                raise AspectraError(f"There is no question {named!r} to give a stance to: choose from {listed(found)}.")
