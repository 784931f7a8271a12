"""What a run writes at its end: results with their cache, or a table of mentions."""

from collections.abc import Sequence
from itertools import chain, repeat
from pathlib import Path

from aspectra.errors import AspectraError
from aspectra.files.journal import Journal
from aspectra.files.mentions import LINE_KINDS, MentionTable, check_result_kind
from aspectra.files.records import read_records, result_lines
from aspectra.files.safe_output import check_output
from aspectra.files.vector_cache import NOTHING_ADDED, blocks, cache_path, open_cache, write_cache
from aspectra.scratch import publish, replacing


def is_line_kind(output: Path) -> bool:
    return output.suffix.lower() in LINE_KINDS


def check_result_output(output: Path | None, inputs: Sequence[Path], append: bool) -> None:
    if append and not (output and is_line_kind(output)):
        raise AspectraError("--append adds to a result file: name one with -o results.jsonl.")
    if output:
        check_result_kind(output)
        check_output(output, inputs)
    if output and is_line_kind(output):
        check_output(cache_path(output), inputs)


def add_cache(journal: Journal, model: str) -> None:
    """Make a finished journal of records a result file like any other, with its cache beside it."""
    additions = repeat(NOTHING_ADDED, journal.count)
    write_cache(cache_path(journal.lines), journal.lines, model, blocks(journal.vectors), additions)


def write_output(results: Path, output: Path) -> None:
    """`results` is a finished result file in the journal's folder, and may be moved away."""
    if not is_line_kind(output):
        with replacing(output) as scratch:
            MentionTable(lambda: read_records(results)).write(scratch)
        return
    # The cache goes first, since the results' name means that the run is complete. It never fits the wrong results.
    if cache_path(results).exists():
        publish(cache_path(results), cache_path(output), like=output)
    else:
        cache_path(output).unlink(missing_ok=True)
    publish(results, output.resolve())


def join_results(parts: Sequence[Path], joined: Path, model: str) -> Path:
    """One result file from several. It has a cache if each of them has a fresh one."""
    with joined.open("wb") as file:
        file.writelines(chain.from_iterable(map(result_lines, parts)))
    caches = [cache for part in parts if (cache := open_cache(part, model))]
    if len(caches) == len(parts):
        vectors = chain.from_iterable(cache.vectors() for cache in caches)
        additions = chain.from_iterable(cache.additions() for cache in caches)
        write_cache(cache_path(joined), joined, model, vectors, additions)
    return joined
