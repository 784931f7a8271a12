"""Which rows of an export a result file already has.

Two people can both write "Great!", so an equal row is not enough. A row is had when it is part of a stretch of rows
that stands in both and is too long for chance, or when the export holds all the rows of an earlier one.
"""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import date
from itertools import chain, groupby, islice
from operator import itemgetter
from pathlib import Path
from sys import intern
from typing import Any, TypeAlias
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from aspectra.errors import AspectraError
from aspectra.files.columns import cell_text, flattened, spelling_key
from aspectra.files.dates import UnclearDates, read_dates
from aspectra.files.records import Record, read_records
from aspectra.files.reviews import Review
from aspectra.files.roles import SAMPLE_RECORDS, Roles, cell, find_roles
from aspectra.results import Stance
from aspectra.text.words import word_count
from aspectra.topics import TopicQuery

BEYOND_CHANCE = 12  # words; a user, an id or a time of day counts for as many

Mask = NDArray[np.bool_]
Numbers: TypeAlias = "array[int]"


class Rows:
    """A few numbers for each row. They never leave the process, so Python's salted hash will do."""

    def __init__(self, records: Iterable[Record]) -> None:
        self.whole = array("q")  # of the texts and every other cell, under any headers
        self.lasting = array("q")  # without what changes between exports, such as votes and replies
        self.words = array("b")
        self.evidence = array("b")  # the words, or BEYOND_CHANCE for a row that says whose it is
        self.texts = array("i")
        self.exports: list[tuple[str, int]] = []  # the name and first row of each
        for source, found in groupby(records, itemgetter("source")):
            self._add_source(source, found)

    def _add_source(self, source: str, records: Iterator[Record]) -> None:
        sample = list(islice(records, SAMPLE_RECORDS))
        roles, last, dates = find_roles(sample), None, []
        for row in _rows(chain(sample, records)):
            if last is None or row[0]["row"] <= last:  # next month's export may have the same name
                self.exports.append((source, len(self.whole)))
            last = row[0]["row"]
            dates.append(intern(cell(row[0], roles.date)) if roles.date else "")
            self._add(row, roles, bool(dates[-1]))
        # A spreadsheet program may have respelt the dates, and only the whole column tells how to read them.
        days: Mapping[str, date] = {}
        with suppress(UnclearDates):
            days = read_dates(set(dates))
        for index, spelling in enumerate(dates, len(self.lasting) - len(dates)):
            self.lasting[index] = hash((self.lasting[index], days.get(spelling, spelling)))

    def _add(self, records: list[Record], roles: Roles, is_dated: bool) -> None:
        first = records[0]
        texts = tuple(sorted(" ".join(normalize("NFKC", record["text"]).split()) for record in records))
        cells = sorted(filter(None, map(cell_text, flattened(first["fields"]).values())))
        # Many exports number their rows afresh, which identifies nobody.
        numbers = ("", str(first["row"]), str(first["row"] - 1))
        owners = {column: value for column in roles.identifying if (value := cell(first, column)) not in numbers}
        writer = sorted(value for column, value in owners.items() if column != roles.date)
        rating = cell(first, roles.rating).removesuffix(".0") if roles.rating else ""
        words = min(max(1, sum(map(word_count, texts))), BEYOND_CHANCE)
        self.whole.append(hash((texts, *cells)))
        self.lasting.append(hash((texts, rating, *writer)) if writer or is_dated else self.whole[-1])
        self.words.append(words)
        self.evidence.append(BEYOND_CHANCE if owners else words)
        self.texts.append(len(records))


def _rows(records: Iterable[Record]) -> Iterator[list[Record]]:
    row: list[Record] = []
    for record in records:
        if row and (record["row"] != row[0]["row"] or record["column"] == row[0]["column"]):
            yield row
            row = []
        row.append(record)
    if row:
        yield row


class Earlier:
    """What a result file holds, and what was asked of it."""

    def __init__(self, path: Path) -> None:
        self.aspects: list[Any] | None = None
        self.languages: list[str] = []
        self.topics: dict[str, TopicQuery] = {}
        self.stances: dict[str, Stance] = {}
        self.is_empty = True
        try:
            self._rows = Rows(map(self._noted, read_records(path)))
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise AspectraError(f"A result in {path} has a wrong value ({error}): analyse it again.") from error

    def _noted(self, record: Record) -> Record:
        asked = record["asked"]
        self.aspects = asked["aspects"]
        self.languages = asked.get("languages", [])
        self.is_empty = False
        if record.get("question") and "stance" in record:
            self.stances[spelling_key(record["question"])] = Stance(record["stance"])
        for name in asked["topics"]:
            if name not in self.topics or "hints" in asked:
                self.topics[name] = TopicQuery(name, tuple(asked.get("hints", {}).get(name, ())))
        return record

    def lacks(self, reviews: Iterable[Review]) -> Mask:
        """For each review, whether it is new."""
        old, new = self._rows, Rows(review._asdict() for review in reviews)
        had = _in_shared_stretch(old.whole, old.evidence, new.whole, new.evidence)
        had |= _in_shared_stretch(old.lasting, old.words, new.lasting, new.words)
        spare = _exported_again(old, new)
        spare.subtract(key for key, known in zip(new.whole, had, strict=True) if known and key in spare)
        for row in np.flatnonzero(~had):
            if spare[new.whole[row]] > 0:
                spare[new.whole[row]] -= 1
                had[row] = True
        return np.repeat(~had, new.texts)


def _in_shared_stretch(old: Numbers, old_words: Numbers, new: Numbers, new_words: Numbers) -> Mask:
    found = np.zeros(len(new), bool)
    for step in (1, -1):  # the last rows of a stretch are found by reading backwards
        keys, words = new[::step], new_words[::step]
        known, _ = _stretches(old[::step], old_words[::step])
        hashes, ends = _stretches(keys, words)
        for start in np.flatnonzero(np.isin(hashes, known)).tolist():
            rows = slice(start, ends[start])
            distinct = dict(zip(keys[rows], words[rows], strict=True))
            if 2 * sum(distinct.values()) >= BEYOND_CHANCE:  # a run of blanks or "Good"s is no rarity
                found[::step][rows] = True
    return found


def _stretches(keys: Numbers, words: Numbers) -> tuple[NDArray[np.int64], list[int]]:
    """From each row on, the shortest stretch that is beyond chance: its hash and its end."""
    before = np.concatenate([[0], np.cumsum(words, dtype=np.int64)])
    ends = np.searchsorted(before, before[:-1] + BEYOND_CHANCE)
    ends = ends[ends <= len(keys)].tolist()
    return np.fromiter((hash(tuple(keys[start:end])) for start, end in enumerate(ends)), np.int64), ends


def _exported_again(old: Rows, new: Rows) -> Counter[int]:
    """The rows of the earlier exports that are wholly among the new rows, in any order."""
    offered, names = Counter(new.whole), {name for name, _ in new.exports}
    again: Counter[int] = Counter()
    ends = [start for _, start in old.exports[1:]] + [len(old.whole)]
    for (name, start), end in zip(old.exports, ends, strict=False):
        rows = Counter(old.whole[start:end])
        if (end - start > 1 or name in names) and all(offered[key] >= count for key, count in rows.items()):
            again += rows
    return again
