"""A section as the templates see it: its figures, and the addresses of the views and lists behind them."""

import re
from typing import TYPE_CHECKING
from urllib.parse import urlencode

from markupsafe import Markup, escape

from aspectra.insights import written
from aspectra.insights.figures import Change, Group, Point, Section, Theme
from aspectra.results import Kind

if TYPE_CHECKING:
    from aspectra.insights.summary import Summary

MOST_RELATED, COMPARED_THEMES = 8, 5


class SectionView:
    def __init__(self, summary: "Summary", section: Section) -> None:
        self.section, self.unit, self.listed = section, summary.unit, summary.options.quotes
        self.is_overview = section is summary.overview
        self.question = None if self.is_overview else section.id
        self.themes = [*section.themes, *filter(None, [section.overall])]
        self.subjects: dict[int, Point | Theme] = {theme.id: theme for theme in self.themes}
        self.subjects |= {point.id: point for point in section.points}
        self.groups = section.groups.groups if section.groups else ()
        self.thumbs = in_thumbs(section)

    def address(self, view: str, **filters: object) -> str:
        values = {"view": view, "question": self.question, **filters}
        return f"#{urlencode({name: value for name, value in values.items() if value is not None})}"

    def opens(self, count: int | None, **filters: object) -> Markup:
        """The attribute that makes a link to a list. The count lets a sample say what it is a sample of."""
        if not self.listed or count == 0:
            return Markup()
        return Markup(' href="{}"').format(self.address("list", **filters, of=count))

    def focus(self, subject: int) -> dict[str, object]:
        """The filters for what a subject's trend and groups count: of a theme, that is its complaints."""
        return {"about": subject, "feeling": "complaint" if isinstance(self.subjects.get(subject), Theme) else None}

    def points(self, kind: Kind) -> list[Point]:
        return [point for point in self.section.points if point.kind == kind]

    def related(self, subject: Point | Theme) -> list[Point]:
        """Those near a point, and those under the same theme."""
        theme, near = (subject.theme, subject.related) if isinstance(subject, Point) else (subject.name, ())
        under = [point for point in self.section.points if point.theme and point.theme.lower() == (theme or "").lower()]
        return [p for p in self.section.points if p is not subject and (p.id in near or p in under)][:MOST_RELATED]

    def compared(self, kind: Kind) -> list[Point]:
        """The rows of the group table: the main points, and any on which a group stands out."""
        return [point for point in self.points(kind) if point.main or _stands_out(point)]

    @property
    def compared_themes(self) -> list[Theme]:
        criticised = sorted((theme for theme in self.section.themes if theme.complaints), key=lambda t: -t.complaints)
        return [theme for rank, theme in enumerate(criticised) if rank < COMPARED_THEMES or _stands_out(theme)]

    @property
    def first_problem(self) -> Point | None:
        """The one that weighs most on the rating, or else the commonest."""
        costs = {point.stars.of_average: point for point in self.points("problem") if point.stars and point.stars.clear}
        return costs[min(costs)] if costs else next(iter(self.section.main("problem")), None)

    @property
    def changes(self) -> list[tuple[Change, Group | None]]:
        """Those that stand beyond chance: in all the reviews, then within a group."""
        trend = self.section.trend
        series = [*(point.trend for point in self.section.points), *(trend.complaints if trend else ())]
        found: list[tuple[Change | None, Group | None]] = [(written.clear_change(one), None) for one in series]
        for group in self.groups:
            found += [(written.clear_change(one), group) for one in (group.trend.complaints if group.trend else ())]
        return [(change, group) for change, group in found if change]

    def change_words(self, change: Change) -> str:
        subject = self.subjects.get(change.id)
        return written.change_words(change, subject.kind if isinstance(subject, Point) else "problem")

    def rating(self, value: float) -> str:
        return f"{100 * value:.0f}%" if self.thumbs else f"{value:.1f}"

    def gap(self, value: float, digits: int = 1) -> str:
        """A difference between two ratings."""
        return f"{100 * value:.{digits - 1}f} points" if self.thumbs else f"{value:.{digits}f}"

    @property
    def rating_unit(self) -> str:
        highest = self.section.ratings.highest if self.section.ratings else 5
        return "thumbs up" if self.thumbs else "stars" if highest == 5 else f"out of {highest:g}"

    def linked(self, sentence: str) -> Markup:
        """A sentence of the written summary, in which names and their counts are links."""
        ids = {subject.name: subject.id for subject in self.subjects.values() if f"“{subject.name}”" in sentence}
        ids |= {point.name: point.id for point in self.points("problem") if point.name in ids}
        if not ids:
            return escape(sentence)
        text, *rest = re.split(rf"“({'|'.join(map(re.escape, ids))})”(?: \((\d+(?:,\d{{3}})*))?", sentence)
        parts = [escape(text)]
        for name, count, text in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            parts.append(
                Markup('“<a dir="auto" href="{}">{}</a>”').format(self.address("figures", about=ids[name]), name)
            )
            if count:
                opens = self.opens(self.subjects[ids[name]].reviews, about=ids[name])
                parts.append(Markup(" (<a{}><data>{}</data></a>").format(opens, count))
            parts.append(escape(text))
        return Markup().join(parts)


def in_thumbs(section: Section) -> bool:
    return section.ratings is not None and section.ratings.highest == 1


def _stands_out(subject: Point | Theme) -> bool:
    return any(rate.verdict for rate in subject.groups)
