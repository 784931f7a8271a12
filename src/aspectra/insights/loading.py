"""From the lines of result files to tables."""

import glob
import re
from codecs import BOM_UTF8
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

import duckdb

from aspectra.errors import AspectraError
from aspectra.files.records import FORMAT, Record
from aspectra.insights.tables import COMPLAINT, NEUTRAL, PRAISE, REQUEST, Array, Tables
from aspectra.scratch import scratch_folder

if TYPE_CHECKING:
    from aspectra.analyzer import Analyzer

BLOCK_BYTES = 12_000_000


class Results(Protocol):
    """Results that can be read several times."""

    @property
    def analyzer(self) -> "Analyzer":
        """The model that the vectors come from."""

    def lines(self) -> Iterable[bytes]:
        """A line of JSON for each record, with its clauses and its line ending."""

    def records(self) -> Iterable[Record]:
        """The same, parsed and checked."""

    def vectors(self) -> Iterable[Array]:
        """int8 [clauses, VECTOR_SIZE], in blocks."""


_SPAN = 'start INT, "end" INT'
_FINDING = f"{_SPAN}, sentiment TEXT, confidence FLOAT"
_RECORD = {
    "format": "INT",
    "model": "STRUCT(name TEXT, hash TEXT)",
    "asked": "STRUCT(topics TEXT[], hints MAP(TEXT, TEXT[]))",
    **dict.fromkeys(("source", "column", "question", "stance", "text", "status", "language"), "TEXT"),
    "row": "BIGINT",
    "wording": "JSON",
    "fields": "JSON",
    "aspects": f"STRUCT({_FINDING}, term TEXT, overall BOOL, opinions STRUCT({_SPAN}, text TEXT)[])[]",
    "sentences": f"STRUCT({_FINDING}, request BOOL)[]",
    "clauses": f"STRUCT({_FINDING}, request BOOL, specific BOOL)[]",
    "topics": f"STRUCT({_FINDING}, name TEXT)[]",
}

_PLACE = "text INT, start INT NOT NULL, stop INT NOT NULL"
_TABLES = f"""
    CREATE TYPE feeling AS ENUM ('negative', 'neutral', 'positive', 'mixed');
    CREATE TYPE outcome AS ENUM ('ok', 'duplicate', 'unsupported_language', 'too_long', 'placeholder', 'empty');

    -- What many records have in common
    CREATE TABLE origins (
        origin UBIGINT, source TEXT NOT NULL, heading TEXT NOT NULL, question TEXT, stance TEXT,
        model TEXT NOT NULL, asked TEXT[] NOT NULL, hints MAP(TEXT, TEXT[]), wording JSON, layout UBIGINT NOT NULL
    );
    CREATE TABLE records (
        text INT, origin UBIGINT, row BIGINT NOT NULL, status outcome NOT NULL, language TEXT,
        body TEXT NOT NULL, length INT, fields TEXT, readable BOOL CHECK (readable)
    );
    CREATE TABLE sentences ({_PLACE}, flags UTINYINT NOT NULL, quality FLOAT NOT NULL);
    CREATE TABLE mentions (
        {_PLACE}, flags UTINYINT NOT NULL, quality FLOAT NOT NULL, sentence INT, spelling TEXT NOT NULL,
        overall BOOL NOT NULL, capitalised BOOL, opinions STRUCT(start INT, stop INT, words TEXT)[],
        sentiment feeling, confidence FLOAT
    );
    CREATE TABLE clauses (
        clause INT, {_PLACE}, sentiment feeling NOT NULL, confidence FLOAT NOT NULL, request BOOL, specific BOOL
    );
    CREATE TABLE topic_hits ({_PLACE}, sentiment feeling NOT NULL, confidence FLOAT NOT NULL, name TEXT NOT NULL);

    -- A wish is never praise
    CREATE MACRO flags_of(sentiment, request) AS
        CASE sentiment
            WHEN 'negative' THEN {COMPLAINT} WHEN 'neutral' THEN {NEUTRAL}
            WHEN 'positive' THEN {PRAISE} WHEN 'mixed' THEN {COMPLAINT | PRAISE}
        END & if(request, {COMPLAINT}, 255) | if(request, {REQUEST}, 0);

    -- A good quote is neither a fragment nor a paragraph
    CREATE MACRO quotable(length) AS least(1, length / 45, 170 / greatest(length, 1));
    CREATE MACRO density(code) AS if(code IN ('zh', 'ja', 'ko'), 2.5, 1);  -- what a character says, in Latin letters
"""

_PARSE = f"""
    SELECT ($first + row_number() OVER () - 1)::INT AS number, *, hash(json_keys(fields)) AS layout,
        hash(source, "column", question, stance, model, asked, layout) AS origin
    FROM read_ndjson($file, columns = {_RECORD}, maximum_object_size = $size, hive_partitioning = false)
"""

