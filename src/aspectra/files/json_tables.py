"""JSON Lines, and JSON documents that hold a list of reviews."""

import base64
import datetime
import json
import math
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from aspectra.errors import AspectraError
from aspectra.files.table import Row, Table
from aspectra.files.text_files import LONGEST_LINE

DEEPEST = 64
LARGEST_DOCUMENT = LONGEST_LINE  # characters


def _finite(number: str) -> float | None:
    return value if math.isfinite(value := float(number)) else None


_DECODER = json.JSONDecoder(parse_float=_finite, parse_constant=_finite, strict=False)


def plain_value(value: Any) -> Any:
    """A cell as something that JSON can hold."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, dict):
        return {str(key): plain_value(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [plain_value(inner) for inner in value]
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return value.isoformat() if isinstance(value, datetime.date | datetime.time) else str(value)


def parse_json(text: str, name: str, line: int = 1) -> Any:
    """NaN and infinity, which are not JSON, become null."""
    too_deep = AspectraError(f"{name}, line {line}: nested more than {DEEPEST} levels deep.")
    try:
        value = _DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise AspectraError(f"{name}, line {line + error.lineno - 1}: not valid JSON ({error.msg}).") from error
    except ValueError as error:
        raise AspectraError(f"{name}, line {line}: a number is too long.") from error
    except RecursionError as error:
        raise too_deep from error
    if text.count("[") + text.count("{") > DEEPEST:
        level = [value]
        for _ in range(DEEPEST + 1):
            level = [
                v
                for box in level
                if isinstance(box, dict | list)
                for v in (box.values() if isinstance(box, dict) else box)
            ]
        if level:
            raise too_deep
    return value


def _json_lines(name: str, lines: Iterable[str]) -> Iterator[tuple[int, Any]]:
    return ((number, parse_json(line.rstrip(), name, number)) for number, line in enumerate(lines, 1) if line.strip())


def json_tables(name: str, lines: Iterator[str], one_per_line: bool) -> dict[str, Table]:
    """Each list of records in the file, by the keys that lead to it."""
    head: list[str] = []
    while sum(bool(line.strip()) for line in head) < 2 and (line := next(lines, None)) is not None:
        head.append(line)
    started = [line.strip() for line in head if line.strip()]
    whole_first = bool(started) and _is_whole_value(started[0])
    if not started or (whole_first and (len(started) == 2 or (one_per_line and not started[0].startswith("[")))):
        return {"": _table(name, _json_lines(name, chain(head, lines)))}
    pieces, size = [], 0
    for line in chain(head, lines):
        pieces.append(line)
        if (size := size + len(line)) > LARGEST_DOCUMENT:
            raise AspectraError(
                f"{name} is over {LARGEST_DOCUMENT:,} characters: save it as JSON Lines, which has no limit."
            )
    document = parse_json("".join(pieces), name)
    lists = dict(_lists(document, ""))
    # A lone record may hold lists of its own.
    if isinstance(document, dict) and (not lists or isinstance(document.get("text"), str)):
        lists = {"": [document]}
    return {key: _table(name, enumerate(records, 1)) for key, records in lists.items()}


def _is_whole_value(line: str) -> bool:
    try:
        _DECODER.decode(line)
    except (ValueError, RecursionError):
        return False
    return True


def _lists(value: Any, path: str) -> Iterator[tuple[str, list[Any]]]:
    if isinstance(value, list):
        yield path, value
    elif isinstance(value, dict) and value:
        columns = list(value.values())
        if all(
            isinstance(c, dict) and c and c.keys() == columns[0].keys() and all(map(str.isdigit, c)) for c in columns
        ):
            yield path, [{key: column[row] for key, column in value.items()} for row in columns[0]]  # pandas's default
        elif len(columns) > 1 and all(_is_column(c) and len(c) == len(columns[0]) for c in columns):
            yield path, [dict(zip(value, row, strict=True)) for row in zip(*columns, strict=True)]
        else:
            for key, inner in value.items():
                yield from _lists(inner, f"{path}.{key}" if path else key)


def _is_column(value: Any) -> bool:
    return isinstance(value, list) and not any(isinstance(cell, dict | list) for cell in value)


def _table(name: str, records: Iterable[tuple[int, Any]]) -> Table:
    return Table.of(
        name, (Row(line, record if isinstance(record, dict) else {"text": record}) for line, record in records)
    )
