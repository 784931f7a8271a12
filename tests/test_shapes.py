"""Headers, surveys, totals, archives and the kinds of file that are refused. All the samples are model-written."""

import gzip
import io
import zipfile
from pathlib import Path

import duckdb
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aspectra import AspectraError
from aspectra.files.reviews import ReadOptions, read_reviews
from aspectra.files.roles import find_roles


@pytest.fixture
def notices():
    return []


@pytest.fixture
def read(tmp_path, notices):
    """In text, " / " separates lines."""

    def read(content, name="a.csv", **options):
        (path := tmp_path / name).write_bytes(
            content.replace(" / ", "\n").encode() if type(content) is str else content
        )
        return list(read_reviews(path, ReadOptions(**options), notices.append))

    return read


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


VISIT = "Please tell us about your visit."
ANSWERS = {
    f"Timestamp,{VISIT} / 3/14/2025,The room was cold": {VISIT: "The room was cold"},
    "Horodateur,Racontez votre séjour. / 14/03/2025,Il faisait froid": {"Racontez votre séjour.": "Il faisait froid"},
    f"Branch,{VISIT} / Leeds,The room was cold": {VISIT: "The room was cold"},
    f"{VISIT} / The room was cold": {VISIT: "The room was cold"},
    "Negative review / Breakfast": {"Negative review": "Breakfast"},
    "id,Comments/suggestions / 1,Fine": {"Comments/suggestions": "Fine"},
    "id,What did you not like? / 1,Breakfast": {"What did you not like?": "Breakfast"},
    'Q1 / Why? / "{""ImportId"":""QID1_TEXT""}" / Too cold': {"Why?": "Too cold"},
    "Q1,Q2 / What was good?,What was bad? / Soft bed,Cold room": {
        "What was good?": "Soft bed",
        "What was bad?": "Cold room",
    },
    f"V1,V2,Q1, / ResponseID,StartDate,{VISIT}, / R_1,2025-03-14 10:00:00,Too cold,": {VISIT: "Too cold"},
    "ID,Happy?,Why? / ,Response,Open-Ended Response / 1,No,Too cold": {"Why?": "Too cold"},
    "ID,Comments on, / ,Rooms,Food / 1,The room was cold,The soup was too": {
        "Comments on - Rooms": "The room was cold",
        "Comments on - Food": "The soup was too",
    },
    "Negative_Review,Positive_Review,days_since_review / Cost of parking,No Positive,3 days": {
        "Negative_Review": "Cost of parking",
        "Positive_Review": "No Positive",
    },
    "review,pros,cons,likes,owner reply / Fine for a night,Bed,Wifi,12,Thank you for the kind words": {
        "review": "Fine for a night",
        "pros": "Bed",
        "cons": "Wifi",
    },
    "went_well,to_improve,name / Kind staff,Long wait,Al B": {"went_well": "Kind staff", "to_improve": "Long wait"},
    "What could your manager do better?,Manager response / Listen more,We will look into this soon": {
        "What could your manager do better?": "Listen more"
    },
    "Room comments,Food comments / Soft bed,Cold soup": {"Room comments": "Soft bed", "Food comments": "Cold soup"},
    "review_text,response_text / The bed was soft,Thank you so much": {"review_text": "The bed was soft"},
    'Timestamp, Why? / 3/14/2025, "Cold, dark room"': {"Why?": "Cold, dark room"},
    "id,review / --,------ / 1,Soft bed": {"review": "Soft bed"},
    'Q1,Q2 / Warum?,Ort? / "{""ImportId"":""QID1_TEXT""}","{""ImportId"":""QID2""}" / Viel zu kalt,Bonn': {
        "Warum?": "Viel zu kalt"
    },
    "pros,cons,button_text / Bed,Wifi,Helpful (1) / Bed,Wifi,Helpful (1)": {"pros": "Bed", "cons": "Wifi"},
    "review,cleaned_review / The bed was soft,bed soft": {"review": "The bed was soft"},
    "review,Would you come back? / The bed was soft,Yes": {"review": "The bed was soft"},
    "id,满意吗？,为什么？ / 1,是,房间很冷而且早餐不好吃": {"为什么？": "房间很冷而且早餐不好吃"},
}


@pytest.mark.parametrize("content", ANSWERS)
def test_each_answer_is_read_under_its_question(read, content):
    first_row = [(review.question, review.text) for review in read(content) if review.row == 1]
    assert first_row == list(ANSWERS[content].items())


def test_choices_are_left_out_and_named(read, notices):
    choices = ["Value for money", "Speed of delivery", "Value for money;Speed of delivery"]
    rows = " / ".join(f"{choices[n % 3]},Parcel {n} came late" for n in range(30))
    assert {review.column for review in read(f"What did you like most?,Anything else? / {rows}")} == {"Anything else?"}
    assert "Left out as choices or personal details: 'What did you like most?'" in notices[-1]


@pytest.mark.parametrize(
    "question", ["Which of these best describes you?", "Why? Select all that apply", "Type of trip taken by guest"]
)
def test_choices_that_are_sentences(read, question):
    rows = " / ".join(f"I was here {['for work', 'with my family'][n % 2]},Bed {n} was soft" for n in range(9))
    assert {review.column for review in read(f"{question},review / {rows}")} == {"review"}


