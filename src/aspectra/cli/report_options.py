"""The options that `analyze` and `report` share."""

from collections.abc import Callable
from inspect import signature
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from aspectra.insights.options import ReportOptions
from aspectra.pipeline.reporting import Reporting, asking
from aspectra.topics import load_topics

KINDS = "a report: .html, .json, .xlsx, .md (in words), .csv (points and rows) or .txt (points as topics). Repeatable."


def _report(*names: str, **settings: Any) -> Any:
    return typer.Option(*names, rich_help_panel="Report", show_default=False, **settings)


By = Annotated[str | None, _report(metavar="COLUMN", help="Compare products or branches side by side.")]
Date = Annotated[str | None, _report(metavar="COLUMN", help="Show trends. Found unasked; 'none' to leave out.")]
Rating = Annotated[str | None, _report(metavar="COLUMN", help="Relate to ratings. Found unasked; 'none' to leave out.")]
Id = Annotated[str | None, _report("--id", metavar="COLUMN", help="Count respondents rather than rows.")]
Question = Annotated[
    str | None, _report(metavar="COLUMN", help="Holds each row's question; 'column' for each text column.")
]
RatingScale = Annotated[str | None, _report(metavar="WORST-BEST", help="Such as 1-5, or 5-1 where 1 is best.")]
DateOrder = Annotated[Literal["dmy", "mdy", "ymd"] | None, _report(help="For dates such as 03/04/2025.")]
Themes = Annotated[Path | None, _report(metavar="FILE", help="Merge, rename or hide themes.")]
Watch = Annotated[list[str] | None, _report(metavar="TOPIC", help="List every hit for this topic.")]
Since = Annotated[str | None, _report(metavar="DATE", help="Compare from this date on with the time before it.")]
Topic = Annotated[list[str] | None, _report(metavar="NAME", help="Also look for this theme.")]
Topics = Annotated[
    list[str] | None,
    _report(
        metavar="FILE",
        help="A file of topics or points, or: restaurants, hotels, electronics, apps, shops, healthcare.",
    ),
]
NoQuotes = Annotated[bool, _report("--no-quotes", help="Leave out all review text.")]
Title = Annotated[str | None, _report(help="Default: the file's name.")]


def _gathered(
    by: By = None,
    date: Date = None,
    rating: Rating = None,
    id_column: Id = None,
    question: Question = None,
    rating_scale: RatingScale = None,
    date_order: DateOrder = None,
    since: Since = None,
    themes: Themes = None,
    topic: Topic = None,
    topics: Topics = None,
    watch: Watch = None,
    no_quotes: NoQuotes = False,
    title: Title = None,
) -> Reporting:
    options = ReportOptions(
        by=by,
        date=date,
        rating=rating,
        id=id_column,
        question=question,
        rating_scale=rating_scale,
        date_order=date_order,
        since=since,
        themes=themes,
        watch=watch or (),
        quotes=not no_quotes,
        title=title,
    )
    listed = [query for source in topics or () for query in load_topics(source)]
    return Reporting(asking(options, listed, topic or ()), lists=[Path(source) for source in topics or ()])


def with_report_options(command: Callable[..., None]) -> Callable[..., None]:
    """Typer sees these options in place of the command's first parameter, which gets them as one value."""
    shared, (_, *own) = signature(_gathered).parameters, signature(command).parameters.values()

    def call(**given: Any) -> None:
        command(_gathered(**{name: given.pop(name) for name in shared}), **given)

    call.__name__, call.__doc__, call.__annotations__ = command.__name__, command.__doc__, {}
    call.__signature__ = signature(command).replace(parameters=[*own, *shared.values()])  # type: ignore[attr-defined]
    return call
