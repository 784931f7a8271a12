"""Everything that a summary needs from a stream of results, in a few dozen bytes for each."""

import re
from collections import Counter, defaultdict
from functools import lru_cache
from typing import Any

import numpy as np

from aspectra.files.columns import find_column, name_words
from aspectra.files.records import Record
from aspectra.insights.options import ReportOptions
from aspectra.insights.storage import Array, Columns, Numbering, Strings

COMPLAINT, NEUTRAL, PRAISE, REQUEST = 1, 2, 4, 8  # bits, since a review can do several at once
FEATURE, OVERALL, TOPIC = "aspect", "overall", "topic"
STATUSES = ("ok", "empty", "placeholder", "duplicate", "unsupported_language", "too_long")
LONG_REVIEW = 12  # words; two people can write the same shorter text by chance
OWN_COLUMNS = ("source", "column")

_FLAGS = {"negative": COMPLAINT, "neutral": NEUTRAL, "positive": PRAISE, "mixed": COMPLAINT | PRAISE}
_PLACEHOLDER = re.compile(
    r"[\s\-–—_.?/*#\[(<]*(n\s?[./\\]?\s?a|none|null|nil|nan|blank|x+|skipped|unanswered"
    r"|not (applicable|answered|provided)|(did ?n[o']t|declined to) (answer|respond|comment)"
    r"|no (answer|comments?|response|review|text|negative|positive))?[\s.!\])>]*",
    re.IGNORECASE,
)
_ASKS_FOR_FAULTS = re.compile(
    r"improv|\bbetter\b|\bchange|suggest|differently|dislike|\bleast\b|\bwrong\b|^cons$", re.I
)
_RATING_WORDS, _DATE_WORDS = {"rating", "star", "score", "overall", "nps"}, {"date", "time", "timestamp", "datetime"}
_DATE_WORDS |= {"at", "created", "posted", "published", "submitted"}


class Collector:
    def __init__(self, options: ReportOptions) -> None:
        self.options = options
        self.texts = Columns(row="i", status="b", question="i", length="i", words="i", checksum="q")
        self.sentences = Columns(text="i", place="i", flags="b", quality="b")
        self.mentions = Columns(text="i", sentence="i", place="i", term="i", flags="b", quality="b")
        self.opinions = Columns(text="i", mention="i", term="i", flags="b", words="i")
        self.terms, self.opinion_words = Strings(), Strings()
        self.questions = Numbering()
        self.cells: dict[str, tuple[Numbering, Columns]] = {}  # for each column that the summary may use
        self.roles: dict[str, str] = {}
        self.models: Counter[str] = Counter()
        self.sources: dict[str, None] = {}
        self.topics_asked: dict[str, None] = {}
        self.rows = 0
        self._place: tuple[str, int] | None = None
        self._columns_in_row: set[str] = set()
        self._all_columns: dict[str, None] = {}
        self._named = options.named_columns

    def add(self, record: Record) -> None:
        if (record["source"], record["row"]) != self._place or record["column"] in self._columns_in_row:
            self._start_row(record)
        self._columns_in_row.add(record["column"])
        text, status = record["text"], record["status"]
        if status == "ok" and len(text) < 40 and _PLACEHOLDER.fullmatch(text):
            status = "placeholder"
        question = self.cell(record, self._named.get("question", "column")) or "(no question)"
        words = text.lower().split()
        index = len(self.texts)
        self.texts.add(
            self.rows - 1,
            STATUSES.index(status),
            self.questions[question],
            len(text),
            len(words),
            hash((question, *words)),
        )
        if status == "ok":
            self._add_findings(index, record, asks_for_faults(question))

    def check_columns(self) -> None:
        """Find each column that the options name, or say which there are."""
        known = list(dict.fromkeys([*self._all_columns, *OWN_COLUMNS]))
        self.roles = {role: find_column(name, known, "the results") for role, name in self._named.items()}

    def term_number(self, kind: str, spelling: str) -> int:
        """`kind` is FEATURE, OVERALL or TOPIC."""
        return self.terms.number(f"{kind} {spelling}")

    def term(self, number: int) -> tuple[str, str]:
        kind, _, spelling = self.terms[number].partition(" ")
        return kind, spelling

    def obvious_columns(self, role: str) -> list[str]:
        return [name for name in self.cells if _obvious_role(name) == role]

    def column(self, name: str) -> tuple[list[str], Array]:
        """A column's distinct values, and each row's index among them. Value 0 is the blank."""
        values, cells = self.cells.get(name) or self._new_column(name)
        indices = np.zeros(self.rows, np.int32)
        indices[cells["row"]] = cells["value"]
        return list(values), indices

    def _new_column(self, name: str) -> tuple[Numbering, Columns]:
        self.cells[name] = Numbering({"": 0}), Columns(row="i", value="i")
        return self.cells[name]

    def cell(self, record: Record, name: str) -> str:
        fields = record["fields"]
        if name not in fields:
            name = next((key for key in fields if key.casefold() == name.strip().casefold()), name.lower())
        value = fields.get(name, record.get(name) if name in OWN_COLUMNS else None)
        return "" if value is None else str(value).strip()

    def _start_row(self, record: Record) -> None:
        self._place, self._columns_in_row = (record["source"], record["row"]), set()
        self.models[f"{record['model']['name']} {record['model']['hash']}"] += 1
        self.sources[record["source"]] = None
        self.topics_asked.update(dict.fromkeys(record["asked"]["topics"]))
        named = {name.strip().casefold() for name in self._named.values()}
        for name in dict.fromkeys([*record["fields"], *OWN_COLUMNS]) if named or self.options.find_columns else ():
            self._all_columns[name] = None
            if name.casefold() in named or (self.options.find_columns and _obvious_role(name)):
                values, cells = self.cells.get(name) or self._new_column(name)
                cells.add(self.rows, values[self.cell(record, name)])
        self.rows += 1

    def _add_findings(self, index: int, record: Record, fault_question: bool) -> None:
        first, sentences = len(self.sentences), record["sentences"]
        for place, sentence in enumerate(sentences):
            flags = _flags(sentence["sentiment"], sentence["request"], fault_question)
            self.sentences.add(index, place, flags, _quality(sentence, _clarity(sentence)))
        said: dict[tuple[int, int], list[int]] = defaultdict(list)  # the opinion words of a sentence and flags
        for are_topics, found in enumerate((record["aspects"], record["topics"])):
            at = 0
            for place, mention in enumerate(found):
                while at < len(sentences) - 1 and sentences[at]["end"] <= mention["start"]:
                    at += 1
                sentence = sentences[at] if sentences else {"start": 0, "end": len(record["text"]), "request": False}
                flags = _flags(mention["sentiment"], sentence["request"], fault_question)
                if are_topics:  # a topic borrows the words of the terms in its sentence that agree with it
                    term, words = self.term_number(TOPIC, mention["name"]), said[at, flags]
                else:
                    term = self.term_number(OVERALL if mention["overall"] else FEATURE, mention["term"].lower())
                    words = [self.opinion_words.number(o["text"].lower()) for o in mention.get("opinions", ())]
                    said[at, flags] += words
                for word in words:
                    self.opinions.add(index, len(self.mentions), term, flags, word)
                quality = _quality(sentence, mention["confidence"] * _agreement(sentence, mention))
                self.mentions.add(index, first + at if sentences else -1, place, term, flags, quality)


