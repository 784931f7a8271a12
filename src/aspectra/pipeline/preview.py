"""Reading the input through once before any work, so that a fault shows at once and progress has an end."""

from collections.abc import Iterable

from aspectra.files.columns import find_column, flattened, match_column
from aspectra.files.reviews import Review
from aspectra.insights.options import OWN_COLUMNS
from aspectra.pipeline.questions import Questions


def checked_count(reviews: Iterable[Review], named: Iterable[str], questions: Questions, where: str) -> int:
    """How many texts there are. `named` are the columns that the options name, each of which some row must have."""
    missing, count = set(named), 0
    columns: dict[str, None] = {}
    asked: dict[str, None] = {}
    for review in reviews:
        count += 1
        if missing and not (present := flattened(review.fields)).keys() <= columns.keys():
            columns |= dict.fromkeys(present)
            missing = {name for name in missing if not match_column(name, list(present), review.wording)}
        if questions.stances:
            asked |= dict.fromkeys(filter(None, (questions.wording(review), review.column)))
    if count:
        for name in sorted(missing):
            find_column(name, list(dict.fromkeys([*OWN_COLUMNS, *columns])), where)
        questions.check(asked)
    return count
