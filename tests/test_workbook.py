import openpyxl
import pandas as pd
from reports import stays

from benchmarks.made_results import saying, summary_of


def test_the_workbook_opens_on_the_main_points_with_native_charts(tmp_path):
    with summary_of(stays(240), by="branch") as summary:
        summary.save(tmp_path / "report.xlsx")
    workbook = openpyxl.load_workbook(tmp_path / "report.xlsx")
    assert workbook.sheetnames[:2] == ["Summary", "Points"]
    sheet, problems = workbook["Summary"], summary.overview.main("problem")
    bars, cost, *_, trend = (chart.series[0] for chart in sheet._charts)

    def cells(reference):
        return [cell.value for (cell,) in sheet[reference.numRef.f.split("!")[1]]]

    assert cells(bars.val) == cells(cost.xVal) == [round(point.share / 100, 3) for point in problems]
    assert [float(point.v) for point in bars.val.numRef.numCache.pt] == cells(bars.val)
    assert cells(cost.yVal) == [-point.stars.gap for point in problems] and len(cells(trend.val)) == 12

    tables = pd.read_excel(tmp_path / "report.xlsx", None, engine="openpyxl")
    assert tables["Points"][["point", "reviews"]].values.tolist() == [[p.name, p.reviews] for p in summary.points]
    for parts in ("Point trends", "Point groups"):
        assert tables[parts].groupby("point")["reviews"].sum().to_dict() == {p.name: p.reviews for p in summary.points}


def test_users_text_is_never_a_formula(tmp_path):
    formula = "=SUM(A1) is broken"
    with summary_of([saying(formula, shop="=1+1")] * 9, by="shop", title="=2+2") as summary:
        summary.save(tmp_path / "report.xlsx")
    cells = [cell for sheet in openpyxl.load_workbook(tmp_path / "report.xlsx") for row in sheet for cell in row]
    assert {"=2+2", "=1+1", f"{formula}."} <= {cell.value for cell in cells}
    assert "f" not in {cell.data_type for cell in cells}


def test_no_results_make_a_workbook_that_says_so(tmp_path):
    with summary_of([]) as summary:
        summary.save(tmp_path / "report.xlsx")
    assert openpyxl.load_workbook(tmp_path / "report.xlsx")["Summary"]["A2"].value == "0 reviews were analysed."
