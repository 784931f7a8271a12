"""The workbook's first sheet: the written summary and the main points, with Excel's own charts beside them."""

from collections.abc import Sequence
from typing import Any

from rich.cells import cell_len

from aspectra.files.spreadsheets import flat_value, write_cell
from aspectra.highlight import left_to_right
from aspectra.insights import written
from aspectra.insights.figures import Figures, Point, Trend
from aspectra.results import KINDS, Kind

NAME = "Summary"
WIDTHS = (48, 13, 11, 9, 11, 26, 2)  # characters; the charts come after these columns
LINE = 115  # characters of a sentence that fit across them
CHART = {"width": 560, "height": 330}
TONES = {"problem": "#B3410B", "strength": "#1C57AD", "request": "#6642AD"}
LEFT_TO_RIGHT = {"reading_order": 1}  # the sentences are English, even where one opens with an Arabic name
GRID = {"visible": True, "line": {"color": "#E2E6EC"}}

Rows = tuple[int, int]  # first and last


class SummarySheet:
    def __init__(self, workbook: Any, figures: Figures) -> None:
        self.workbook, self.figures, self.section = workbook, figures, figures.overview
        self.sheet = workbook.add_worksheet(NAME)
        self.row = self.charts = 0
        self.share_title = f"Share of {figures.unit}s"

    def write(self) -> None:
        self.sheet.hide_gridlines(2)
        self.sheet.set_landscape()
        self.sheet.fit_to_pages(1, 0)
        for column, width in enumerate(WIDTHS):
            self.sheet.set_column(column, column, width)
        self._paragraph(self.figures.title or NAME, bold=True, font_size=16)
        self._paragraph(written.counted(self.figures), font_color="#566172")
        for sentence in written.beyond_the_lists(self.section, self.figures.unit):
            self._paragraph(sentence)
        for kind in KINDS:
            if points := [p for p in self.section.points if p.kind == kind and (p.main or p.flags)]:
                rows = self._points(kind, points)
                self._bar_chart(kind, rows)
                if kind == "problem" and any(point.stars for point in points):
                    self._cost_chart(rows, points)
        if self.section.trend:
            self._trend_chart(self._trend(self.section.trend), self.section.trend)
        self.row += 1
        for note in self.figures.notes:
            self._paragraph(note, font_color="#566172")

    def _paragraph(self, text: str, font_size: int = 11, **style: object) -> None:
        wrapped = self.workbook.add_format(
            {"text_wrap": True, "valign": "top", "font_size": font_size, **style} | LEFT_TO_RIGHT
        )
        self.sheet.merge_range(self.row, 0, self.row, len(WIDTHS) - 2, "", wrapped)
        write_cell(self.sheet, self.row, 0, flat_value(left_to_right(text)), wrapped)
        lines = 1 + cell_len(text) * font_size // (11 * LINE)  # Excel does not fit a merged row to its text
        self.sheet.set_row(self.row, 1.4 * font_size * lines + 2)
        self.row += 1

    def _table(self, tone: str, columns: dict[str, str], rows: Sequence[Sequence[Any]]) -> Rows:
        """`columns` gives each heading's number format, or "@" for text."""
        first = self.row + 2
        for column, (heading, form) in enumerate(columns.items()):
            style = {"align": "left" if form == "@" else "right", "text_wrap": True, "indent": int(form == "@")}
            head = self.workbook.add_format(style | {"bold": True, "font_color": "white", "bg_color": tone})
            cell = self.workbook.add_format(style | {"num_format": form, "bottom": 1, "bottom_color": "#E2E6EC"})
            write_cell(self.sheet, first - 1, column, heading, head)
            for row, values in enumerate(rows, first):
                self.sheet.write_blank(row, column, None, cell)
                write_cell(self.sheet, row, column, flat_value(values[column]), cell)
        self.row = first + len(rows)
        return first, self.row - 1

    def _points(self, kind: Kind, points: Sequence[Point]) -> Rows:
        columns = {f"Main {kind}s": "@", f"{self.figures.unit.title()}s": "#,##0", "Share": "0.0%"}
        rows: list[list[Any]] = [[f"{p.rank}. {p.name}", p.reviews, round(p.share / 100, 3)] for p in points]
        if self.section.ratings:
            sign, gap = (1, "Higher by") if kind == "strength" else (-1, "Lower by")
            columns |= {"Rating": "0.00", gap: "0.00"}
            for row, point in zip(rows, points, strict=True):
                row += [point.stars.with_, sign * point.stars.gap] if point.stars else [None, None]
        if any(map(written.remarks, points)):
            columns |= {"Remarks": "@"}
        return self._table(TONES[kind], columns, [[*r, written.remarks(p)] for r, p in zip(rows, points, strict=True)])

    def _trend(self, trend: Trend) -> Rows:
        columns = {trend.unit.title(): "@", f"{self.figures.unit.title()}s": "#,##0", "Complain": "0.0%"}
        figures = zip(trend.periods, trend.reviews, trend.complaints[0].counts, trend.ratings, strict=True)
        rows = [(period, size, round(count / size, 3) if size else None, mean) for period, size, count, mean in figures]
        return self._table("#566172", columns | ({"Rating": "0.00"} if self.section.ratings else {}), rows)

    def _bar_chart(self, kind: Kind, rows: Rows) -> None:
        chart = self._chart("bar", f"Main {kind}s")
        bars = {"fill": {"color": TONES[kind]}, "gap": 60, "data_labels": {"value": True}}
        chart.add_series({"categories": _cells(rows, 0), "values": _cells(rows, 2), **bars})
        chart.set_y_axis({"reverse": True, "crossing": "max"})
        chart.set_x_axis({"name": self.share_title, "num_format": "0%", "major_gridlines": GRID, "min": 0})

    def _cost_chart(self, rows: Rows, points: Sequence[Point]) -> None:
        chart = self._chart("scatter", "Problems, by number: how often, and at what cost")
        colour = {"color": TONES["problem"]}
        dots = {
            "marker": {"type": "circle", "size": 8, "fill": colour, "border": colour},
            "data_labels": {"value": True, "custom": [{"value": str(point.rank)} for point in points]},
        }
        chart.add_series({"categories": _cells(rows, 2), "values": _cells(rows, 4), **dots})
        chart.set_x_axis({"name": self.share_title, "num_format": "0%", "min": 0})
        scale = self.section.ratings.highest if self.section.ratings else 5
        chart.set_y_axis({"name": f"Rated lower by (out of {scale:g})", "major_gridlines": GRID})

    def _trend_chart(self, rows: Rows, trend: Trend) -> None:
        chart = self._chart("column", f"Any complaint, by {trend.unit}")
        bars = {"fill": {"color": TONES["problem"]}, "gap": 60, "data_labels": {"value": True, "num_format": "0%"}}
        chart.add_series({"categories": _cells(rows, 0), "values": _cells(rows, 2), **bars})
        chart.set_y_axis({"name": self.share_title, "num_format": "0%", "major_gridlines": GRID, "min": 0})

    def _chart(self, form: str, title: str) -> Any:
        chart = self.workbook.add_chart({"type": form})
        chart.set_title({"name": title, "name_font": {"size": 12}})
        chart.set_legend({"none": True})
        chart.set_size(CHART)
        place = {"y_offset": 8 + self.charts * (CHART["height"] + 12), "object_position": 3, "description": title}
        self.sheet.insert_chart(0, len(WIDTHS), chart, place)
        self.charts += 1
        return chart


def _cells(rows: Rows, column: int) -> list[object]:
    return [NAME, rows[0], column, rows[1], column]
