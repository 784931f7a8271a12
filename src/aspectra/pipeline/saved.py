"""Result files as a summary reads them: every record with its clauses, and every clause with its vector."""

import json
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import islice, tee
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aspectra.analyzer import Analyzer, load
from aspectra.errors import AspectraError
from aspectra.files.columns import is_question
from aspectra.files.journal import journal_for
from aspectra.files.records import Record, json_bytes, read_records, result_lines
from aspectra.files.safe_output import check_output
from aspectra.files.vector_cache import (
    NOTHING_ADDED,
    VectorCache,
    blocks,
    cache_path,
    checksum,
    open_cache,
    write_cache,
)
from aspectra.pipeline.watcher import Watcher
from aspectra.query import Query
from aspectra.results import Stance, as_vectors
from aspectra.scratch import publish
from aspectra.text.language import language_of


@dataclass(frozen=True)
class SavedResults:
    analyzer: Analyzer  # the model that made the vectors
    caches: Sequence[tuple[Path, VectorCache]]

    def lines(self) -> Iterator[bytes]:
        for path, cache in self.caches:
            for line, added in zip(result_lines(path), cache.additions(), strict=True):
                yield line if added == NOTHING_ADDED else _merged(line, added)

    def records(self) -> Iterator[Record]:
        for path, cache in self.caches:
            for record, added in zip(read_records(path), cache.additions(), strict=True):
                yield record if added == NOTHING_ADDED else record | json.loads(added)

    def vectors(self) -> Iterator[NDArray[np.int8]]:
        for _, cache in self.caches:
            yield from map(as_vectors, cache.vectors())


def _merged(line: bytes, added: bytes) -> bytes:
    if b'"clauses"' in line:
        return json_bytes(json.loads(line.decode("utf-8-sig", "replace")) | json.loads(added)) + b"\n"
    return b"%b, %b" % (line.rstrip()[:-1], added[1:])  # thirty times as fast, where no key can be there twice


def clause_reader(analyzer: Analyzer) -> Analyzer:
    """The model that gives clauses and vectors for this one's results."""
    return analyzer if "clauses" in analyzer.manifest.outputs else load(threads=analyzer.threads)


@contextmanager
def cached(path: Path, reader: Analyzer, watcher: Watcher, why: str) -> Iterator[tuple[Path, VectorCache]]:
    """The result file with its cache. One that is missing or stale is rebuilt, and the user is told `why`."""
    model, target = reader.manifest.hash, cache_path(path)
    if cache := open_cache(path, model):
        yield path, cache
        return
    total = sum(1 for _ in read_records(path))  # and a fault shows before any work is done
    watcher.notice(why)
    with ExitStack() as stack:
        try:
            check_output(target, ())
            journal, keeps = stack.enter_context(journal_for(target, f"{model}-{checksum(blocks(path))}")), True
        except AspectraError as error:  # a read-only folder, or another report at the same job
            watcher.notice(f"The vectors are not kept this time. {error}")
            journal, keeps = stack.enter_context(journal_for(None, None)), False
        with journal.writing():
            entries = _read_again(islice(read_records(path), journal.count, None), reader)
            for entry, vectors in watcher.progress(entries, total, journal.count):
                journal.add(entry, vectors)
        added = (json.loads(line)["added"] for line in result_lines(journal.lines))
        additions = (json_bytes(keys) + b"\n" if keys else NOTHING_ADDED for keys in added)
        cache = write_cache(journal.folder / "cache", path, model, blocks(journal.vectors), additions)
        if not keeps:
            yield path, cache
            return
        publish(cache.path, target, like=path)
    yield path, VectorCache(target, cache.header)


def _read_again(records: Iterator[Record], reader: Analyzer) -> Iterator[tuple[Record, bytes]]:
    """For each record, its clauses with the keys to add to it, and their vectors."""

    def understood(record: Record) -> tuple[Record, str | None, Stance]:
        header = str(record["column"])
        question = record.get("question", header if is_question(header) else None)
        stance = Stance(record["stance"]) if record.get("stance") in list(Stance) else reader.stance(question)
        return record, question, stance

    for_texts, for_stances, for_entries = tee(map(understood, records), 3)
    texts = (record["text"] if record["status"] == "ok" else "" for record, _, _ in for_texts)
    analyses = reader.stream(texts, Query(), (stance for _, _, stance in for_stances))
    for (record, question, stance), analysis in zip(for_entries, analyses, strict=True):
        clauses = analysis.to_dict()["clauses"]
        is_foreign = record["status"] == "unsupported_language"
        language = language_of(str(record["text"]), ()) if is_foreign else analysis.language
        found = {"question": question, "stance": stance.value, "language": language}
        added = {key: value for key, value in found.items() if key not in record}
        # Where the spans agree, the record keeps its own judgements: a user's model made them, or a user did.
        if _spans(record.get("clauses")) != _spans(clauses):
            added["clauses"] = clauses
        yield {"clauses": clauses, "added": added}, analysis.vectors


def _spans(clauses: Any) -> list[tuple[int, int]] | None:
    try:
        return [(clause["start"], clause["end"]) for clause in clauses]
    except (TypeError, KeyError):
        return None
