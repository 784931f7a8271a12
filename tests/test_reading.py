import csv
import datetime
import gzip
import io
import json
import zipfile

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aspectra import AspectraError
from aspectra.files.reviews import ReadOptions, read_reviews

HEADER = ["id", "Review Text", "stars"]
ROWS = [["007", "Nice café, slow staff", "4"], ["008", "", "1"], ["009", 'Said "never again"\nand left; fast', "2"]]
EXPECTED = [(number, text, {"id": key, "stars": stars}) for number, (key, text, stars) in enumerate(ROWS, 1)]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def delimited(rows, **dialect):
    buffer = io.StringIO()
    csv.writer(buffer, **dialect).writerows(rows)
    return buffer.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(content, name="reviews.csv", notices=None, **options):
        (path := tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        reviews = read_reviews(path, ReadOptions(**options), ([] if notices is None else notices).append)
        return [(review.row, review.text, review.fields) for review in reviews]

    return read


CLEAN = delimited([HEADER, *ROWS])
SAME = {
    "semicolons.csv": delimited([HEADER, *ROWS], delimiter=";"),
    "tabs.csv": delimited([HEADER, *ROWS], delimiter="\t"),
    "pipes.txt": delimited([HEADER, *ROWS], delimiter="|"),
    "commas.tsv": CLEAN,
    "quoted.csv": delimited([HEADER, *ROWS], quoting=csv.QUOTE_ALL, lineterminator="\r"),
    "bom.csv": CLEAN.encode("utf-8-sig"),
    "utf16.txt": CLEAN.encode("utf-16"),
    "windows.csv": CLEAN.encode("cp1252"),
    "title.csv": "Customer reviews\r\nExported 3 May, 2026\r\n\r\n" + CLEAN,
    "padded-title.csv": "Customer feedback,,\r\n,,\r\n" + CLEAN,
    "sep.csv": "sep=;\n" + delimited([HEADER, *ROWS], delimiter=";"),
    "gaps.csv": delimited([[], HEADER, ROWS[0], [], ["", "", ""], *ROWS[1:], []]),
    "spare-columns.csv": delimited([*row, "", ""] for row in [HEADER, *ROWS]),
    "packed.csv.gz": gzip.compress(CLEAN.encode()),
    "array.json": json.dumps(RECORDS, indent=2),
    "keyed.json": json.dumps({"tags": [1, 2], "data": {"reviews": RECORDS}}),
    "columns.json": pd.DataFrame(RECORDS).to_json(),
    "lines.jsonl": "\n\n".join(map(json.dumps, RECORDS)),
    "lines.json": "\n".join(map(json.dumps, RECORDS)),
    "book.xlsx": workbook(Notes=[["Exported by the shop system on Monday"]], Data=[["Reviews"], [], HEADER, *ROWS]),
    "book.xlsx.gz": gzip.compress(workbook(Data=[HEADER, *ROWS])),
    "table.parquet": pd.DataFrame(RECORDS).to_parquet(),
}


@pytest.mark.parametrize("name", SAME)
def test_every_way_of_saving_gives_the_same_rows(read, name):
    assert read(SAME[name], name) == EXPECTED


@given(st.lists(st.text("ab ,;\t\"'\n|", max_size=12), min_size=1, max_size=6), st.sampled_from(",;\t"))
def test_any_cell_survives(read, texts, separator):
    content = delimited([["id", "text"], *enumerate(texts)], delimiter=separator)
    assert [text for _, text, _ in read(content)] == texts


LINES = ["Good, cheap, fast", "", '"Best" ever, truly', "Slow, rude"]


@pytest.mark.parametrize(
    ("name", "above"),
    [("a.txt", []), ("a.txt", ["review"]), ("a.csv", ["Review"]), ("a.csv", ["Our reviews", "text"]), ("a.csv", [])],
)
def test_one_column_full_of_commas(read, name, above):
    assert [text for _, text, _ in read("\n".join(above + LINES) + "\n", name)] == LINES


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
@pytest.mark.parametrize(
    "lines",
    [
        ["Great food, slow service", "Nice view, bad bed", "Cheap, cheerful"],
        ["Quick response", "Good hotel", "Terrible content", "ok"],
        ["[Verified] Good", "{sigh} bad"],
        ["Great", "The bed was fine", "Not again"],
    ],
)
def test_a_first_review_is_not_taken_for_a_header(read, name, lines):
    assert [text for _, text, _ in read("\n".join(lines), name)] == lines


def test_a_table_without_a_header(read):
    rows = read("5,The bed was very soft\n1,The room was very loud\n")
    assert rows == [(1, "The bed was very soft", {"column_1": "5"}), (2, "The room was very loud", {"column_1": "1"})]


def test_a_stray_quote_swallows_nothing(read):
    assert [text for _, text, _ in read('id\ttext\n1\t"Open quote\n2\tFine\n3\t"Good" one\n')] == [
        '"Open quote',
        "Fine",
        '"Good" one',
    ]


def test_repeated_and_blank_headers_lose_nothing(read):
    assert read(",text,note,note,row\n0,Fine bed,a,b,c\n")[0][2] == {
        "column_1": "0",
        "note": "a",
        "note_2": "b",
        "row": "c",
    }


def test_the_text_column_is_chosen_and_named(read):
    notices = []
    content = "review_id,feedback,reviewer name,title,REVIEW_BODY,owner reply\n"
    content += "r1,1,A B C,Nice,The bed was good,Thanks for the kind words\n"
    assert read(content, notices=notices)[0][1] == "The bed was good"
    assert "'REVIEW_BODY'" in notices[0] and "'title'" in notices[0]
    both = read(content, text_columns=["Title", "review_body"], keep_columns=["REVIEW_ID"])
    assert both == [(1, "Nice", {"review_id": "r1"}), (1, "The bed was good", {"review_id": "r1"})]


def test_json_values(read):
    lines = '{"review": {"text": "Good bed here"}, "n": NaN}\n{"review": {"text": "\\ud83d"}, "n": 1e999}'
    assert read(lines, "a.jsonl") == [(1, "Good bed here", {"n": None}), (2, "\ud83d", {"n": None})]
    assert [text for _, text, _ in read('["Good", null, 5]', "a.json")] == ["Good", "", "5"]


def test_workbook_values(read):
    content = workbook(Data=[["text", "stars", "date"], ["Good bed", 5, datetime.date(2026, 3, 4)]])
    assert read(content, "a.xlsx") == [(1, "Good bed", {"stars": 5, "date": "2026-03-04"})]


def test_a_late_accent_and_an_undefined_byte(read):
    notices = []
    content = b"id,text\n" + b"1,Plain words only here\n" * 20_000 + b"2,caf\xe9 \x93ok\x94\n3,bad \x9d byte\n"
    assert [text for _, text, _ in read(content, notices=notices)[-2:]] == ["café “ok”", "bad \ufffd byte"]
    assert "1 bytes" in notices[-1]


def zip_bomb():
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", bytes(270 * 2**20))
    return buffer.getvalue()


def far_cell():
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1000000"] = "text", "x"
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


REFUSED = [
    ("a.csv", lambda: "id,text,stars\n1,Fine,5\n2,Good, but slow,3\n", "line 3"),
    ("a.csv", lambda: 'id,text,stars\n1,Fine,5\n2,"Good, but slow,3\n4,Ok,1\n', "line 3"),
    ("a.csv", lambda: "review,comment\nThe kind staff,The long wait\n", "--text-column"),
    ("a.csv", lambda: "a,b\n1,2\n", "--text-column"),
    ("a.csv", lambda: "id,text\n1," + "x" * 17_000_000, "line 2: a cell is over"),
    ("a.csv", lambda: b"\x89PNG\x00\x00\x01\x02\xff\xfe\x00\x9d" * 9, "not a text file"),
    ("a.jsonl", lambda: '{"text": "a"}\n{"text": \n', "line 2"),
    ("a.jsonl", lambda: '{"text": "a", "x": ' + "[" * 99 + "]" * 99 + "}", "nested"),
    ("a.json", lambda: "[" * 100_000, "nested"),
    ("a.csv.gz", lambda: gzip.compress(CLEAN.encode())[:-12], "damaged gzip"),
    ("a.xlsx", lambda: workbook(May=[HEADER, *ROWS], June=[HEADER, *ROWS]), "'May', 'June'.*--sheet"),
    ("a.xlsx", lambda: workbook(May=[HEADER])[:300], "not a workbook"),
    ("a.xlsx", zip_bomb, "unpacks"),
    ("a.xlsx", far_cell, "cells"),
    ("a.parquet", lambda: b"PAR1 and no more", "damaged Parquet"),
]


@pytest.mark.parametrize(("name", "content", "message"), REFUSED)
def test_refusals_name_their_cause(read, name, content, message):
    with pytest.raises(AspectraError, match=message):
        read(content(), name)


@pytest.mark.parametrize(
    ("name", "column", "rows"),
    [
        ("amazon_alexa.tsv", "verified_reviews", 3150),
        ("cars_semicolon_bom.csv", "Review", 5),
        ("skytrax_airline.csv", "reviews", 1000),
    ],
)
def test_real_exports(data, name, column, rows):
    reviews = list(read_reviews(data / "exports" / name, ReadOptions()))
    assert ({review.column for review in reviews}, len(reviews)) == ({column}, rows)


def test_a_column_of_reviews_that_starts_blank_is_still_chosen(read):
    rows = "".join(f"Blue cotton shirt {n},\n" for n in range(600))
    assert read(f"product,comment\n{rows}Red hat,Too small\n")[-1][1] == "Too small"
