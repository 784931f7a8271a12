"""What the commands show in a terminal."""

from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn
from rich.table import Table

from aspectra.highlight import printable
from aspectra.results import Analysis

Item = TypeVar("Item")
MOST_MENTIONED = 8


def console(stderr: bool = False) -> Console:
    # Reviews may hold anything, including what looks like rich's markup.
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def table(title: str | None, *columns: str, rows: Iterable[Iterable[Any]], numbers: Iterable[int] = ()) -> Table:
    """The columns at the indices in `numbers` are aligned to the right."""
    shown = Table(
        *columns, title=title and printable(title), title_justify="left", title_style="bold", box=box.SIMPLE_HEAD
    )
    for index in numbers:
        shown.columns[index].justify = "right"
    for row in rows:
        shown.add_row(
            *("" if cell is None else printable(f"{cell:,}" if isinstance(cell, int) else str(cell)) for cell in row)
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


def show_summary(figures: dict[str, Any], to_stderr: bool) -> None:
    from aspectra.insights.report import SKIP_REASONS

    screen, counts, unit = console(to_stderr), figures["reviews"], figures["unit"]
    skipped = ", ".join(f"{count:,} {SKIP_REASONS[reason]}" for reason, count in counts["skipped"].items() if count)
    left_out = f"; the summary counts {counts['analysed']:,} and leaves out {skipped}" if skipped else ""
    screen.print(f"{counts['total']:,} {unit}{'s' * (counts['total'] != 1)}{left_out}.\n")
    for section in figures["sections"]:
        if section["question"]:
            screen.rule(printable(section["question"]))
        themes = {theme["id"]: theme for theme in section["themes"]}
        lists = [
            ("Most praised", [themes[entry["id"]] for entry in section["strengths"]], ["positive"]),
            ("Most criticised", [themes[entry["id"]] for entry in section["problems"]], ["negative"]),
        ]
        if not (section["strengths"] and section["problems"]):
            lists.append(("Most mentioned", section["themes"][:MOST_MENTIONED], ["positive", "negative"]))
        for title, shown, sides in lists:
            rows = [
                (
                    theme["name"],
                    theme["reviews"],
                    theme["positive"],
                    theme["complaints"],
                    ", ".join(word["words"] for side in sides for word in theme["opinions"][side][: 4 // len(sides)]),
                )
                for theme in shown
            ]
            columns = ("Aspect", f"{unit.title()}s", "Praise", "Complaints", "In their words")
            screen.print(
                table(title, *columns, rows=rows, numbers=[1, 2, 3]) if rows else f"{title}: too few to tell.\n"
            )
    for note in figures["notes"]:
        screen.print(printable(note))