def test_a_question_that_only_later_respondents_answer(read):
    reviews = read("Why?,Anything else? / " + "The wait was long, / " * 600 + "It was fine,More seats")
    assert reviews[-1].text == "More seats"


@pytest.mark.parametrize(
    "content",
    [
        "Spring,Riverside,The staff were rude and slow / Autumn,Old Town,The bed was really great",
        "Leeds,Rude and slow / Leeds,A great bed",
        "5 Jan 2026,Rude and slow / 6 Jan 2026,A great bed",
        "n/a,The staff were rude and slow / 5,The bed was really great",
        "id,stars,review / ,five,Rude and slow / 2,5,A great bed",
        "id,stars,review / abc,n/a,Why is it so slow? / 2,5,A great bed",
        "What a lovely stay we had / If you like noise, come here",
        "Leeds,Why so slow? We waited an hour / York,The bed was really great",
        "review,rating / Average,3 / Total rubbish,1",
        "firm,review,rating / Total,,3 / Total,Clean pumps,4",
    ],
)
def test_no_review_is_taken_for_a_header_or_a_total(read, content):
    assert len(read(content)) == 2


@pytest.mark.parametrize(
    "last", ["Total,,3.9", ",Average rating,3.9", "TOTAL,4 reviews,3.9", "Grand total:,Average,4", ",,3.9", "Mean,,4"]
)
def test_a_row_of_totals_is_left_out(read, notices, last):
    reviews = read("id,review,rating / " + "".join(f"{n},Soft bed,{n} / " for n in range(1, 5)) + last)
    assert [review.fields["rating"] for review in reviews] == list("1234")
    assert "totals on line 6" in " ".join(notices)


def test_exports_pasted_together(read):
    assert [review.text for review in read("id,review / 1,Soft bed / id,review / 2,Cold")] == ["Soft bed", "Cold"]


def test_a_text_cut_by_its_comma_is_never_silently_short(read, notices):
    with pytest.raises(AspectraError, match=r"line 2.*quotes"):
        read("id,review, / 1,Great pizza, but the service was awful")
    read("id,review, / 1,Great pizza,Checked by Al")
    assert "no header on line 2" in " ".join(notices)


CELLS = [
    "",
    " ",
    "-",
    "1",
    "3.9",
    "1/0",
    "2026-01-05",
    "26-01-15",
    "Total",
    "Q1",
    "Why?",
    "review",
    "cons",
    "rating",
    "date",
]
CELLS += ["Response", "Open-Ended Response", '"{""ImportId"":""Q""}"', "The bed was soft.", " but cold", "★", ";"]


@settings(max_examples=300)
@given(st.lists(st.lists(st.sampled_from(CELLS), max_size=4), max_size=6))
def test_any_mixture_of_shapes_is_read_or_refused_clearly(read, rows):
    try:
        reviews = read("\n".join(map(",".join, rows)))
    except AspectraError as error:
        assert "a.csv" in str(error)
    else:
        assert len({review.row for review in reviews}) <= len(rows)
        assert find_roles(review._asdict() for review in reviews).columns[-2:] == ("source", "column")


FRENCH = "id,avis\n" + "1,Le petit déjeuner était très bon à côté de la gare\n" * 9


@pytest.mark.parametrize(
    "content",
    [
        FRENCH.encode() + b"2,Un caf\xe9\n",
        "id,text\n1,It’s fine\n2,We didn’t sleep\n".encode() + b"3,A caf\xe9\n",
        FRENCH.encode("cp850"),
        FRENCH.encode("mac-roman"),
        "id,text\n1,房间很干净，服务很好\n".encode("gbk"),
        "id,text\n1,Очень чистый номер\n".encode("cp1251"),
    ],
)
def test_garbled_text_is_refused(read, content):
    with pytest.raises(AspectraError, match="--encoding"):
        read(content)


def test_a_named_encoding_and_windows_text(read):
    texts = {read(FRENCH.encode(saved), encoding=named)[0].text for saved, named in [("cp850",) * 2, ("cp1252", None)]}
    assert texts == {"Le petit déjeuner était très bon à côté de la gare"}


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("a.xls", "<table><tr><td>review</td></tr></table>", "HTML"),
        ("a.xls", "\n<html>\n<body>".encode("utf-16"), "HTML"),
        ("a.xls", '<?xml version="1.0"?>\n<Workbook>', "XML"),
        ("a.txt", r"{\rtf1\ansi Great pizza}", "RTF"),
        ("a", "%PDF-1.7\n1 0 obj", "PDF"),
        ("a.pdf.gz", gzip.compress(b"%PDF-1.7"), "PDF"),
        ("a.xml", "<reviews>", "XML"),
        ("a.zip", zipped({"[Content_Types].xml": "", "word/document.xml": ""}), "word-processor"),
        ("a.xlsx", zipped({"xl/workbook.bin": ""}), "xlsb"),
        ("a.csv.bz2", b"BZh91AY&SY", "unpack it"),
        ("a.zip", zipped({"a.pdf": "%PDF-1.7"}), "no file of reviews.*PDF"),
        ("a.zip", zipped({"a.csv": "review"})[:-30], "damaged zip"),
    ],
)
def test_other_kinds_are_refused_by_name(read, name, content, kind):
    with pytest.raises(AspectraError, match=kind):
        read(content, name)


