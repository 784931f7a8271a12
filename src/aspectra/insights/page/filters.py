"""What a list of reviews can be filtered by."""

from typing import TYPE_CHECKING, NamedTuple

from aspectra.insights.page.section_view import in_thumbs
from aspectra.insights.tables import ANY_COMPLAINT, COMPLAINT, COVERED, PRAISE, REQUEST, REQUESTS, UNCOVERED
from aspectra.results import KINDS
from aspectra.text.language_names import language_name

if TYPE_CHECKING:
    from aspectra.insights.summary import Summary


class Feeling(NamedTuple):
    """A writer has it if the flags of their hits, taken together, are `flags` under `mask`."""

    label: str
    mask: int
    flags: int


FEELINGS = {
    "complaint": Feeling("any complaint", COMPLAINT, COMPLAINT),
    "positive": Feeling("only praise", PRAISE | COMPLAINT, PRAISE),
    "negative": Feeling("only complaints", PRAISE | COMPLAINT, COMPLAINT),
    "mixed": Feeling("mixed", PRAISE | COMPLAINT, PRAISE | COMPLAINT),
    "neutral": Feeling("neutral", PRAISE | COMPLAINT, 0),
    "request": Feeling("a request", REQUEST, REQUEST),
}
_GENERAL = {
    ANY_COMPLAINT: "Any complaint",
    COVERED: "Any of the problems",
    UNCOVERED: "A complaint that names no theme",
    REQUESTS: "Any request",
}


class Filters(NamedTuple):
    subjects: dict[str, dict[int, str]]  # under headings, largest first
    columns: list[tuple[str, str, dict[object, str]]]  # (name in the address, label, choices)


def filters_of(summary: "Summary") -> Filters:
    sections, overview = summary.every_section, summary.overview
    points = [point for section in sections for point in section.points]
    themes = [theme for section in sections for theme in (*section.themes, section.overall) if theme]
    subjects = {
        "In general": _GENERAL,
        **{f"{kind.title()}s": {point.id: point.name for point in points if point.kind == kind} for kind in KINDS},
        "Themes": {theme.id: theme.name + (" (topic)" if theme.kind == "topic" else "") for theme in themes},
    }
    languages = summary.tables.column(
        "SELECT language FROM reviews WHERE language NOTNULL GROUP BY language ORDER BY count(*) DESC, language"
    )
    columns: list[tuple[str, str, dict[object, str]]] = [
        ("question", "Question", {s.id: s.question or "" for s in sections[1:]}),
        ("rating", "Rating", _ratings(summary)),
        ("language", "Language", {code: language_name(code) for code in languages if languages[1:]}),
    ]
    if trend := overview.trend:
        columns.insert(1, ("period", trend.unit.title(), dict(enumerate(trend.periods))))
    if groups := overview.groups:
        columns.insert(1, ("group", groups.column, {group.id: group.name for group in groups.groups}))
    return Filters(subjects, [column for column in columns if column[2]])


def _ratings(summary: "Summary") -> dict[object, str]:
    """A choice for each whole number, which takes the fractions above it."""
    found = summary.tables.rows("""
        SELECT floor(rating)::INT AS whole, min(rating), max(rating) FROM reviews WHERE rating NOTNULL
        GROUP BY whole ORDER BY whole
    """)
    if in_thumbs(summary.overview):
        return {whole: "thumbs up" if whole else "thumbs down" for whole, _, _ in found}
    return {whole: f"{low:.3g}" if low == high else f"{low:.3g} to {high:.3g}" for whole, low, high in found}
