"""What the commands show in a terminal."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, TypeVar

from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn
from rich.table import Table

from aspectra.highlight import left_to_right, printable
from aspectra.results import Analysis, Kind

if TYPE_CHECKING:
    from aspectra.insights.figures import Figures, Section

Item = TypeVar("Item")
MOST_POINTS, MOST_IN_A_QUESTION, MOST_THEMES = 8, 3, 5
_PLURALS: dict[Kind, str] = {"problem": "problems", "strength": "strengths", "request": "requests"}


def console(stderr: bool = False) -> Console:
    # Reviews may hold anything, including what looks like rich's markup.
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def _line(text: str) -> str:
    return left_to_right(printable(text))


def table(title: str | None, *columns: str, rows: Iterable[Iterable[Any]], numbers: Iterable[int] = ()) -> Table:
    """The columns at the indices in `numbers` are aligned to the right."""
    shown = Table(
        *columns, title=title and printable(title), title_justify="left", title_style="bold", box=box.SIMPLE_HEAD
    )
    for index in numbers:
        shown.columns[index].justify = "right"
    for row in rows:
        shown.add_row(
            *("" if cell is None else _line(f"{cell:,}" if isinstance(cell, int) else str(cell)) for cell in row)
        )
    return shown


def progress(items: Iterable[Item], total: int | None, done: int = 0, quiet: bool = False) -> Iterator[Item]:
    screen = console(stderr=True)
    if quiet or not screen.is_terminal:
        yield from items
        return
    columns = ("Analysing", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    with Progress(*columns, console=screen, transient=True, refresh_per_second=4, redirect_stdout=False) as bar:
        task = bar.add_task("", total=total, completed=done)
        for item in items:
            yield item
            bar.advance(task)


def show_analysis(analysis: Analysis) -> None:
    screen = console()
    screen.print(analysis)
    if analysis.aspects:
        rows = (
            (
                a.term + " (overall)" * a.overall,
                a.sentiment,
                f"{a.confidence:.2f}",
                ", ".join(o.text for o in a.opinions),
            )
            for a in analysis.aspects
        )
        screen.print(table(None, "Aspect", "Sentiment", "Confidence", "Opinion words", rows=rows, numbers=[2]))
    elif analysis.sentences:
        screen.print("No aspect is named. By sentence: " + ", ".join(s.sentiment for s in analysis.sentences) + ".")


def show_summary(figures: "Figures", to_stderr: bool) -> None:
    from aspectra.insights import written

    screen, unit, overview = console(to_stderr), figures.unit, figures.overview
    screen.print(written.counted(figures) + "\n")
    _show_points(screen, overview, unit, MOST_POINTS)
    _show_themes(screen, overview, unit)
    for sentence in written.beyond_the_lists(overview, unit):
        screen.print(_line(sentence))
    for section in figures.sections:
        if section.question:
            screen.print()
            screen.rule(printable(section.question))
            screen.print(written.answered(section) + "\n")
            if section is not overview:
                _show_points(screen, section, unit, MOST_IN_A_QUESTION)
    for note in figures.notes:
        screen.print(_line(note))


def _show_points(screen: Console, section: "Section", unit: str, most: int) -> None:
    from aspectra.insights.written import percent, remarks

    lists = {f"Main {plural}": section.main(kind)[:most] for kind, plural in _PLURALS.items()}
    for title, points in (lists | {"Rarer, but worth a look": section.flagged[:most]}).items():
        rows = [(point.name, point.reviews, percent(point.share), remarks(point)) for point in points]
        if rows:
            screen.print(table(None, title, f"{unit.title()}s", "Share", "", rows=rows, numbers=[1, 2]))
    if not any(lists.values()):
        screen.print("Main points: too few to tell.\n")


def _show_themes(screen: Console, section: "Section", unit: str) -> None:
    """The user's own topics, or else the terms that are mentioned most."""
    topics = [theme for theme in section.themes if theme.kind == "topic"]
    rows = [
        (
            theme.name,
            theme.reviews,
            theme.positive,
            theme.complaints,
            ", ".join(wording.words for wordings in theme.opinions.values() for wording in wordings[:2]),
        )
        for theme in topics or section.themes[:MOST_THEMES]
    ]
    if rows:
        columns = (
            "Topic" if topics else "Most mentioned",
            f"{unit.title()}s",
            "Praise",
            "Complaints",
            "In their words",
        )
        screen.print(table(None, *columns, rows=rows, numbers=[1, 2, 3]))
