"""A summary as an Excel workbook: a sheet to read, then the figures as flat tables."""

from pathlib import Path
from typing import TYPE_CHECKING

from aspectra.files.spreadsheets import new_workbook, write_sheets
from aspectra.insights.workbook.flat_tables import flat_tables
from aspectra.insights.workbook.summary_sheet import SummarySheet

if TYPE_CHECKING:
    from aspectra.insights.summary import Summary


def write_workbook(summary: "Summary", path: Path) -> None:
    # A streamed workbook's charts lack their own copy of the numbers, and are blank in previews.
    with new_workbook(path, streamed=False) as workbook:
        SummarySheet(workbook, summary).write()
        write_sheets(workbook, flat_tables(summary.to_dict()))
