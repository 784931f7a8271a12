"""The result file: one JSON line for each input row and text column."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from aspectra.errors import AspectraError
from aspectra.files.text_files import ignore, open_bytes, shown_name, text_lines

FORMAT = 1
Record = dict[str, Any]

_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, check_circular=False)
_REQUIRED = {"model", "source", "row", "column", "asked", "text", "status", "aspects", "sentences", "topics", "fields"}


def json_bytes(value: Any) -> bytes:
    """Strict JSON in UTF-8. Half a surrogate pair has no UTF-8 form, and its backslash form is valid JSON."""
    text = _ENCODER.encode(value)
    if not text.isascii():
        for separator in "\x85\u2028\u2029":  # some readers take these for the end of a line
            text = text.replace(separator, f"\\u{ord(separator):04x}")
    return text.encode("utf-8", "backslashreplace")


def read_records(path: Path) -> Iterator[Record]:
    name = shown_name(path)
    advice = "make one with aspectra analyze FILE -o results.jsonl"
    with open_bytes(path) as stream:
        if stream.peek(64).lstrip(b"\xef\xbb\xbf \r\n")[:1] not in (b"{", b""):
            raise AspectraError(f"{name} is not a JSON Lines result file: {advice}.")
        for line, text in enumerate(text_lines(path, stream, "utf-8", ignore), 1):
            if text.isspace():
                continue
            try:
                record = json.loads(text)  # our own output needs none of parse_json's care, which costs twice the time
            except (ValueError, RecursionError):
                record = None
            version = record.get("format") if isinstance(record, dict) else None
            if isinstance(version, int) and version > FORMAT:
                raise AspectraError(f"{name} was written by a newer aspectra: upgrade the package.")
            if version != FORMAT or not record.keys() >= _REQUIRED:
                raise AspectraError(f"{name}, line {line} is not a result: {advice}.")
            yield record
