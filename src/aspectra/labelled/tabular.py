"""Labels in a table: a corrected result, or just text, term and sentiment."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from aspectra.errors import AspectraError
from aspectra.files.columns import listed, name_words
from aspectra.files.spreadsheets import CONTINUED, unguarded
from aspectra.files.table import Table
from aspectra.files.text_columns import text_candidates
from aspectra.labelled.checking import LabelError, Problems, aspect_label, cell_text, topic_label, without_overlaps
from aspectra.labelled.example import AspectLabel, Example, TopicLabel

_HEADERS = {
    "text": (["text"], ["review"], ["sentence"]),
    "term": (["term"], ["aspect"], ["aspect", "term"], ["target"]),
    "topic": (["topic"], ["category"], ["aspect", "category"]),
    "sentiment": (["sentiment"], ["polarity"], ["label"]),
    "start": (["start"], ["from"]),
    "end": (["end"], ["to"]),
    **{name: ([name],) for name in ("kind", "overall", "status")},
}


@dataclass
class _Labels:
    line: int
    aspects: list[AspectLabel] = field(default_factory=list)
    topics: list[TopicLabel] = field(default_factory=list)


def label_columns(table: Table) -> dict[str, str] | None:
    """The table's own name for each column that we use; None if it is no table of labels."""
    found = {}
    for ours, spellings in _HEADERS.items():
        if matches := [column for words in spellings for column in table.columns if name_words(column) == words]:
            found[ours] = matches[0]
    if "text" not in found:
        others = text_candidates([column for column in table.columns if column not in found.values()], table.sample)
        found |= {"text": others[0]} if len(others) == 1 else {}
    return found if {"text", "sentiment"} <= found.keys() and found.keys() & {"term", "topic", "start"} else None


def table_examples(tables: Iterable[Table], guarded: bool, problems: Problems) -> list[Example]:
    """With `guarded`, take off the apostrophe that keeps a CSV cell from being a formula."""
    tables = list(tables)
    labelled = [(table, columns) for table in tables if (columns := label_columns(table))]
    if not labelled:
        found = listed([column for table in tables for column in table.columns])
        raise AspectraError(f"{problems.name} needs the columns text, term and sentiment, but has {found}.")
    texts: dict[str, _Labels] = {}
    for table, columns in labelled:
        if "kind" in columns:  # our own table, where a column called "category" is the user's
            columns.pop("topic", None)
        for line, cells in table.rows:
            row = {ours: cells.get(theirs) for ours, theirs in columns.items()}
            parts = [row["text"]]
            while part := cells.get(columns["text"] + CONTINUED.format(len(parts))):
                parts.append(part)
            row["text"] = "".join(str(part) for part in parts if part is not None)
            if guarded:
                row = {name: unguarded(value) if isinstance(value, str) else value for name, value in row.items()}
            with problems.at(f"line {line}"):
                _add_row(row, line, texts, problems)
    has_terms = any(columns.keys() & {"term", "start"} for _, columns in labelled)
    has_topics = any(labels.topics for labels in texts.values())
    examples = []
    for text, labels in texts.items():
        with problems.at(f"line {labels.line}"):
            aspects = without_overlaps(text, labels.aspects) if has_terms else None
            examples.append(Example(text, aspects, (), tuple(labels.topics) if has_topics else None))
    return examples


def _add_row(row: dict[str, Any], line: int, texts: dict[str, _Labels], problems: Problems) -> None:
    text, marked = row["text"], cell_text(row.get("term")) or cell_text(row.get("start"))
    if not text.strip() and marked:
        raise LabelError("the text is blank; repeat it on every row of its review.")
    if not text.strip() or (cell_text(row.get("status")) in ("unsupported_language", "too_long") and not marked):
        return
    labels = texts.setdefault(text, _Labels(line))
    if cell_text(row.get("kind")).lower() == "topic":
        labels.topics.append(topic_label(text, row | {"name": row.get("term")}, problems))
        return
    # Clearing the term is how a user strikes out a wrong find.
    if cell_text(row["term"]) not in ("", "NULL") if "term" in row else marked:
        labels.aspects.append(aspect_label(text, row, problems))
    if cell_text(row.get("topic")):
        labels.topics.append(topic_label(text, {"name": row["topic"], "sentiment": row["sentiment"]}, problems))
