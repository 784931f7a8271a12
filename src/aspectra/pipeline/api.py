"""`aspectra.summarize`: the job of `aspectra analyze` and `aspectra report`, from Python."""

# Path.exists raises for a text that is too long to be a name.
# ruff: noqa: PTH110, PTH111

import datetime
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from aspectra.analyzer import Analyzer, load
from aspectra.errors import AspectraError
from aspectra.files.records import is_result_file
from aspectra.files.reviews import ReadOptions
from aspectra.insights.options import ReportOptions
from aspectra.pipeline.questions import Questions
from aspectra.pipeline.reporting import Reporting, asking
from aspectra.pipeline.run import Run
from aspectra.pipeline.sources import Files, Source, Texts
from aspectra.pipeline.summarising import summarise_saved
from aspectra.pipeline.watcher import Watcher
from aspectra.query import Aspects, Languages, Topics
from aspectra.topics import topic_queries

if TYPE_CHECKING:
    from aspectra.insights.summary import Summary

File = str | os.PathLike[str]
_FILE_NAME = re.compile(r".*\.([ctp]sv|tab|txt|(nd)?jsonl?|xls[xmb]?|ods|parquet|gz|zip)", re.IGNORECASE)


def summarize(
    reviews: File | Iterable[File] | Iterable[str | None] | None = None,
    *,
    texts: Iterable[str | None] | None = None,
    output: File | None = None,
    append: bool = False,
    analyzer: Analyzer | None = None,
    aspects: Aspects | None = None,
    topics: Topics = (),
    languages: Languages | None = None,
    stance: str | Mapping[str, str] | None = None,
    text_columns: Sequence[str] = (),
    sheet: str | None = None,
    encoding: str | None = None,
    keep_columns: Sequence[str] | None = None,
    by: str | None = None,
    date: str | None = None,
    rating: str | None = None,
    id: str | None = None,
    question: str | None = None,
    rating_scale: str | None = None,
    date_order: Literal["dmy", "mdy", "ymd"] | None = None,
    since: str | datetime.date | None = None,
    themes: File | None = None,
    watch: Sequence[str] = (),
    quotes: bool = True,
    title: str | None = None,
    quiet: bool = False,
) -> "Summary":
    """The points, themes and trends of review files, result files or a list of texts. `save(path)` writes a report.

    The options are the command's. With `output`, the results are kept there, and an interrupted call goes on from
    where it stopped. What is given as `texts` is never taken for a file's name.
    """
    if (reviews is None) == (texts is None):
        raise AspectraError("Give summarize either files or texts.")
    reading = ReadOptions(_names(text_columns), sheet, encoding, None if keep_columns is None else _names(keep_columns))
    source = _source(reviews, reading, question) if texts is None else Texts.of(texts, question)
    analyzer = analyzer or load()
    options = ReportOptions(
        by=by,
        date=date,
        rating=rating,
        id=id,
        question=question if isinstance(source, Files) else None,
        rating_scale=rating_scale,
        date_order=date_order,
        since=since,
        themes=None if themes is None else _path(themes),
        watch=_names(watch),
        quotes=quotes,
        title=title,
    )
    reporting, watcher = Reporting(asking(options, topic_queries(topics), ())), Watcher(quiet)
    if isinstance(source, Files) and not output and _are_results(source.paths):
        if append or aspects is not None or stance or languages or reading != ReadOptions():
            raise AspectraError("Result files take only a report's options. To analyse them again, give an output.")
        return summarise_saved(source.paths, reporting, analyzer, watcher)
    questions = Questions.of(options.question, stance)
    saved = None if output is None else _path(output)
    summary = Run(analyzer, source, reporting, watcher, aspects, questions, saved, append, languages=languages).go(
        "needed"
    )
    assert summary
    return summary


def _names(names: Sequence[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


def _path(file: File) -> Path:
    return Path(file).expanduser()


def _source(reviews: Any, reading: ReadOptions, question: str | None) -> Source:
    if isinstance(reviews, str | os.PathLike):
        if isinstance(reviews, str) and not _names_a_file(reviews) and not os.path.exists(os.path.expanduser(reviews)):
            raise AspectraError(f"There is no file {reviews!r:.80}: check the path, or for a text, put it in a list.")
        return Files([_path(reviews)], reading)
    if isinstance(reviews, Iterator):
        reviews = list(reviews)
    if isinstance(reviews, list | tuple) and reviews:
        if any(isinstance(item, os.PathLike) for item in reviews) or all(map(_names_a_file, reviews)):
            return Files(list(map(_path, reviews)), reading)
        if all(isinstance(item, str) and os.path.exists(item) for item in reviews):
            raise AspectraError("These could be files or texts: make each a pathlib.Path, or pass them as texts=.")
    return Texts.of(reviews, question)


def _names_a_file(item: object) -> bool:
    return isinstance(item, str) and bool(_FILE_NAME.fullmatch(item))


def _are_results(paths: Sequence[Path]) -> bool:
    kinds = {is_result_file(path) for path in paths}
    if len(kinds) > 1:
        raise AspectraError("Give either review files or result files. To add reviews to results, pass append=True.")
    return kinds == {True}