@lru_cache(maxsize=1024)
def asks_for_faults(question: str) -> bool:
    """Under "What could we improve?", "faster replies" is a request however kindly it reads."""
    invites_both = re.search(
        r"\b(well|good|best|most|enjoy\w*|like)\b.*(\b(and|or)\b|\?.)|comments?\b.*\b(and|or)\b", question, re.I
    )
    return bool(_ASKS_FOR_FAULTS.search(question.replace("_", " "))) and not invites_both


def _flags(sentiment: str, request: bool, fault_question: bool) -> int:
    flags = _FLAGS[sentiment]
    if request or (fault_question and flags != COMPLAINT):
        return flags & COMPLAINT | REQUEST
    return flags


def _clarity(sentence: dict[str, Any]) -> float:
    """A request is clearest where it is not simply a complaint."""
    if sentence["request"]:
        return 0.7 if sentence["sentiment"] in ("negative", "mixed") else 1.0
    return float(sentence["confidence"])


def _agreement(sentence: dict[str, Any], mention: dict[str, Any]) -> float:
    """A quote convinces most when the whole sentence feels as the mention does."""
    return 0.7 + 0.3 * sentence["confidence"] if sentence.get("sentiment") == mention["sentiment"] else 0.7


def _quality(sentence: dict[str, Any], confidence: float) -> int:
    """How good a quote it would make, from 0 to 100: sure, and neither a fragment nor a paragraph."""
    length = sentence["end"] - sentence["start"]
    return round(100 * confidence * (min(1.0, length / 45) if length <= 170 else 170 / length))


@lru_cache(maxsize=4096)
def _obvious_role(name: str) -> str | None:
    words = set(name_words(name))
    if words & {"count", "total", "number", "average", "avg", "birth", "reply", "replied", "response", "helpful", "id"}:
        return None
    return "date" if words & _DATE_WORDS else "rating" if words & _RATING_WORDS else None
