"""From results to their summary: the figures behind the terminal output and every form of the report."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, fields
from os import PathLike
from pathlib import Path
from typing import Any, Self

from aspectra.database import connect, explained_failures
from aspectra.errors import AspectraError
from aspectra.insights.evidence import gather_evidence
from aspectra.insights.facts import read_facts
from aspectra.insights.figures import FORMAT, Figures, plain
from aspectra.insights.later_topics import answer_topics
from aspectra.insights.loading import Results, load
from aspectra.insights.options import ReportOptions
from aspectra.insights.placing import place_reviews
from aspectra.insights.point_hits import assign_points
from aspectra.insights.private_terms import drop_private_terms
from aspectra.insights.questions import Question, find_questions
from aspectra.insights.quotes import best_quotes, every_quote
from aspectra.insights.ratings import check_direction
from aspectra.insights.report import write_report
from aspectra.insights.reviews import choose_reviews
from aspectra.insights.scope import Scope
from aspectra.insights.section import Findings, SectionMaker
from aspectra.insights.sources import Source, read_sources
from aspectra.insights.statistics import SIGNIFICANCE
from aspectra.insights.tables import ALL_TEXTS, REQUESTS, UNCOVERED, Tables
from aspectra.insights.terms import term_key
from aspectra.insights.theme_rules import read_rules
from aspectra.insights.themes import find_themes
from aspectra.insights.written import STANCES, written_summary
from aspectra.runtime.folder import peek_manifest, shipped_folders
from aspectra.runtime.models import as_one
from aspectra.runtime.session import available_cores
from aspectra.topics import TopicQuery

MOST_THREADS = 2  # more would need more memory than they save time
THEME_QUOTES, POINT_QUOTES, LISTED_QUOTES = 2, 5, 8


@dataclass(frozen=True, repr=False)
class Summary(Figures):
    """The figures, with the tables that hold their evidence until it is closed or dropped."""

    options: ReportOptions = field(compare=False)
    topics: tuple[TopicQuery, ...] = field(compare=False)  # the points and the user's topics, to ask again
    tables: Tables = field(compare=False)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the report in the form that the name ends in: .html, .json, .xlsx, .csv, .md or .txt."""
        if not self.tables.close.alive:
            raise AspectraError("This summary is closed: save it inside its with block.")
        with explained_failures():
            write_report(self, Path(path).expanduser())

    def to_dict(self) -> dict[str, Any]:
        """Plain lists and dicts, as in a JSON report."""
        return {figure.name: plain(getattr(self, figure.name)) for figure in fields(Figures)}

    @property
    def written(self) -> str:
        """The written summary, in Markdown."""
        return written_summary(self)

    def __str__(self) -> str:
        return self.written

    def __repr__(self) -> str:
        return f"<Summary of {self.reviews.analysed:,} {self.unit}s: {len(self.points)} points>"

    def _repr_markdown_(self) -> str:
        return self.written

    def close(self) -> None:
        self.tables.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def summarise(results: Results, options: ReportOptions) -> Summary:
    with ExitStack() as resources:
        threads = min(options.threads or available_cores(), MOST_THREADS)
        tables = Tables(resources.enter_context(connect(threads)))
        load(tables, results, threads)
        figures, topics = _figures(tables, results, options)
        tables.own(resources.pop_all())
    return Summary(**vars(figures), options=options, topics=topics, tables=tables)


def _figures(tables: Tables, results: Results, options: ReportOptions) -> tuple[Figures, tuple[TopicQuery, ...]]:
    notes: list[str] = []
    sources = read_sources(tables, options)
    questions = find_questions(tables, sources, options)
    columns = read_facts(tables, sources, options, notes)
    choose_reviews(tables, sources, options)
    layout = place_reviews(tables, columns, options, notes)
    if columns.rating:
        check_direction(tables, columns)
    findings = _findings(tables, results, options, notes)

    models = tables.column("SELECT model FROM origins JOIN records USING (origin) GROUP BY model ORDER BY min(text)")
    comparable = len(models) < 2 or set(models) <= _shipped_models()
    if not comparable:
        notes.append(
            "These results come from different models, so a difference may be the model's rather than the "
            "reviews', and no change is called better or worse. To compare, analyse them again with one model: "
            "aspectra analyze RESULTS.jsonl -o NEW.jsonl"
        )
    asked = [question for question in questions if question.section != ALL_TEXTS]
    only = questions[0] if questions and not asked else Question(ALL_TEXTS, None, None)
    if only.stance not in (None, "neutral"):
        notes.append(f"{only.wording!r} was {STANCES[only.stance or '']}.")
    # The chance of a false alarm is shared: half for all the questions together, and the rest among them.
    parts = [(question, 1 / (2 * len(asked)) if len(asked) > 1 else 1.0) for question in asked]
    if len(asked) != 1:
        parts.append((Question(ALL_TEXTS, None, only.stance), 1 / 2 if asked else 1.0))
    sections = [
        SectionMaker(Scope(tables, layout, q.section, SIGNIFICANCE * part, comparable), findings, options).section(q)
        for q, part in parts
    ]
    overview = sections[-1]
    all_questions = sections.pop() if len(sections) > 1 else None
    figures = Figures(
        format=FORMAT,
        title=options.title or _title(sources),
        unit="respondent" if "id" in options.named_columns else "review",
        models=tuple(models),
        reviews=overview.reviews,
        notes=tuple(notes),
        sections=tuple(sections),
        all_questions=all_questions,
    )
    points = [findings.points[point.id].query for point in overview.points]
    return figures, (*(topic for topic in options.topics if topic.kind is None), *points)


def _findings(tables: Tables, results: Results, options: ReportOptions, notes: list[str]) -> Findings:
    rules = read_rules(options.themes)
    drop_private_terms(tables)
    topics = answer_topics(tables, results, options)
    themes = find_themes(tables, results.analyzer, topics, rules, options)
    points = assign_points(tables, results, themes.count, rules, options)
    gather_evidence(tables, themes, points)
    hidden = {term_key(point.query.name) for point in points.values() if point.hidden}
    notes += [f"This line of the themes file matches nothing: {line}" for line in rules.unused(themes.keys | hidden)]

    watching = {name.casefold() for name in options.watch}
    watched = frozenset(theme for topic, theme in themes.of_topic.items() if topic.casefold() in watching)
    if not options.quotes:
        return Findings(themes, points, watched, {}, {})
    most = dict.fromkeys(themes.by_id, THEME_QUOTES) | dict.fromkeys(points, POINT_QUOTES)
    quotes = best_quotes(tables, most | dict.fromkeys((REQUESTS, UNCOVERED), LISTED_QUOTES))
    return Findings(themes, points, watched, quotes, every_quote(tables, watched) if watched else {})


def _shipped_models() -> set[str]:
    """The models of one release are made to agree with each other."""
    manifests = list(map(peek_manifest, shipped_folders()))
    return {f"{manifest.name} {manifest.hash}" for manifest in (*manifests, as_one(manifests))}


def _title(sources: Sequence[Source]) -> str:
    names = list(dict.fromkeys(source.name for source in sources))
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if names[3:] else "")
