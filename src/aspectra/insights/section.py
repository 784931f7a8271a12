"""The figures for one set of texts: all of them, or the answers to one survey question."""

from collections.abc import Mapping
from dataclasses import dataclass

from aspectra.insights.evidence import POINT_FLAGS
from aspectra.insights.feelings import opinion_words, splits, theme_members
from aspectra.insights.figures import (
    Counted,
    Flag,
    Group,
    GroupPoint,
    GroupRate,
    Groups,
    GroupTheme,
    Named,
    Point,
    Portion,
    Quote,
    Requests,
    Section,
    Series,
    Theme,
)
from aspectra.insights.groups import group_rates
from aspectra.insights.headlines import headlines, rankable
from aspectra.insights.options import ReportOptions
from aspectra.insights.point_hits import Found
from aspectra.insights.questions import Question
from aspectra.insights.ratings import group_averages, promoter_scores, rated, rating_figures, star_losses
from aspectra.insights.reviews import tally
from aspectra.insights.scope import Scope, Subject
from aspectra.insights.statistics import share, share_interval
from aspectra.insights.tables import (
    ANY_COMPLAINT,
    COMPLAINT,
    COVERED,
    EVERYONE,
    PRAISE,
    REQUEST,
    REQUESTS,
    UNCOVERED,
)
from aspectra.insights.themes import Themes
from aspectra.insights.trends import timelines
from aspectra.results import KINDS, Kind

FEWEST_FOR_A_POINT = 3  # reviews
MAIN_POINTS = {"problem": 10, "strength": 5, "request": 5}
GROUP_POINTS = 3  # of each kind
MOST_COSTLY = 3
TESTED_THEMES, COMPARED_THEMES, REQUESTED_THEMES = 25, 12, 8
SIDES = {"positive": PRAISE, "negative": COMPLAINT}


@dataclass(frozen=True)
class Findings:
    """What is found once for all sections."""

    themes: Themes
    points: Mapping[int, Found]
    watched: frozenset[int]
    quotes: Mapping[tuple[int, int, int], tuple[Quote, ...]]  # by section, subject and side
    watched_quotes: Mapping[tuple[int, int], list[Quote]]