def test_a_review_may_start_with_a_tag(read):
    assert len(read("<p>Great pizza</p> / <b>Slow</b> service", "a.txt")) == 2


EXPORTS = {
    "june.json": '[{"text": "Cold room"}]',
    "may/a.csv": "id,review\n1,Soft bed\n",
    "may/b.csv.gz": gzip.compress(b"id,Review\n1,Kind staff\n"),
    "README.txt": "Exported on Monday.",
    "summary.pdf": "%PDF-1.7",
    "products.csv": "sku,description\n1,A blue cotton shirt with long sleeves\n",
    "results.jsonl": '{"format": 1, "model": {}, "source": "a", "row": 1, "asked": {}, "text": "Soft bed"}',
    "__MACOSX/._a.csv": "\0\0",
}


@pytest.mark.parametrize("name", ["exports", "exports.zip"])
def test_a_folder_or_a_zip(tmp_path, notices, name):
    (tmp_path / "exports.zip").write_bytes(zipped(EXPORTS))
    zipfile.ZipFile(tmp_path / "exports.zip").extractall(tmp_path / "exports")
    reviews = read_reviews(tmp_path / name, ReadOptions(), notices.append)
    assert [(Path(review.source).relative_to(tmp_path / name).as_posix(), review.text) for review in reviews] == [
        ("june.json", "Cold room"),
        ("may/a.csv", "Soft bed"),
        ("may/b.csv.gz", "Kind staff"),
    ]
    assert sum(notice.startswith("Passed over") for notice in notices) == 4


def test_a_zip_of_text_files(read):
    reviews = read(zipped({"a.txt": "Soft bed", "b.txt": "Cold room", "readme.txt": "Exported today"}), "a.zip")
    assert [review.text for review in reviews] == ["Soft bed", "Cold room"]


def ods(rows):
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    sheet = f'<office:spreadsheet><table:table table:name="A">{rows}</table:table></office:spreadsheet>'
    content = f"<office:document-content {spaces}><office:body>{sheet}</office:body></office:document-content>"
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": content})


def ods_row(text, rows=1, skipped=0):
    gap = f'<table:table-cell table:number-columns-repeated="{skipped}"/>' if skipped else ""
    cell = f'<table:table-cell office:value-type="string"><text:p>{text}</text:p></table:table-cell>' if text else ""
    return f'<table:table-row table:number-rows-repeated="{rows}">{gap}{cell}</table:table-row>'


def test_ods_is_read_within_the_limits_of_xlsx(read):
    start, blank = ods_row("review") + ods_row("Soft bed"), ods_row("", 1_000_000, 1000)
    assert [review.text for review in read(ods(start + blank), "a.ods")] == ["Soft bed"]
    with pytest.raises(AspectraError, match="50,000,000 cells"):
        read(ods(start + blank + ods_row("x", skipped=1000)), "a.ods")
    with pytest.raises(AspectraError, match="unpacks"):
        read(ods(start + ods_row("x" * 1000, 1_000_000)), "a.ods")


def test_hidden_sheets(read):
    book = openpyxl.Workbook()
    for state in ("veryHidden", "hidden", "visible"):
        sheet = book.create_sheet(state)
        sheet.sheet_state = state
        sheet.append(["review"])
        sheet.append([f"A {state} one"])
    book.save(buffer := io.BytesIO())
    assert [review.text for review in read(buffer.getvalue(), "a.xlsx")] == ["A visible one"]
    assert [review.text for review in read(buffer.getvalue(), "a.xlsx", sheet="Hidden")] == ["A hidden one"]


@pytest.mark.parametrize("name", ["a[1].parquet", "a.parquet.gz"])
def test_parquet_values(read, tmp_path, name):
    cells = """'Soft bed' AS review, TIMESTAMP_NS '2026-01-05 10:00:00.123456789' AS nano, 'nan'::DOUBLE AS gap,
        TIMESTAMPTZ '2026-01-05 10:00:00+01' AS zoned, NULL::TIMESTAMPTZ AS never, {'on': DATE '2026-01-05'} AS box"""
    duckdb.connect().execute(f"COPY (SELECT {cells}) TO '{tmp_path / 'made'}' (FORMAT parquet)")
    (tmp_path / "a1.parquet").write_bytes(b"PAR1 another file, which the name would match as a pattern")
    content = (tmp_path / "made").read_bytes()
    (review,) = read(gzip.compress(content) if name.endswith(".gz") else content, name)
    assert review.fields == {
        "nano": "2026-01-05T10:00:00.123456",
        "gap": None,
        "zoned": "2026-01-05T09:00:00+00:00",
        "never": None,
        "box": {"on": "2026-01-05"},
    }
