"""Which reviews count, and what each one's rating, date and group are."""

import unicodedata
from functools import cached_property
from typing import Any

import numpy as np

from aspectra.errors import AspectraError
from aspectra.insights.collector import COMPLAINT, LONG_REVIEW, PRAISE, STATUSES, Collector
from aspectra.insights.dates import UnclearDates, read_dates
from aspectra.insights.ratings import on_scale, parse_scale, read_rating, usual_scale
from aspectra.insights.storage import Array

MOST_GROUPS = 12
OK, DUPLICATE = STATUSES.index("ok"), STATUSES.index("duplicate")


class Reviews:
    """A review is a row of the input, or with an id column, everything that one respondent wrote."""

    def __init__(self, collected: Collector) -> None:
        collected.check_columns()
        self.collected = collected
        self.notes: list[str] = []
        self.status = self._with_duplicates()
        self.of_text = self._of_row()[collected.texts["row"]]
        self.count = int(self.of_text.max(initial=-1)) + 1

    def _of_row(self) -> Array:
        rows = np.arange(self.collected.rows, dtype=np.int32)
        if "id" not in self.collected.roles:
            return rows
        ids = self.collected.column(self.collected.roles["id"])[1]
        return np.unique(np.where(ids, -ids, rows), return_inverse=True)[1]

    def _with_duplicates(self) -> Array:
        texts = self.collected.texts
        long_rows = np.unique(texts.select(lambda rows: rows["row"][rows["words"] >= LONG_REVIEW]))
        repeated = np.zeros(self.collected.rows, bool)
        repeated[long_rows] = True
        checksums = np.zeros(len(long_rows), np.int64)
        for rows in texts.blocks():
            rows = rows[repeated[rows["row"]]]
            np.add.at(checksums, np.searchsorted(long_rows, rows["row"]), rows["checksum"])
        repeated[long_rows[np.unique(checksums, return_index=True)[1]]] = False
        return texts.select(
            lambda rows: np.where(repeated[rows["row"]] & (rows["status"] == OK), np.int8(DUPLICATE), rows["status"])
        )

    def among(self, texts: Array) -> Array:
        """True for each review that has one of `texts`, which are indices or a mask."""
        among = np.zeros(self.count, bool)
        among[self.of_text[texts]] = True
        return among

    def tally(self, texts: Array) -> dict[str, Any]:
        """How many reviews among the chosen `texts` were analysed, and why each of the rest was not."""
        counts, counted = {}, np.zeros(self.count, bool)
        # A review counts under the most telling status of its texts: a blank title does not make it empty.
        for status in ("ok", "duplicate", "unsupported_language", "too_long", "placeholder", "empty"):
            reviews = self.among(texts & (self.status == STATUSES.index(status)))
            counts[status] = int(np.count_nonzero(reviews & ~counted))
            counted |= reviews
        analysed = counts.pop("ok")
        return {"total": analysed + sum(counts.values()), "analysed": analysed, "skipped": counts}

    def values(self, column: str) -> tuple[list[str], Array]:
        """A column's distinct values, and for each review the index of its first that is not blank (or 0)."""
        values, by_row = self.collected.column(column)
        rows = np.flatnonzero(by_row)
        reviews, first = np.unique(self._of_row()[rows], return_index=True)
        indices = np.zeros(self.count, np.int32)
        indices[reviews] = by_row[rows[first]]
        return values, indices

    def groups(self, column: str, among: Array) -> dict[str, Array]:
        """The largest groups by name, then all the others together, each as a mask over the reviews."""
        values, indices = self.values(column)
        first_spelling: dict[str, int] = {}
        indices = np.array([first_spelling.setdefault(_group_key(v), i) for i, v in enumerate(values)])[indices]
        sizes = np.bincount(indices[among], minlength=len(values))
        largest = [int(index) for index in np.argsort(-sizes, kind="stable") if sizes[index]]
        groups = {values[index] or "(blank)": among & (indices == index) for index in largest[:MOST_GROUPS]}
        if rest := largest[MOST_GROUPS:]:
            groups[f"({len(rest):,} others)"] = among & np.isin(indices, rest)
        return groups

    @cached_property
    def ratings(self) -> tuple[str, tuple[float, float], Array] | None:
        """(column, (worst, best), each review's rating or NaN)"""
        given = self.collected.options.rating_scale
        usable = {}
        for column in self._candidates("rating"):
            values, indices = self.values(column)
            numbers = np.array(list(map(read_rating, values)))[indices]
            known = numbers[~np.isnan(numbers)]
            scale = parse_scale(given) if given else usual_scale(known) if len(known) else None
            if scale and 2 * len(known) > np.count_nonzero(indices):
                usable[column] = scale, numbers, np.count_nonzero(indices)
            elif "rating" in self.collected.roles:
                raise AspectraError(
                    f"{column!r} does not hold ratings on a usual scale: check it, or pass --rating-scale."
                )
        if (chosen := self._only("rating", list(usable))) is None:
            return None
        scale, numbers, filled = usable[chosen]
        ratings = on_scale(chosen, numbers, scale, self._tone())
        if off_scale := filled - np.count_nonzero(~np.isnan(ratings)):
            self.notes.append(
                f"{off_scale:,} values of {chosen!r} are not on the scale {scale[0]:g} to {scale[1]:g} and "
                "are left out of the rating figures (--rating-scale sets the scale)."
            )
        return chosen, scale, ratings

    @cached_property
    def dates(self) -> tuple[str, Array] | None:
        """(column, each review's day or NaT)"""
        usable = {}
        for column in self._candidates("date"):
            values, indices = self.values(column)
            try:
                days = np.array(read_dates(values, self.collected.options.date_order), "datetime64[D]")[indices]
            except UnclearDates as error:
                self.notes.append(f"No trends are drawn from {column!r}: {error}.")
                continue
            if 2 * np.count_nonzero(~np.isnat(days)) > np.count_nonzero(indices):
                usable[column] = days
            elif "date" in self.collected.roles:
                self.notes.append(f"No trends are drawn from {column!r}: most of its values are not dates with a year.")
        if (chosen := self._only("date", list(usable))) is None:
            return None
        if undated := int(np.isnat(usable[chosen]).sum()):
            self.notes.append(
                f"{undated:,} reviews have no readable date in {chosen!r} and are left out of the trends."
            )
        return chosen, usable[chosen]

    def _candidates(self, role: str) -> list[str]:
        if role in self.collected.roles:
            return [self.collected.roles[role]]
        unasked = self.collected.options.find_columns and getattr(self.collected.options, role) is None
        return self.collected.obvious_columns(role) if unasked else []

    def _only(self, role: str, columns: list[str]) -> str | None:
        plain = [
            c
            for c in columns
            if c.lower().replace("_", " ") in (role, f"review {role}", f"overall {role}", "overall", "stars")
        ]
        if len(columns) > 1 and len(plain) != 1:
            self.notes.append(f"Several columns could be the {role} ({', '.join(columns)}): choose one with --{role}.")
            return None
        return next(iter(plain or columns), None)

    def _tone(self) -> Array:
        found = self.collected.sentences if len(self.collected.sentences) else self.collected.mentions
        reviews, flags = self.of_text[found["text"]], found["flags"]
        signs = (flags & PRAISE > 0).astype(np.int8) - (flags & COMPLAINT > 0)
        counts = np.bincount(reviews, minlength=self.count)
        return np.bincount(reviews, signs, self.count) / np.where(counts, counts, np.nan)


def _group_key(name: str) -> str:
    """Equal for "London" and "london "."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().rstrip(".").split())