_SPREAD = f"""
    INSERT INTO origins
    SELECT DISTINCT ON (origin)
        origin, source, "column", question, stance, model.name || ' ' || model.hash, asked.topics, asked.hints,
        wording, layout
    FROM block ANTI JOIN origins USING (origin);

    INSERT INTO records
    SELECT number, origin, row, status, language, text, strlen(text), fields,
        format IS NOT DISTINCT FROM {FORMAT} AND aspects IS NOT NULL AND sentences IS NOT NULL
            AND starts_with(fields, '{{')
    FROM block;

    -- A request is clearest where it is not simply a complaint
    INSERT INTO sentences
    SELECT number, s.start, s."end", flags_of(s.sentiment, s.request) AS flags,
        quotable((s."end" - s.start) * density(language))
        * CASE WHEN NOT s.request THEN s.confidence WHEN flags & {COMPLAINT} THEN 0.7 ELSE 1 END
    FROM (SELECT number, language, unnest(sentences) AS s FROM block);

    -- A quote convinces most when the whole sentence feels as the mention does
    INSERT INTO mentions
    SELECT number, m.start, m."end", flags_of(m.sentiment, s.request),
        m.confidence * quotable((s."end" - s.start) * density(language))
            * (0.7 + if(s.sentiment = m.sentiment, 0.3 * s.confidence, 0)),
        s.start, lower(m.term), m.overall,
        -- In German every noun has a capital
        if(m.start > s.start AND language IS DISTINCT FROM 'de', m.term[1] <> lower(m.term[1]), NULL),
        [(o.start, o."end", lower(o.text)) FOR o IN m.opinions], m.sentiment, m.confidence
    FROM (
        SELECT number, language, m, sentences[place - nth] AS s
        FROM (
            SELECT number, language, sentences, unnest(aspects) AS m, generate_subscripts(aspects, 1) AS nth,
                unnest([place FOR start, place IN starts IF start % 2 = 1]) AS place
            FROM (
                -- Sentences (even) and mentions (odd) in one order, which tells how many sentences each follows
                SELECT *, list_sort([2 * s.start FOR s IN sentences] || [2 * m.start + 1 FOR m IN aspects]) AS starts
                FROM block
            )
        )
    );

    -- Numbered in the order of their vectors
    INSERT INTO clauses
    SELECT (SELECT count(*) FROM clauses) + row_number() OVER () - 1,
        number, c.start, c."end", c.sentiment, c.confidence, c.request, c.specific
    FROM (SELECT number, unnest(clauses) AS c FROM block);

    INSERT INTO topic_hits
    SELECT number, t.start, t."end", t.sentiment, t.confidence, t.name
    FROM (SELECT number, unnest(topics) AS t FROM block);
"""

# Python's JSON allows half a surrogate pair and DuckDB's does not. Whole pairs and escaped backslashes are passed over.
_SURROGATE = re.compile(rb"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..", re.IGNORECASE)
_MAYBE_SURROGATE = re.compile(rb"\\u[dD]")


def load(tables: Tables, results: Results, threads: int) -> None:
    tables.run(_TABLES)
    try:
        for name in _parsed(tables, results.lines(), threads):
            tables.run(_SPREAD.replace("FROM block", f"FROM {name}"))
            tables.drop(name)
    except (duckdb.InvalidInputException, duckdb.IntegrityError, duckdb.DataError) as error:
        deque(results.records(), 0)  # where it can, this names the file and the line
        raise AspectraError("A result lacks a field or has a wrong value: analyse the reviews again.") from error


def _parsed(tables: Tables, lines: Iterable[bytes], threads: int) -> Iterator[str]:
    """The name of a table for each block, in order. DuckDB parses one block on one thread, so several go at once."""

    def parse(first: int, file: Path) -> str:
        with tables.alongside() as own:
            values = {"first": first, "file": glob.escape(str(file)), "size": file.stat().st_size}
            own.run(f"CREATE TABLE block_{first} AS {_PARSE}", **values)
        file.unlink()
        return f"block_{first}"

    with scratch_folder() as folder, ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[str]] = deque()
        for first, file in _blocks(lines, folder):
            pending.append(pool.submit(parse, first, file))
            if len(pending) > threads:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)


def _blocks(lines: Iterable[bytes], folder: Path) -> Iterator[tuple[int, Path]]:
    """The number of each block's first line, and its file. DuckDB reads a file faster than it takes strings."""
    numbered = enumerate(map(_cleaned, lines))
    for first, opening in numbered:
        path = folder / f"{first}.jsonl"
        with path.open("wb", 2**20) as file:
            size = file.write(opening)
            for _, line in numbered:
                size += file.write(line)
                if size >= BLOCK_BYTES:
                    break
        yield first, path


def _cleaned(line: bytes) -> bytes:
    if _MAYBE_SURROGATE.search(line):
        line = _SURROGATE.sub(lambda match: match[1] or rb"\ufffd", line)
    return line.removeprefix(BOM_UTF8)  # files may have been joined end to end


def vector_blocks(results: Results, clauses: int) -> Iterator[tuple[slice, Array]]:
    """Each block of vectors, with the numbers of its clauses."""
    done = 0
    for vectors in results.vectors():
        if done + len(vectors) <= clauses:
            yield slice(done, done + len(vectors)), vectors
        done += len(vectors)
    if done != clauses:
        raise AspectraError("The results changed while they were being read: run the command again.")
