"""From the lines of result files to tables."""

import json
import re
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING, Protocol

import duckdb

from aspectra.errors import AspectraError
from aspectra.files.records import FORMAT, Record
from aspectra.insights.tables import COMPLAINT, NEUTRAL, PRAISE, REQUEST, Array, Tables

if TYPE_CHECKING:
    from aspectra.analyzer import Analyzer

BLOCK_BYTES = 6_000_000
PARSING = 60  # bytes of memory for each of a long line
MEMORY, MEMORY_FOR_A_TEXT = 230_000_000, 230  # bytes; beyond the larger, the tables spill to disk


class Results(Protocol):
    """Results that can be read several times."""

    @property
    def analyzer(self) -> "Analyzer":
        """The model that the vectors come from."""

    def lines(self) -> Iterable[bytes]:
        """A line of JSON for each record, with its clauses."""

    def records(self) -> Iterable[Record]:
        """The same, parsed and checked."""

    def vectors(self) -> Iterable[Array]:
        """int8 [clauses, VECTOR_SIZE], in blocks."""


_SPAN = {"start": "INT", "end": "INT"}
_FINDING = _SPAN | {"sentiment": "TEXT", "confidence": "FLOAT"}
_RECORD = {
    "format": "INT",
    "model": {"name": "TEXT", "hash": "TEXT"},
    "asked": {"topics": ["TEXT"], "hints": "MAP(TEXT, TEXT[])"},
    **dict.fromkeys(("source", "column", "question", "stance", "text", "status", "language"), "TEXT"),
    "row": "BIGINT",
    "wording": "JSON",
    "fields": "JSON",
    "aspects": [_FINDING | {"term": "TEXT", "overall": "BOOL", "opinions": [_SPAN | {"text": "TEXT"}]}],
    "sentences": [_FINDING | {"request": "BOOL"}],
    "clauses": [_FINDING | {"request": "BOOL", "specific": "BOOL"}],
    "topics": [_FINDING | {"name": "TEXT"}],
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
    SELECT ($first + number - 1)::INT AS number, unnest(record), hash(json_keys(record.fields)) AS layout,
        hash(record.source, record."column", record.question, record.stance, record.model, record.asked, layout)
            AS origin
    FROM (
        SELECT number, from_json(line, '{json.dumps(_RECORD)}') AS record
        FROM unnest($lines) WITH ORDINALITY AS lines(line, number)
    )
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
_SURROGATE = re.compile(r"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..", re.IGNORECASE)


def load(tables: Tables, results: Results, threads: int) -> None:
    tables.run(_TABLES)
    try:
        for name in _parsed(tables, _blocks(results.lines()), threads):
            tables.run(f"ALTER TABLE {name} RENAME TO block; {_SPREAD} DROP TABLE block")
    except (duckdb.InvalidInputException, duckdb.IntegrityError, duckdb.DataError, UnicodeError) as error:
        deque(results.records(), 0)  # where it can, this names the file and the line
        raise AspectraError("A result lacks a field or has a wrong value: analyse the reviews again.") from error
    # A query holds 2,048 rows at a time, and a few copies of them, however long their texts are.
    texts, longest = tables.one("SELECT count(*), coalesce(list_sum(max(length, 2048)), 0) FROM records")
    tables.run(f"SET memory_limit = '{max(MEMORY, MEMORY_FOR_A_TEXT * texts) + 4 * longest}B'")


def _parsed(tables: Tables, blocks: Iterable[list[str]], threads: int) -> Iterator[str]:
    """The name of a table for each block, in order. DuckDB parses one block on one thread, so several go at once."""

    def parse(first: int, lines: list[str]) -> str:
        with tables.alongside() as own:
            own.run(f"CREATE TABLE block_{first} AS {_PARSE}", first=first, lines=lines)
        return f"block_{first}"

    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[str]] = deque()
        count = longest = 0
        for lines in blocks:
            if max(map(len, lines)) > longest:
                longest = max(map(len, lines))
                tables.run(f"SET memory_limit = '{MEMORY + PARSING * longest}B'")
            pending.append(pool.submit(parse, count, lines))
            count += len(lines)
            if len(pending) > threads:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)


def _blocks(lines: Iterable[bytes]) -> Iterator[list[str]]:
    block, size = [], 0
    for raw in lines:
        line = raw.decode().removeprefix("\ufeff")
        if not line or line.isspace():
            continue
        if "\\u" in line:
            line = _SURROGATE.sub(lambda match: match[1] or "\ufffd", line)
        block.append(line)
        size += len(raw)
        if size >= BLOCK_BYTES:
            yield block
            block, size = [], 0
    if block:
        yield block


def vector_blocks(results: Results, clauses: int) -> Iterator[tuple[slice, Array]]:
    """Each block of vectors, with the numbers of its clauses."""
    done = 0
    for vectors in results.vectors():
        if done + len(vectors) <= clauses:
            yield slice(done, done + len(vectors)), vectors
        done += len(vectors)
    if done != clauses:
        raise AspectraError("The results changed while they were being read: run the command again.")
