"""The result file: one JSON line for each input row and text column."""

import codecs
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from aspectra.errors import AspectraError
from aspectra.files.text_files import LONGEST_LINE, open_bytes, shown_name

FORMAT = 1
Record = dict[str, Any]

_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, check_circular=False)
_REQUIRED = {"model", "source", "row", "column", "asked", "text", "status", "aspects", "sentences", "topics", "fields"}
_ADVICE = "make one with aspectra analyze FILE -o results.jsonl"


def json_bytes(value: Any) -> bytes:
    """Strict JSON in UTF-8. Half a surrogate pair has no UTF-8 form, and its backslash form is valid JSON."""
    text = _ENCODER.encode(value)
    if not text.isascii():
        for separator in "\x85\u2028\u2029":  # some readers take these for the end of a line
            text = text.replace(separator, f"\\u{ord(separator):04x}")
    return text.encode("utf-8", "backslashreplace")


def result_lines(path: Path) -> Iterator[bytes]:
    """Each record's line, unparsed and with its ending."""
    return (line for _, line in _numbered_lines(path))


def read_records(path: Path) -> Iterator[Record]:
    name = shown_name(path)
    for number, line in _numbered_lines(path):
        record = _parsed(line)
        version = record.get("format")
        if isinstance(version, int) and version > FORMAT:
            raise AspectraError(f"{name} was written by a newer aspectra: upgrade the package.")
        if version != FORMAT or not record.keys() >= _REQUIRED:
            raise AspectraError(f"{name}, line {number} is not a result: {_ADVICE}.")
        yield record


def is_result_file(path: Path) -> bool:
    """Judged by the first line."""
    try:
        return path.is_file() and _parsed(next(result_lines(path), b"")).keys() >= {"format", "model", "asked"}
    except AspectraError:
        return False


def _numbered_lines(path: Path) -> Iterator[tuple[int, bytes]]:
    with open_bytes(path) as stream:
        if stream.peek(3).startswith(codecs.BOM_UTF8):
            stream.read(3)
        if stream.peek(64).lstrip()[:1] not in (b"{", b""):
            raise AspectraError(f"{shown_name(path)} is not a JSON Lines result file: {_ADVICE}.")
        for number, line in enumerate(iter(lambda: stream.readline(LONGEST_LINE), b""), 1):
            if not line.isspace():
                yield number, line if line.endswith(b"\n") else line + b"\n"


def _parsed(line: bytes) -> Record:
    """Empty for anything but an object. Our own output needs none of parse_json's care, which doubles the time."""
    try:
        record = json.loads(line.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        return {}
    return record if isinstance(record, dict) else {}
