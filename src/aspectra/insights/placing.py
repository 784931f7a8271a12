"""Placing each review in its period and its group, which are the same for every section."""

from dataclasses import dataclass

from aspectra.errors import AspectraError
from aspectra.insights.facts import Columns
from aspectra.insights.masking import masked
from aspectra.insights.options import ReportOptions
from aspectra.insights.periods import Calendar, Cut, calendar_of
from aspectra.insights.tables import Tables
from aspectra.insights.written import plural
from aspectra.text.language_names import language_name

MOST_GROUPS = 12  # shown; the rest are one group
MOST_STRATA = 50  # told apart when like is compared with like


@dataclass(frozen=True)
class Layout:
    columns: Columns
    calendar: Calendar | None
    since: Cut | None
    groups: tuple[str, ...]
    named_groups: int  # any further group holds all the rest


def place_reviews(tables: Tables, columns: Columns, options: ReportOptions, notes: list[str]) -> Layout:
    """Makes `reviews`, and `scores` with each answer to "would you recommend us?"."""
    calendar = _place_days(tables, columns, notes)
    since = options.since_day()
    if since and not calendar:
        raise AspectraError(f"--since needs dates. {' '.join(notes) or 'Name their column with --date.'}")
    if since and calendar and not calendar.first < since <= calendar.last:
        notes.append(f"Nothing can be compared at {since}: the dates run from {calendar.first} to {calendar.last}.")
    groups, named = _place_groups(tables, columns, options)
    tables.run(
        """
        CREATE TABLE reviews AS
        SELECT review, respondent, day, period, step, if(period NOTNULL, day >= $since::DATE, NULL)::TINYINT AS late,
            grp, coalesce(stratum, 0) AS stratum, rating, language
        FROM occasions LEFT JOIN day_places USING (day)
        LEFT JOIN group_places ON occasions.group_key IS NOT DISTINCT FROM group_places.group_key
        """,
        since=since and str(since),
    )
    tables.run("""
        CREATE TABLE scores AS SELECT grp, recommend FROM recommendations r
        LEFT JOIN group_places g ON r.group_key IS NOT DISTINCT FROM g.group_key
    """)
    tables.drop("occasions", "recommendations", "day_places", "group_places", "group_keys")
    return Layout(columns, calendar, Cut(since, "day") if since else None, groups, named)


def _place_days(tables: Tables, columns: Columns, notes: list[str]) -> Calendar | None:
    tables.create("day_places", "day DATE, period UTINYINT, step UTINYINT")
    days, counts = tables.arrays("SELECT day, count(*) FROM occasions WHERE day NOTNULL GROUP BY day ORDER BY day")
    if not len(days):
        return None
    calendar = calendar_of(days.astype("datetime64[D]"), counts)
    tables.run(
        """
        INSERT INTO day_places
        SELECT day, len([p FOR p IN $periods IF p <= day]) - 1, len([s FOR s IN $steps IF s <= day]) - 1
        FROM (SELECT DISTINCT day FROM occasions WHERE day BETWEEN $first AND $last)
        """,
        periods=[cut.day for cut in calendar.periods],
        steps=[cut.day for cut in calendar.steps],
        first=calendar.first,
        last=calendar.last,
    )
    undated, stray = tables.one(
        "SELECT count(*) - count(day), count(day) - count(period) FROM occasions LEFT JOIN day_places USING (day)"
    )
    if undated:
        notes.append(f"The trends leave out {plural(undated, 'review')} with no readable date in {columns.date!r}.")
    if stray:
        notes.append(f"The trends leave out {plural(stray, 'review')} dated far from all the others.")
    return calendar


def _place_groups(tables: Tables, columns: Columns, options: ReportOptions) -> tuple[tuple[str, ...], int]:
    tables.run(
        """
        CREATE TABLE sizes AS
        SELECT group_key, name, reviews, row_number() OVER (ORDER BY reviews DESC, group_key) - 1 AS rank
        FROM (SELECT group_key, people(respondent) AS reviews FROM occasions WHERE $grouped GROUP BY group_key)
        LEFT JOIN (
            SELECT group_key, first(cell ORDER BY rows DESC, len(cell), cell = upper(cell), cell) AS name
            FROM group_keys GROUP BY group_key
        ) USING (group_key)
        """,
        grouped=columns.by is not None,
    )
    largest = tables.column(
        f"SELECT name FROM sizes WHERE reviews >= $fewest ORDER BY rank LIMIT {MOST_GROUPS}",
        fewest=options.fewest_writers,
    )
    by_language = (columns.by or "").casefold() == "language"
    shown = language_name if by_language else masked
    names = ["(blank)" if name is None else shown(" ".join(name.split())) for name in largest]
    tables.run(f"""
        CREATE TABLE group_places AS
        SELECT group_key, least(rank, {len(names)})::UTINYINT AS grp, least(rank, {MOST_STRATA})::UTINYINT AS stratum
        FROM sizes
    """)
    rest = tables.one("SELECT count(*) FROM sizes")[0] - len(names)
    tables.drop("sizes")
    return (*names, f"({plural(rest, 'other')})") if rest else tuple(names), len(names)
