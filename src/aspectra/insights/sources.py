"""The files that results came from, and each row's cells by role, whatever its file calls them."""

import json
import re
from dataclasses import dataclass
from itertools import groupby
from pathlib import PureWindowsPath

from aspectra.files.columns import find_column, match_column
from aspectra.files.records import Record
from aspectra.files.roles import SAMPLE_RECORDS, Roles, cell, find_roles
from aspectra.insights.languages import settle_languages
from aspectra.insights.options import OWN_COLUMNS, ReportOptions
from aspectra.insights.tables import Tables

_UNNAMED = re.compile(r"column_1|Unnamed: 0|(?i:index)")


@dataclass(frozen=True)
class Source:
    number: int
    path: str
    name: str  # without the folders, unless they tell it from another
    roles: Roles
    counters: tuple[str, ...]  # unnamed columns that only number the rows

    def column(self, name: str | None) -> str | None:
        """This file's column for a name that the user gave."""
        return (self.roles.column(name) or match_column(name, OWN_COLUMNS)) if name else None


def read_sources(tables: Tables, options: ReportOptions) -> list[Source]:
    """Makes `files` (the file of each origin), `entries` (the input row of each text) and `cells` (of each row)."""
    paths = _number_files(tables)
    names = _short_names(paths)
    sources = []
    for number, path in enumerate(paths):
        sample = _sample(tables, number)
        roles = find_roles(sample, options.date, options.rating)
        counters = tuple(column for column in roles.columns if _counts_rows(column, sample))
        sources.append(Source(number, path, names[path], roles, counters))
    for name in options.named_columns.values():
        if sources and not any(source.column(name) for source in sources):
            columns = [column for source in sources for column in source.roles.columns]
            find_column(name, list(dict.fromkeys([*columns, *OWN_COLUMNS])), "the results")

    # A row that comes a second time, as when one file is given twice, is another entry.
    tables.run("""
        CREATE TABLE entries AS
        SELECT text, file, min(text) OVER (PARTITION BY file, row, turn) AS entry
        FROM (
            SELECT text, file, row, row_number() OVER (PARTITION BY file, row, heading ORDER BY text) AS turn
            FROM records JOIN files USING (origin) JOIN origins USING (origin)
        );
        CREATE TABLE cells (
            entry INT, file INT, day TEXT, rating TEXT, recommend TEXT, who TEXT, grp TEXT, question TEXT,
            identified BOOL, fingerprint UBIGINT
        )
    """)
    settle_languages(tables)
    for source in sources:
        _add_cells(tables, source, options.named_columns)
    return sources


def _number_files(tables: Tables) -> list[str]:
    """A source whose rows start again under other headers is another file, saved under the same name."""
    layouts = tables.rows("""
        SELECT source, min(text), max(text), min(row), max(row), list(DISTINCT origin)
        FROM records JOIN origins USING (origin) GROUP BY source, layout ORDER BY source, min(text)
    """)
    files: list[tuple[int, str, list[int]]] = []
    for source, of_source in groupby(layouts, key=lambda layout: layout[0]):
        ended, highest = -1, None
        for _, first, last, first_row, last_row, origins in of_source:
            if highest is None or (first > ended and first_row < highest):
                files.append((first, source, []))
                highest = last_row
            files[-1][2].extend(origins)
            ended, highest = max(ended, last), max(highest, last_row)
    files.sort()
    numbered = [(str(origin), number) for number, (_, _, origins) in enumerate(files) for origin in origins]
    tables.create("files", "origin UBIGINT, file INT", numbered)
    return [path for _, path, _ in files]


def _short_names(paths: list[str]) -> dict[str, str]:
    parts = {path: PureWindowsPath(path).parts for path in paths}  # which takes either kind of slash
    for depth in range(1, max(map(len, parts.values()), default=0) + 1):
        names = {path: "/".join(parts[path][-depth:]) for path in parts}
        if len(set(names.values())) == len(names):
            return names
    return {path: path for path in paths}


def _sample(tables: Tables, file: int) -> list[Record]:
    found = tables.rows(
        """
        SELECT source, row, heading, body, fields, wording
        FROM records JOIN origins USING (origin)
        WHERE text IN (SELECT text FROM records JOIN files USING (origin) WHERE file = $file ORDER BY text LIMIT $most)
        ORDER BY text
        """,
        file=file,
        most=SAMPLE_RECORDS,
    )
    return [
        {"source": source, "row": row, "column": heading, "text": body}
        | {"fields": json.loads(fields), "wording": json.loads(wording or "{}")}
        for source, row, heading, body, fields, wording in found
    ]


def _counts_rows(column: str, sample: list[Record]) -> bool:
    if not _UNNAMED.fullmatch(column):
        return False
    values = {record["row"]: cell(record, column) for record in sample}.values()
    return all(map(str.isdigit, values)) and len(set(values)) == len(values)


def _add_cells(tables: Tables, source: Source, named: dict[str, str]) -> None:
    roles = source.roles
    columns = [
        roles.date,
        roles.rating,
        roles.recommend,
        *(source.column(named.get(r)) for r in ("id", "by", "question")),
    ]
    identified = " OR ".join(f"{_cell(source, column)} IS NOT NULL" for column in roles.identifying) or "false"
    # The fingerprint leaves out the headers, their order, and how a whole number is written.
    tables.run(
        rf"""
        INSERT INTO cells
        SELECT entry, file, {", ".join(_cell(source, column) for column in columns)}, {identified},
            hash(list_sort([
                regexp_replace(lower(trim(value)), '\.0+$', '')
                FOR value IN json_extract_string(json_merge_patch(fields, $counters), '$.*')
                IF trim(value) <> ''
            ]))
        FROM records JOIN entries USING (text) JOIN origins USING (origin) LEFT JOIN spoken USING (entry)
        WHERE file = $file AND text = entry
        """,
        file=source.number,
        counters=json.dumps(dict.fromkeys(source.counters)),
    )


def _cell(source: Source, column: str | None) -> str:
    """SQL for a column's value in a record, NULL if it is blank. "author.name" reaches into nested JSON."""
    if column is None:
        return "NULL"
    values = []
    for name in source.roles.columns:
        if name.casefold() == column.casefold():  # the records of a JSON file may differ in letter case
            pointer = "/" + name.replace("~", "~0").replace("/", "~1")
            values += [f"fields ->> {_literal(path)}" for path in dict.fromkeys([pointer, pointer.replace(".", "/")])]
    own = {"source": _literal(source.name), "column": "heading", "language": "spoken.language"}
    values += [own[column]] if column in own else []
    return f"nullif(trim(coalesce({', '.join(values)}), E' \\t\\r\\n\u00a0'), '')"


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
