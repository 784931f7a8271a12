"""From result files to a summary and its reports."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from aspectra.analyzer import Analyzer
from aspectra.errors import AspectraError
from aspectra.files.text_files import STDIN
from aspectra.files.vector_cache import cache_path
from aspectra.insights.options import ReportOptions
from aspectra.pipeline.reporting import Reporting
from aspectra.pipeline.saved import SavedResults, cached, clause_reader
from aspectra.pipeline.watcher import Watcher

if TYPE_CHECKING:
    from aspectra.insights.summary import Summary


def summary_of(
    files: Sequence[tuple[Path, str]], options: ReportOptions, analyzer: Analyzer, watcher: Watcher
) -> "Summary":
    """Each of the result `files` comes with what to say if its texts have to be read again."""
    from aspectra.insights.summary import summarise  # DuckDB, which a run with no summary does without

    reader = clause_reader(analyzer)
    with ExitStack() as stack:
        caches = [stack.enter_context(cached(path, reader, watcher, why)) for path, why in files]
        for finished in (analyzer, reader):
            finished.workers.stop()  # the tables need the memory
        return summarise(SavedResults(reader, caches), replace(options, threads=analyzer.threads))


def explained(path: Path) -> tuple[Path, str]:
    cache = cache_path(path)
    if not cache.exists():
        return path, f"Reading the texts of {path} once more, to make {cache.name}."
    return path, f"Reading the texts of {path} once more: {cache.name} is out of date, or another --model made it."


def summarise_saved(paths: Sequence[Path], reporting: Reporting, analyzer: Analyzer, watcher: Watcher) -> "Summary":
    """The job of `aspectra report`."""
    if pipes := [path for path in paths if path == STDIN or path.is_fifo()]:
        raise AspectraError(f"A report reads its results twice, so {pipes[0]} must be a file: save it with -o first.")
    caches = set(map(cache_path, paths))
    paths = [path for path in paths if path not in caches]  # results* matches those too
    reporting.check(paths)
    summary = summary_of(list(map(explained, paths)), reporting.options, analyzer, watcher)
    for report in reporting.reports:
        summary.save(report)
    return summary
