"""Results as a tidy table: one row for each mention, with the user's own columns alongside."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from aspectra.errors import AspectraError
from aspectra.files.columns import distinct_names
from aspectra.files.records import Record
from aspectra.files.spreadsheets import write_csv, write_parquet, write_xlsx

PLACE = {"source": str, "row": int, "column": str}
MENTION = {
    "status": str,
    "text": str,
    "kind": str,
    "term": str,
    "start": int,
    "end": int,
    "sentiment": str,
    "confidence": float,
    "overall": bool,
    "opinions": str,
    "request": bool,
    "text_language": str,  # many exports have a "language" of their own
}
LINE_KINDS, TABLE_KINDS = (".jsonl", ".ndjson"), (".csv", ".tsv", ".xlsx", ".parquet")


def check_result_kind(path: Path) -> None:
    if path.suffix.lower() not in LINE_KINDS + TABLE_KINDS:
        raise AspectraError(f"Cannot write {path}: end its name in .jsonl, {', '.join(TABLE_KINDS)}.")


def mention_rows(analysis: Mapping[str, Any]) -> list[list[Any]]:
    """The MENTION columns for an analysis as a dict. A text with no mention keeps one row."""
    requests = [(s["start"], s["end"]) for s in analysis["sentences"] if s["request"]]

    def row(kind: str, term: str, found: Mapping[str, Any]) -> list[Any]:
        opinions = "; ".join(opinion["text"] for opinion in found.get("opinions", ()))
        asks = any(start <= found["start"] < end for start, end in requests)
        judged = [found[name] for name in ("start", "end", "sentiment", "confidence")]
        return [kind, term, *judged, found.get("overall"), opinions or None, asks]

    rows = [row("aspect", aspect["term"], aspect) for aspect in analysis["aspects"]]
    rows += [row("topic", topic["name"], topic) for topic in analysis["topics"]]
    rows = rows or [[None] * (len(MENTION) - 3)]
    return [[analysis["status"], analysis["text"], *cells, analysis.get("language")] for cells in rows]


class MentionTable:
    """Can be iterated more than once; `records` makes a fresh pass each time."""

    def __init__(self, records: Callable[[], Iterable[Record]]) -> None:
        self._records = records
        seen: dict[str, set[type]] = {}
        for record in records():
            for name, value in record["fields"].items():
                too_large = isinstance(value, int) and abs(value) >= 2**53
                seen.setdefault(name, set()).update([] if value is None else [str if too_large else type(value)])
        self._fields = list(seen)
        ours = PLACE | MENTION
        theirs = distinct_names((f"input_{name}" if name.lower() in ours else name for name in seen), ours)
        self.kinds = ours | {name: _common_kind(found) for name, found in zip(theirs, seen.values(), strict=True)}

    def __iter__(self) -> Iterator[list[Any]]:
        for record in self._records():
            place, fields = [record[name] for name in PLACE], [record["fields"].get(name) for name in self._fields]
            for mention in mention_rows(record):
                yield place + mention + fields

    def write(self, path: Path) -> None:
        kind = path.suffix.lower()
        if kind == ".xlsx":
            write_xlsx(path, {"Mentions": (list(self.kinds), self)})
        elif kind == ".parquet":
            write_parquet(path, self.kinds, self)
        else:
            write_csv(path, list(self.kinds), self, "\t" if kind == ".tsv" else ",")


def _common_kind(found: set[type]) -> type:
    return next(
        (kind for kind, fits in ((bool, {bool}), (int, {int}), (float, {int, float})) if found and found <= fits), str
    )
