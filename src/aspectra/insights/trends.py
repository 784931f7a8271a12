"""How often things were said over time, and since when that has changed."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from aspectra.insights.changes import Split, find_change, from_the_mix, shares
from aspectra.insights.figures import Change, Comparison, Series, Trend, Verdict
from aspectra.insights.periods import Calendar, Cut
from aspectra.insights.scope import Scope, Subjects
from aspectra.insights.statistics import SIGNIFICANCE, holm, share
from aspectra.insights.tables import ANY_COMPLAINT, EVERYONE, Array

WITHIN_GROUPS = 0.2  # the part of a section's chance of a false alarm that goes to changes within its groups
OVERALL = 0.15  # and the part of each family's that goes to complaints as a whole
NEW = 10  # times as common as before


@dataclass(frozen=True)
class Timeline:
    """The series of one section, or of one group in it."""

    scope: Scope
    calendar: Calendar
    series: dict[int, Series]
    comparisons: list[Comparison]
    reviews: tuple[int, ...]
    ratings: tuple[float | None, ...]

    def trend(self, subjects: Sequence[int]) -> Trend:
        comparisons = (
            Comparison(c.kind, c.before, c.after, c.reviews_before, c.reviews_after, changes)
            for c in self.comparisons
            if (changes := tuple(change for change in c.changes if change.id in subjects))
        )
        return Trend(
            column=self.scope.layout.columns.date or "",
            unit=self.calendar.unit,
            from_=str(self.calendar.first),
            to=str(self.calendar.last),
            periods=self.calendar.labels,
            reviews=self.reviews,
            ratings=self.ratings,
            complaints=tuple(self.series[subject] for subject in subjects),
            comparisons=tuple(comparisons),
        )


def timelines(scope: Scope, subjects: Subjects, in_groups: Iterable[int]) -> dict[int | None, Timeline]:
    """The section's timeline under None, and each group's, with the subjects `in_groups`, under its id."""
    calendar, groups = scope.layout.calendar, len(scope.layout.groups)
    if calendar is None:
        return {}
    steps = _counts(scope, "stratum", "step", len(calendar.steps))
    if not steps[EVERYONE].any():
        return {}
    sides = _counts(scope, "stratum", "late", 2) if scope.layout.since else None
    periods = _counts(scope, "grp", "period", len(calendar.periods), "period") if groups else {}
    overall = _counts(scope, "0", "period", len(calendar.periods), "period")
    ratings = _ratings(scope)

    def timeline(group: int | None, chosen: Subjects, significance: float) -> Timeline:
        # The last group holds every stratum that has no group of its own.
        strata = slice(None) if group is None else slice(group, group + 1 if group < groups - 1 else None)
        counts = {s: overall[s][0] if group is None else periods[s][group] for s in (EVERYONE, *chosen)}
        comparer = _Comparer(calendar, chosen, significance / (2 if sides else 1), scope.comparable)
        found = comparer.compare({s: steps[s][strata] for s in counts}, calendar.steps, "found")
        since = []
        if sides and scope.layout.since:
            since = comparer.compare({s: sides[s][strata] for s in counts}, [scope.layout.since] * 2, "since")
        changes, since_changes = ({c.id: c for part in parts for c in part.changes} for parts in (found, since))
        series = {
            s: Series(subject.name, s, tuple(counts[s].tolist()), changes.get(s), since_changes.get(s))
            for s, subject in chosen.items()
        }
        averages = tuple(ratings.get((group, period)) for period in range(len(calendar.periods)))
        return Timeline(scope, calendar, series, since + found, tuple(counts[EVERYONE].tolist()), averages)

    found: dict[int | None, Timeline] = {}
    found[None] = timeline(None, subjects, scope.significance * (1 - WITHIN_GROUPS if groups else 1))
    for group in range(groups):
        found[group] = timeline(group, {s: subjects[s] for s in in_groups}, scope.significance * WITHIN_GROUPS / groups)
    return found


def _counts(scope: Scope, across: str, along: str, length: int, once_in: str = "step") -> dict[int, Array]:
    """For each subject, its reviews as [across, along].

    A respondent counts once in each step or period, since a longer time would give them more chances to complain.
    """
    width = scope.tables.one(f"SELECT coalesce(max({across}), 0) + 1 FROM reviews")[0]
    counts: dict[int, Array] = defaultdict(lambda: np.zeros((width, length), np.int64))
    for subject, row, column, _, reviews in scope.rows(f"""
        SELECT subject, {across}::INT, {along}, {once_in}, people(respondent) FROM raised
        WHERE section = $section AND {along} NOTNULL GROUP BY ALL
    """):
        counts[subject][row, column] += reviews
    return counts


def _ratings(scope: Scope) -> dict[tuple[int | None, int], float]:
    averages = scope.rows(f"""
        SELECT grp, period, round(avg(rating), 2) FROM raised WHERE section = $section AND subject = {EVERYONE}
        GROUP BY GROUPING SETS ((period), (grp, period))
    """)
    return {(group, period): average for group, period, average in averages}


@dataclass(frozen=True)
class _Comparer:
    """One family of tests."""

    calendar: Calendar
    subjects: Subjects
    significance: float
    comparable: bool

    def compare(
        self, counts: Mapping[int, Array], cuts: Sequence[Cut], kind: Literal["found", "since"]
    ) -> list[Comparison]:
        sizes = counts[EVERYONE]
        if len(cuts) < 2:
            return []
        tested = [subject for subject in self.subjects if self.subjects[subject].tested]
        alike = [find_change(counts[subject], sizes) for subject in tested]
        whole = sizes.sum(0, keepdims=True)
        pooled = [find_change(counts[s].sum(0, keepdims=True), whole) for s in tested] if len(sizes) > 1 else alike
        stands, stands_pooled = self._standing(alike), self._standing(pooled)
        middle = 1 + int(np.abs(whole.cumsum()[:-1] - whole.sum() / 2).argmin())

        windows: dict[tuple[bool, int, int], list[Change]] = defaultdict(list)
        for index, subject in enumerate(tested):
            split, clear = alike[index], stands[index]
            # Someone who sees complaints as a whole move should hear why, even if the move is not itself claimed.
            shifted = stands_pooled[index] or (subject == ANY_COMPLAINT and (pooled[index].p or 1) <= SIGNIFICANCE)
            mix = not clear and shifted and from_the_mix(counts[subject], sizes, pooled[index])
            if not clear:  # without a change there is no date to show, so the halves stand in
                split = pooled[index]._replace(p=split.p) if mix else Split(0, middle, split.p)
            verdict: Verdict = self.subjects[subject].verdict(split.rose) if clear else "no clear change"
            verdict = "too few to tell" if split.p is None else verdict if self.comparable else "different models"
            change = self._change(subject, counts[subject], sizes, split, cuts[split.cut], verdict, mix)
            windows[kind == "found" and not (clear or mix), split.cut, split.start].append(change)
        return [
            Comparison(
                "halves" if halves else kind,
                *self.calendar.spans(cuts[start].day if start else self.calendar.first, cuts[cut]),
                reviews_before=int(sizes[:, start:cut].sum()),
                reviews_after=int(sizes[:, cut:].sum()),
                changes=tuple(changes),
            )
            for (halves, cut, start), changes in sorted(windows.items())
        ]

    def _standing(self, splits: Sequence[Split]) -> list[bool]:
        """The first is for complaints as a whole, which everyone asks about, and has a part of its own."""
        overall, *others = (split.p for split in splits)
        return holm([overall], self.significance * OVERALL) + holm(others, self.significance * (1 - OVERALL))

    def _change(
        self, subject: int, hits: Array, sizes: Array, split: Split, cut: Cut, verdict: Verdict, mix: bool
    ) -> Change:
        before, after, expected = shares(hits, sizes, split)
        rose = split.rose and verdict in ("worse", "better")
        return Change(
            theme=self.subjects[subject].name,
            id=subject,
            before=share(before, 1),
            after=share(after, 1),
            p=None if split.p is None else float(f"{split.p:.3g}"),
            verdict=verdict,
            since=cut.words,
            start=str(cut.day),
            expected=share(expected, 1),
            mix=mix and self.comparable,
            new=rose and split.start == 0 and after >= NEW * before,
        )
