"""The kinds of file that are refused by name, since their lines would pass for reviews."""

import re

from aspectra.errors import AspectraError

WORKBOOK_STARTS, PARQUET_START = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"), b"PAR1"

_PACKED = "an archive of a kind other than zip or gzip"
_BY_START = {
    "a PDF document": rb"%PDF-",
    "an RTF document": rb"\{\\rtf",
    "an image, not a text file": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\x00|MM\x00\*",
    "an SQLite database": rb"SQLite format 3",
    "an SPSS file": rb"\$FL[23]@",
    "a Stata file": rb"<stata_dta>",
    "an Arrow file": rb"ARROW1",
    _PACKED: rb"7z\xbc\xaf|Rar!\x1a|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|.{257}ustar[\x00 ]",
}
_BY_FIRST_LINE = {
    "a web page (HTML)": r"<(!doctype html|html|head|body|table|meta|style|!--)",
    "an XML document": r"<\?xml",
    "an e-mail or a web archive": r"mime-version:|return-path:|delivered-to:",
}
_BY_SUFFIX = {
    "a web page (HTML)": ".html .htm .xhtml .mht .mhtml",
    "an XML document": ".xml .fods .rss",
    "a word-processor document": ".doc .docx .odt .pages",
    "a presentation": ".ppt .pptx .odp .key",
    "an Apple Numbers file": ".numbers",
    "a binary Excel workbook (xlsb)": ".xlsb",
    "a Markdown document": ".md",
    "a YAML file": ".yaml .yml",
    "an SQL script": ".sql",
    "a program": ".py .ipynb .r .js",
    "an e-mail": ".eml .msg .mbox",
}
_BY_MEMBER = {
    "a word-processor document": "word/document.xml",
    "a presentation": "ppt/presentation.xml",
    "a binary Excel workbook (xlsb)": "xl/workbook.bin",
    "an Apple iWork file": "Index/Document.iwa",
}


class NotReviews(AspectraError):
    """A file that is sound, but holds no reviews that we can read. In a folder or a zip it is passed over."""


def refused(name: str, kind: str) -> NotReviews:
    advice = "unpack it first" if kind == _PACKED else "save the reviews as CSV or xlsx"
    return NotReviews(f"{name} is {kind}, which is not read: {advice}.")


def check_start(name: str, suffix: str, start: bytes) -> None:
    for kind, pattern in _BY_START.items():
        if re.match(pattern, start, re.DOTALL):
            raise refused(name, kind)
    for kind, suffixes in _BY_SUFFIX.items():
        if suffix in suffixes.split():
            raise refused(name, kind)


def check_first_line(name: str, suffix: str, line: str) -> None:
    for kind, pattern in _BY_FIRST_LINE.items():
        if re.match(pattern, line.lstrip(), re.IGNORECASE):
            raise refused(name, kind)
    if suffix.startswith(".xls") and line.lstrip().startswith("<"):  # a review may start with a tag; a workbook cannot
        raise refused(name, "a web page (HTML)")


def check_members(name: str, members: list[str]) -> None:
    for kind, member in _BY_MEMBER.items():
        if member in members:
            raise refused(name, kind)
