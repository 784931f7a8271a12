"""Each feature through each door that has it, on the same texts."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

import typer

import aspectra
from benchmarks.doors import DOORS, Door, seconds
from benchmarks.inputs import TOPICS, in_many_languages, texts, write_export
from benchmarks.processes import run_command

# Every analysis yields the clauses and vectors that points are made from.
ANALYSES = {
    "plain": {},
    "topics": {"topics": TOPICS},
    "survey": {"question": "What could we do better?"},
    "languages": {},
}
FORMS = ("json", "html", "xlsx", "md", "csv")
REPORTS = ("export", *FORMS, "later-topics", "append")
FEATURES = (*ANALYSES, *REPORTS)


def show(feature: str, door: str, count: int, took: float, remark: str = "") -> None:
    print(f"{feature}, {door}, {count:,} texts: {took:.4g} s, {count / took:,.0f} texts/s {remark}", flush=True)


def time_analysis(feature: str, doors: dict[str, Door], pool: list[str], count: int) -> None:
    """One text by itself is timed many times over."""
    for name, run in doors.items():
        repeats = 1 if count > 1 else 5 if name.startswith(("command", "spark")) else 200
        turns = [run(pool[start : start + count], **ANALYSES[feature]) for start in range(repeats)]
        show(feature, name, count, median(took for took, _ in turns), turns[-1][1])


def by_command(export: Path, results: Path, report: Path, topics: Sequence[str], append: bool) -> tuple[float, str]:
    asked = ["-q", "--by", "branch", *(f"--topic={topic}" for topic in topics), "--report", report]
    given = ["report", results] if export == results else ["analyze", export, "-o", results]
    took, megabytes = run_command(*given, *asked, *(["--append"] if append else []))
    return took, f"{megabytes:.0f} MB"


def by_library(export: Path, results: Path, report: Path, topics: Sequence[str], append: bool) -> tuple[float, str]:
    def work() -> None:
        output = None if export == results else results
        with aspectra.summarize(export, output=output, append=append, topics=topics, by="branch", quiet=True) as made:
            made.save(report)

    return seconds(work), ""


def time_reports(features: Sequence[str], door: str, run: Callable, pool: list[str], scratch: Path) -> None:
    """From an export to its page, then from its results. Next month's export has one new row in a hundred."""
    known, results, page = len(pool) * 100 // 101, scratch / "results.jsonl", scratch / "report.html"
    timed = partial(run, results=results, report=page, topics=(), append=False)
    show("export", door, known, *timed(write_export(scratch / "export.csv", pool[:known])))
    for form in FORMS:
        if form in features:
            show(form, door, known, *timed(results, report=page.with_suffix(f".{form}")))
    if "later-topics" in features:
        show("later-topics", door, known, *timed(results, topics=TOPICS))
    if "append" in features:
        show("append", door, known, *timed(write_export(scratch / "export.csv", pool), append=True))


def main(
    data: Annotated[Path, typer.Option()],
    sizes: Annotated[str, typer.Option(help="Numbers of texts.")] = "1,1000,100000",
    kind: Annotated[Literal["short", "long"], typer.Option(help="Single sentences or whole reviews.")] = "short",
    features: Annotated[str, typer.Option()] = ",".join(FEATURES),
    doors: Annotated[str, typer.Option()] = ",".join(DOORS),
) -> None:
    counts, wanted, names = list(map(int, sizes.split(","))), features.split(","), doors.split(",")
    if unknown := {*wanted, *names} - {*FEATURES, *DOORS}:
        raise SystemExit(f"Unknown: {', '.join(unknown)}")
    most = max(200, *counts)
    pool = texts(data, kind, most + most // 100)
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(TemporaryDirectory()))
        analyses = [feature for feature in wanted if feature in ANALYSES]
        opened = {name: stack.enter_context(DOORS[name](scratch)) for name in names if analyses}
        for feature in analyses:
            own = in_many_languages(data, kind, pool[:most]) if feature == "languages" else pool
            for name in opened.keys() - {"command"}:  # which starts afresh each time
                opened[name](own[:50], **ANALYSES[feature])
            for count in counts:
                time_analysis(feature, opened, own, count)
        for name, run in (("library", by_library), ("command", by_command)):
            for count in counts:
                if name in names and count >= 100 and set(wanted) & set(REPORTS):
                    time_reports(wanted, name, run, pool[: count + count // 100], scratch)


if __name__ == "__main__":
    typer.run(main)