class SectionMaker:
    def __init__(self, scope: Scope, findings: Findings, options: ReportOptions) -> None:
        self.scope, self.findings, self.options = scope, findings, options
        self.listed = findings.themes.by_id
        self.splits = splits(scope)
        self.size = self._count(EVERYONE)
        ids = sorted(findings.themes.listed[scope.section], key=lambda i: (-self._count(i), self.listed[i].name))
        self.themes = {theme: self.splits[theme, None] for theme in ids}
        self.ranked = rankable(self.themes, self.listed)
        self.points = {kind: self._points_of(kind) for kind in KINDS}

        criticised = [
            i for i in sorted(self.ranked, key=lambda i: -self.ranked[i].complaints) if self.ranked[i].complaints
        ]
        self.tested = [i for n, i in enumerate(criticised) if n < TESTED_THEMES or self.listed[i].kind == "topic"]
        subjects = {ANY_COMPLAINT: Subject("any complaint")}
        subjects |= {i: Subject(self.listed[i].name, tested=i in self.tested) for i in self.themes}
        for kind, ids in self.points.items():
            subjects |= {i: Subject(findings.points[i].query.name, welcome=kind == "strength") for i in ids}
        self.in_groups = [ANY_COMPLAINT, *self.tested, *self.points["problem"][: MAIN_POINTS["problem"]]]
        self.timelines = timelines(scope, subjects, self.in_groups)
        self.rated = rated(scope)
        self.losses = star_losses(scope, {i: s for i, s in subjects.items() if i != ANY_COMPLAINT}, self.rated)
        self.rates = group_rates(scope, subjects)
        self.scores = promoter_scores(scope)

    def section(self, question: Question) -> Section:
        strengths, problems = headlines(self.ranked)
        themes = self._theme_figures()
        complaining = self._count(ANY_COMPLAINT)
        timeline = self.timelines.get(None)
        losses = [self.losses[theme] for theme in self.tested if theme in self.losses]
        return Section(
            id=self.scope.section,
            question=question.wording,
            stance=question.stance,
            reviews=tally(self.scope.tables, self.scope.section),
            complaining=complaining,
            points=tuple(self._point(i, kind, rank) for kind in KINDS for rank, i in enumerate(self.points[kind], 1)),
            coverage=self._coverage(complaining),
            strengths=tuple(Named(self.listed[theme].name, theme) for theme in strengths),
            problems=tuple(Named(self.listed[theme].name, theme) for theme in problems),
            overall=next((theme for theme in themes if theme.kind == "overall"), None),
            themes=tuple(theme for theme in themes if theme.kind != "overall"),
            unlisted_themes=self.findings.themes.unlisted[self.scope.section],
            requests=self._requests(),
            uncovered_complaints=Portion(
                self._count(UNCOVERED), share(self._count(UNCOVERED), complaining), self._quotes(UNCOVERED, COMPLAINT)
            ),
            ratings=rating_figures(self.scope.layout.columns, self.rated.get(EVERYONE), losses),
            nps=self.scores.get(None),
            trend=timeline.trend([ANY_COMPLAINT, *self.tested]) if timeline else None,
            groups=self._groups(),
        )

    def _count(self, subject: int) -> int:
        return self.splits[subject, None].reviews

    def _quotes(self, subject: int, side: int) -> tuple[Quote, ...]:
        return self.findings.quotes.get((self.scope.section, subject, side), ())

    def _series(self, subject: int) -> Series | None:
        return self.timelines[None].series[subject] if self.timelines else None

    def _rates(self, subject: int) -> tuple[GroupRate, ...]:
        return tuple(self.rates[subject].values())

    def _points_of(self, kind: Kind) -> list[int]:
        """Largest first. A point that the user fixed is listed even if nobody makes it."""
        points = self.findings.points
        ids = [i for i, point in points.items() if point.query.kind == kind and not point.hidden]
        fewest = max(FEWEST_FOR_A_POINT, self.options.fewest_writers)
        shown = [i for i in ids if points[i].fixed or self._count(i) >= fewest]
        return sorted(shown, key=lambda i: (-self._count(i), points[i].query.name))

    def _point(self, subject: int, kind: Kind, rank: int) -> Point:
        found, reviews = self.findings.points[subject], self._count(subject)
        low, high = share_interval(reviews, self.size)
        return Point(
            id=subject,
            name=found.query.name,
            kind=kind,
            rank=rank,
            reviews=reviews,
            share=share(reviews, self.size),
            share_low=low,
            share_high=high,
            theme=found.theme,
            related=tuple(other for other in found.related if other in self.points[kind]),
            fixed=found.fixed,
            main=rank <= MAIN_POINTS[kind] and reviews > 0,
            flags=self._flags(subject) if kind != "strength" else (),
            quotes=self._quotes(subject, POINT_FLAGS[kind]),
            trend=self._series(subject),
            stars=self.losses.get(subject),
            groups=self._rates(subject),
        )

    def _flags(self, subject: int) -> tuple[Flag, ...]:
        series = self._series(subject)
        rises = [c for c in (series.change, series.since) if c and c.verdict == "worse"] if series else []
        flags: list[Flag] = ["new" if any(change.new for change in rises) else "rising"] if rises else []
        return (*flags, "costly") if subject in self._costliest() else tuple(flags)

    def _costliest(self) -> list[int]:
        """Nearly every problem costs stars. These are rated clearly lower than complaints in general are."""
        usual = self.rated[ANY_COMPLAINT].mean if ANY_COMPLAINT in self.rated else 0
        losses = [self.losses[i] for i in self.points["problem"] if i in self.losses]
        costly = [loss for loss in losses if loss.clear and loss.without + loss.high < usual]
        return [loss.id for loss in sorted(costly, key=lambda loss: loss.high)[:MOST_COSTLY]]

    def _coverage(self, complaining: int) -> Portion:
        return Portion(self._count(COVERED), share(self._count(COVERED), complaining))

    def _theme_figures(self) -> list[Theme]:
        members = theme_members(self.scope, self.options.fewest_writers)
        words = opinion_words(self.scope, self.options.fewest_writers)
        hits = dict(self.scope.rows("SELECT subject, count(*) FROM section_hits WHERE section = $section GROUP BY 1"))
        return [
            Theme(
                **vars(split),
                id=theme,
                name=self.listed[theme].name,
                kind=self.listed[theme].kind,
                share=share(split.reviews, self.size),
                members=tuple(members[theme]),
                opinions={side: tuple(words[theme, flag]) for side, flag in SIDES.items()},
                quotes={side: self._quotes(theme, flag) for side, flag in SIDES.items()},
                watched=theme in self.findings.watched,
                hits=tuple(self.findings.watched_quotes.get((self.scope.section, theme), ())),
                hit_count=hits.get(theme, 0),
                trend=self._series(theme),
                stars=self.losses.get(theme),
                groups=self._rates(theme),
            )
            for theme, split in self.themes.items()
        ]

    def _requests(self) -> Requests:
        wanted = sorted((i for i in self.ranked if self.ranked[i].requests > 1), key=lambda i: -self.ranked[i].requests)
        return Requests(
            reviews=self._count(REQUESTS),
            share=share(self._count(REQUESTS), self.size),
            themes=tuple(Counted(self.listed[i].name, i, self.ranked[i].requests) for i in wanted[:REQUESTED_THEMES]),
            quotes=self._quotes(REQUESTS, REQUEST),
        )

    def _groups(self) -> Groups | None:
        if self.scope.layout.columns.by is None:
            return None
        within, averages = splits(self.scope, "grp"), group_averages(self.scope)
        groups = (
            Group(
                id=group,
                name=everyone.group,
                reviews=everyone.reviews,
                complaining=self.rates[ANY_COMPLAINT][group].reviews,
                complaining_share=self.rates[ANY_COMPLAINT][group].share,
                complaining_verdict=self.rates[ANY_COMPLAINT][group].verdict,
                rating=averages.get(group),
                nps=self.scores.get(group),
                points=tuple(point for kind in KINDS for point in self._group_points(group, kind)),
                themes=tuple(
                    GroupTheme(self.listed[theme].name, theme, **vars(within[theme, group]))
                    for theme in list(self.ranked)[:COMPARED_THEMES]
                ),
                trend=self.timelines[group].trend(self.in_groups) if self.timelines else None,
            )
            for group, everyone in self.rates[EVERYONE].items()
        )
        return Groups(self.scope.layout.columns.by, tuple(groups))

    def _group_points(self, group: int, kind: Kind) -> list[GroupPoint]:
        rates = sorted(((i, self.rates[i][group]) for i in self.points[kind]), key=lambda found: -found[1].reviews)
        return [
            GroupPoint(i, self.findings.points[i].query.name, kind, rate.reviews, rate.share, rate.verdict)
            for rank, (i, rate) in enumerate(rates)
            if rate.verdict or (rank < GROUP_POINTS and rate.reviews >= FEWEST_FOR_A_POINT)
        ]
