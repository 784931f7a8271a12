"""What each row's cells mean: its day, its rating, its group and its writer."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from unicodedata import normalize

from aspectra.errors import AspectraError
from aspectra.files.dates import UnclearDates, read_dates
from aspectra.files.ratings import THUMBS, Ratings, Scale, parse_scale, read_ratings
from aspectra.insights.options import ReportOptions
from aspectra.insights.sources import Source
from aspectra.insights.tables import Tables

ENOUGH_FOR_A_SCALE = 20  # ratings; a file with fewer is read on the scale of the largest
RECOMMEND_SCALE = (0, 10)


@dataclass(frozen=True)
class Columns:
    """The columns that the figures use, as the largest file calls them."""

    date: str | None
    rating: str | None
    scale: Scale
    recommend: str | None
    by: str | None


def read_facts(tables: Tables, sources: Sequence[Source], options: ReportOptions, notes: list[str]) -> Columns:
    """Makes `facts`, with a row for each row of `cells`."""
    for note in dict.fromkeys(note for source in sources for note in source.roles.notes):
        names = [source.name for source in sources if note in source.roles.notes]
        notes.append(note if len(names) == len(sources) else f"{', '.join(names)}: {note}")
    date = _read_days(tables, sources, options, notes)
    rating, scale = _read_ratings(tables, sources, options, notes)
    recommend = _read_recommendations(tables, sources)
    _key_groups(tables)
    apart = _numbered_from_one(tables)
    if apart:
        notes.append(f"Several files number {options.id!r} from the start, so their respondents are kept apart.")
    tables.run(
        """
        CREATE TABLE facts AS
        SELECT entry, days.day, ratings.rating, recommendations.recommend, group_key,
            if(who ISNULL, entry, min(entry) OVER (PARTITION BY who, if(cells.file IN $apart, cells.file, -1)))
                AS respondent
        FROM cells
        LEFT JOIN days ON (days.file, days.cell) = (cells.file, cells.day)
        LEFT JOIN ratings ON (ratings.file, ratings.cell) = (cells.file, cells.rating)
        LEFT JOIN recommendations ON (recommendations.file, recommendations.cell) = (cells.file, cells.recommend)
        LEFT JOIN group_keys ON group_keys.cell = cells.grp
        """,
        apart=[-1, *apart],
    )
    tables.drop("days", "ratings", "recommendations")
    if "id" in options.named_columns:
        # A survey with a row for each question may give a respondent's details only once.
        for fact in ("day", "rating", "recommend", "group_key"):
            tables.run(f"""
                UPDATE facts SET {fact} = known.value
                FROM (SELECT respondent, min({fact}) AS value FROM facts GROUP BY 1 HAVING value = max({fact})) known
                WHERE known.respondent = facts.respondent AND facts.{fact} IS NULL
            """)
    by = next((s.roles.label(c) for s in sources if (c := s.column(options.named_columns.get("by")))), None)
    return Columns(date, rating, scale, recommend, by)


def _counted(tables: Tables, sources: Sequence[Source], role: str) -> list[tuple[Source, Counter[str]]]:
    """The rows for each value of a role in each file that has it, the largest file first."""
    counts = [Counter[str]() for _ in sources]
    for file, cell, rows in tables.stream(
        f"SELECT file, {role}, count(*) FROM cells WHERE {role} NOTNULL GROUP BY ALL"
    ):
        counts[file][cell] = rows
    return sorted(((s, counts[s.number]) for s in sources if counts[s.number]), key=lambda found: -found[1].total())


def _read_days(tables: Tables, sources: Sequence[Source], options: ReportOptions, notes: list[str]) -> str | None:
    tables.create("days", "file INT, cell TEXT, day DATE")
    # Without the time of day, a million cells are a few thousand.
    tables.run(r"""
        UPDATE cells SET day = day[:10] WHERE regexp_matches(day, '^\d{4}-\d\d-\d\d[T ]\d\d:\d\d')
    """)
    files, chosen = _counted(tables, sources, "day"), None
    for source, counts in files:
        column = source.roles.label(source.roles.date or "")
        try:
            try:
                days = read_dates(sorted(counts), options.date_order)
            except UnclearDates:  # the other files may settle it
                days = read_dates(sorted({cell for _, cells in files for cell in cells}))
        except UnclearDates as error:
            notes.append(f"No trends are drawn from {column!r}: {error}.")
            continue
        readable = [cell for cell in counts if cell in days]
        if 2 * sum(counts[cell] for cell in readable) <= counts.total():
            notes.append(f"No trends are drawn from {column!r}: most of its values are not dates with a year.")
            continue
        tables.insert("days", ((source.number, cell, str(days[cell])) for cell in readable))
        chosen = chosen or column
    return chosen


def _read_ratings(
    tables: Tables, sources: Sequence[Source], options: ReportOptions, notes: list[str]
) -> tuple[str | None, Scale]:
    tables.create("ratings", "file INT, cell TEXT, rating DOUBLE")
    given = parse_scale(options.rating_scale) if options.rating_scale else None
    chosen: tuple[str, Scale] | None = None
    unread = 0
    # Thumbs can be put on a scale of stars, but stars would lose their meaning as thumbs.
    for source, counts in sorted(_counted(tables, sources, "rating"), key=lambda found: _are_thumbs(found[1])):
        column = source.roles.label(source.roles.rating or "")
        scale = given or (RECOMMEND_SCALE if source.roles.rating == source.roles.recommend else None)
        small = counts.total() < ENOUGH_FOR_A_SCALE and not _are_thumbs(counts)
        ratings = _on_scale(counts, chosen[1]) if chosen and small else None
        ratings = ratings or read_ratings(counts, scale)
        if ratings is None:
            if "rating" in options.named_columns:
                raise AspectraError(
                    f"{column!r} does not hold ratings on a usual scale: check it, or pass --rating-scale."
                )
            continue
        chosen = chosen or (column, ratings.scale)
        rescaled = max(ratings.scale) != max(chosen[1])
        if rescaled:
            notes.append(
                f"The ratings of {source.name} are rescaled from {_span(ratings.scale)} to {_span(chosen[1])}."
            )
        values = ratings.on(chosen[1]) if rescaled else ratings.values
        tables.insert("ratings", ((source.number, cell, float(value)) for cell, value in values.items()))
        unread += sum(rows for cell, rows in counts.items() if cell not in values)
    if chosen and unread:
        notes.append(
            f"{unread:,} values of {chosen[0]!r} are not on the scale {_span(chosen[1])} and "
            "are left out of the rating figures (--rating-scale sets the scale)."
        )
    return chosen or (None, (1, 5))


def _are_thumbs(counts: Counter[str]) -> bool:
    ratings = read_ratings(counts)
    return ratings is not None and ratings.scale == THUMBS


def _on_scale(counts: Counter[str], scale: Scale) -> Ratings | None:
    ratings = read_ratings(counts, scale)
    return ratings if ratings and len(ratings.values) == len(counts) else None


def _span(scale: Scale) -> str:
    return f"{scale[0]:g} to {scale[1]:g}"


def _read_recommendations(tables: Tables, sources: Sequence[Source]) -> str | None:
    tables.create("recommendations", "file INT, cell TEXT, recommend DOUBLE")
    chosen = None
    for source, counts in _counted(tables, sources, "recommend"):
        if ratings := read_ratings(counts, RECOMMEND_SCALE):
            tables.insert("recommendations", ((source.number, *answer) for answer in ratings.values.items()))
            chosen = chosen or source.roles.label(source.roles.recommend or "")
    return chosen


def _key_groups(tables: Tables) -> None:
    """One key for "London", "london " and "London."."""
    groups = tables.stream("SELECT grp, count(*) FROM cells WHERE grp NOTNULL GROUP BY grp")
    keyed = ((cell, " ".join(normalize("NFKC", cell).casefold().rstrip(".").split()), rows) for cell, rows in groups)
    tables.create("group_keys", "cell TEXT, group_key TEXT, rows INT", keyed)


def _numbered_from_one(tables: Tables) -> list[int]:
    """The files whose ids only count their own respondents, if there are several."""
    files = tables.column(r"""
        SELECT file FROM cells WHERE who NOTNULL GROUP BY file
        HAVING bool_and(regexp_full_match(who, '\d+(\.0)?')) AND min(try_cast(who AS DOUBLE)) <= 1
    """)
    return files if len(files) > 1 else []
