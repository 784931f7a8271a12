"""Which columns hold what people wrote: the reviews, or each free-text question of a survey."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from enum import IntEnum
from functools import cached_property
from statistics import fmean
from typing import Any

from aspectra.files.answers import is_placeholder
from aspectra.files.columns import (
    CODE,
    SIDE_WORDS,
    TEXT_WORDS,
    TITLE_WORDS,
    WEAKER_TEXT_WORDS,
    cell_text,
    is_prompt,
    name_words,
    names_answers,
    names_text,
    names_title,
    telling_words,
)
from aspectra.files.header_rows import is_number_or_date
from aspectra.files.ratings import read_ratings
from aspectra.files.table import SAMPLE_ROWS, Table
from aspectra.text.words import word_count

_ABOUT_TEXT = {"id", "date", "time", "name", "url", "link", "count", "rating", "score", "type", "language", "status"}
_ABOUT_TEXT |= {"author", "source", "number", "no", "length", "category", "email", "address", "tag", "sentiment"}
_ABOUT_TEXT |= {"username", "nickname"}
_REPLY = {"reply", "replied", "responded"}
_STAFF = {"owner", "developer", "dev", "manager", "management", "seller", "agent", "admin", "internal", "moderator"}
_BUSINESS = _STAFF | {"business", "company", "employer", "property", "hotel", "host", "store", "staff", "vendor", "our"}
_BY_THE_BUSINESS = {"response", "description", "note"}  # more often than not, beside a survey's answers
_PHRASE_WORDS = 3
_MOST_CHOICES = 30
_ENOUGH_TO_RECUR = 20  # answers; among fewer, choices cannot be told from short replies

# How a question asks for the writer's own words, for a choice, and for who the writer is.
_OPEN = re.compile(
    r"\b(why|comment|feedback|tell us|describe|explain|elaborate|suggest|advice|improv|anything|something|thought"
    r"|opinion|reason|wish|like[ds]?\b|dislike|love|enjoy|better|differently|change"
    r"|(went|do|did|done|works?|doing) well|wrong|own words"
    r"|experience\b|best\b|worst|good\b|bad\b|highlight|frustrat|missing)"
)
_CLOSED = re.compile(
    r"^\W*(q?\d+\w?\W+)?(which|when|where|who|how (many|much|often|long|old|likely|satisfied|easy"
    r"|did you (hear|find out))|do|does|did|are|is|was|were|have|has|would|will|may|can)\b"
    r"|\b(specify|on a scale)\b"
)
_CHOICE = re.compile(
    r"\b((select|choose|tick|check|pick) (all|one|up to|any)|selected choice|of the following|best describes?)\b"
    r"|^\W*(may|can) we\b"
)
_OWN_WORDS = re.compile(r"\b(why|comment|feedback|tell us|describe|explain|elaborate|suggest|anything|own words)")
_PERSONAL = re.compile(
    r"\b(your|first|last|full|company|job|contact|postal|home)( \w+)? (name|e-?mail|address|phone|title|role|details)\b"
    r"|\b(post ?code|zip code|phone number|e-?mail address)\b"
)

_NO_WORDS = re.compile(
    r"\S+@\S+\.\w+|(https?://|www\.)\S+|[\d\s.,:/%+()-]+|(?=\S*\d)(?a:[\w:/.#=+-]){6,}|[\[{].*[\]}]|\d+ \w+( ago)?"
)
_SENTENCE = re.compile(r"[.!?。！]\s*$|\b(i|we|my|it|the|was|were|is|are|too|very|not|but|more|no)\b", re.IGNORECASE)


class Likely(IntEnum):
    NO = 0
    TITLE = 1
    PHRASES = 2
    PROSE = 3
    LOOSELY_NAMED_PROSE = 4
    NAMED = 5
    PLAINLY_NAMED = 6


class _Answers:
    """What a column's cells in the sample are like."""

    def __init__(self, column: str, rows: Sequence[Mapping[str, Any]]) -> None:
        cells = [cell for row in rows if not is_placeholder(cell_text(cell := row.get(column)))]
        self.counts = Counter(cell.strip() for cell in cells if isinstance(cell, str))
        first = list(self.counts)[:50]
        unworded = sum(bool(_NO_WORDS.fullmatch(text[:200])) or is_number_or_date(text[:200]) for text in first)
        self.worded = 2 * self.counts.total() >= len(cells) and 2 * unworded <= len(first)
        self.length = fmean(map(word_count, self.counts), list(self.counts.values())) if self.counts else 0

    @property
    def are_ratings(self) -> bool:
        return self.length < 5 and read_ratings(self.counts) is not None

    @cached_property
    def _parts(self) -> Counter[str]:
        """Where several choices can be ticked, they are joined in one cell."""
        parts = Counter[str]()
        for text, count in self.counts.items():
            for part in filter(None, map(str.strip, re.split(r"[;,|]", text.lower()))):
                parts[part] += count
        return parts

    @property
    def are_varied(self) -> bool:
        """Choices recur, and people's own words seldom do."""
        once = sum(len(part) for part, count in self._parts.items() if count == 1)
        return once >= 0.3 * sum(len(part) * count for part, count in self._parts.items())

    @property
    def are_combinations(self) -> bool:
        return len(self.counts) > len(self._parts) > 0

    @property
    def sentence_share(self) -> float:
        """Choices are mostly bare phrases."""
        texts = self._parts if self.are_combinations else self.counts
        return sum(bool(_SENTENCE.search(text)) and word_count(text) > 1 and ";" not in text for text in texts) / len(
            texts
        )


class TextColumns:
    """`questions` are a survey's, and are all read. Otherwise `likeliest` has one column, unless it is ambiguous.

    `left_out` are the questions that were judged not to be free text, and `others` whatever else a user may want.
    """

    def __init__(self, table: Table) -> None:
        self._table = table
        self._answers = {column: _Answers(column, table.sample) for column in table.columns}
        self._likelihood = {c: _likelihood(table.label(c), self._answers[c]) for c in table.columns}
        nested = any(isinstance(value, dict | list) for row in table.sample for value in row.values())
        if len(table.columns) == 1 and not nested:
            self._likelihood = {column: max(value, Likely.PROSE) for column, value in self._likelihood.items()}
        self.best = max(self._likelihood.values(), default=Likely.NO)
        self.likeliest = [column for column in table.columns if self._likelihood[column] == self.best > Likely.NO]
        asked = [c for c in table.columns if self._answers[c].worded and _is_asked(table.label(c))]
        self.questions = self._questions(asked)
        worded = [c for c in asked if self._answers[c].length >= _PHRASE_WORDS or self._is_open_and_answered(c)]
        self.left_out = [column for column in worded if column not in self.questions]
        self.others = [
            column
            for column in table.columns
            if self._answers[column].counts and (names_title(column) or self._likelihood[column] > Likely.PROSE)
        ]
        if self.questions:
            self.best = Likely.PLAINLY_NAMED

    def _questions(self, asked: list[str]) -> list[str]:
        free = [column for column in asked if self._is_free_text(column)]
        if not any(self._answers[column].counts for column in free):
            # Short answers that recur look like choices, but there may be nothing else.
            free = [c for c in asked if self.best < Likely.PROSE and self._asks_openly(c) and self._may_be_text(c)]
        named = [c for c in self._table.columns if c not in asked and self._likelihood[c] >= Likely.NAMED]
        # "Room comments" beside "Food comments" are two questions, while "review" beside "cleaned_review" are not.
        on_subjects = [c for c in named if not names_text(c) and telling_words(c) & {"comment", "feedback"}]
        if not free and len(on_subjects) < 2:
            return []
        named = [c for c in named if self._answers[c].are_varied or self._answers[c].sentence_share >= 0.2]
        if not named and self.best >= Likely.PROSE:
            named = [
                c for c in self.likeliest if self._answers[c].are_varied and not telling_words(c) & _BY_THE_BUSINESS
            ]
        return [column for column in self._table.columns if column in free + named]

    def _asks_openly(self, column: str) -> bool:
        label = _spaced(self._table.label(column))
        label += "".join(f" {word}" for word in name_words(label) if word not in label)  # those that were translated
        return bool(_OWN_WORDS.search(label) or (_OPEN.search(label) and not _CLOSED.search(label)))

    def _is_open_and_answered(self, column: str) -> bool:
        return bool(self._answers[column].counts) and self._asks_openly(column)

    def _may_be_text(self, column: str) -> bool:
        answers, label = self._answers[column], _spaced(self._table.label(column))
        ticked = len(answers.counts) == 1 and label.endswith(_spaced(next(iter(answers.counts))))
        personal = _PERSONAL.search(label) and not _OWN_WORDS.search(label)
        chosen = ticked or answers.are_ratings or (_CHOICE.search(label) and not label.endswith("- text"))
        return not (chosen or personal) and self._table.open_ended.get(column, True)

    def _is_free_text(self, column: str) -> bool:
        answers, label = self._answers[column], self._table.label(column)
        if not self._may_be_text(column):
            return False
        if names_answers(label) and telling_words(label) & SIDE_WORDS:
            return True
        openly = self._asks_openly(column)
        if not answers.counts:  # it may have been asked only of later respondents
            return openly and len(self._table.sample) == SAMPLE_ROWS
        if self._table.open_ended.get(column):
            return openly or answers.length >= _PHRASE_WORDS
        sentences = answers.sentence_share >= 0.5
        if not (is_prompt(label) or CODE.fullmatch(label) or names_answers(label)):  # it may be no question at all
            return (answers.are_varied and (openly or answers.length > _PHRASE_WORDS)) or (openly and sentences)
        if openly:
            could_be_free = answers.sentence_share >= 0.2 or answers.counts.total() < _ENOUGH_TO_RECUR
            many = len(answers.counts) > _MOST_CHOICES
            return answers.are_varied or sentences or ((many or could_be_free) and not answers.are_combinations)
        if _CLOSED.search(_spaced(label)):
            return answers.are_varied and sentences and answers.length >= 2 * _PHRASE_WORDS
        return answers.length >= _PHRASE_WORDS and (
            sentences or (answers.are_varied and answers.length > _PHRASE_WORDS)
        )


def _spaced(label: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", label).lower()


def _is_reply(words: set[str]) -> bool:
    """From the business, as "Owner response" is and "Advice to management" is not."""
    if words & {"to", "for", "about", "on"} and not words & (_REPLY | {"response"}):
        return False
    return bool(words & (_REPLY | _STAFF) or (words & (_BUSINESS | {"body"}) and words & {"response", "answer"}))


def _is_asked(label: str) -> bool:
    """Whether a header is a survey's question, its code, or a short name for one, such as "cons" or "went_well"."""
    if is_prompt(label) or CODE.fullmatch(label):
        return True
    words = telling_words(label)
    if _is_reply(words) and len(words) <= 5:
        return False
    if names_answers(label) or len(label.split()) > 5 or {"reason", "your"} <= words:
        return True
    if words & (_ABOUT_TEXT | TITLE_WORDS):
        return False
    short_name = re.sub(r"comment|feedback|reason|opinion|experience", "", _spaced(label))
    return len(label.split()) > 3 or bool(_OPEN.search(short_name))


def _likelihood(label: str, answers: _Answers) -> Likely:
    """Of being a table's one column of reviews."""
    prose = answers.length >= _PHRASE_WORDS and 10 * len(answers.counts) > answers.counts.total()
    words = telling_words(label)
    if not answers.worded or _PERSONAL.search(_spaced(label)):
        return Likely.NO
    if is_prompt(label) and not names_text(label):  # whose words say nothing about the column
        return Likely.PHRASES if answers.length >= 1.5 and not answers.are_ratings else Likely.NO
    if words & _ABOUT_TEXT:
        return Likely.NO
    if words & TITLE_WORDS or _is_reply(words):
        return Likely.TITLE if answers.counts else Likely.NO
    if words & TEXT_WORDS:  # if it is blank so far, or holds single words, it is no surer than prose beside it
        if answers.length < 1.5:
            return Likely.PROSE
        plain = names_text(label) and answers.length >= _PHRASE_WORDS and "response" not in words
        return Likely.PLAINLY_NAMED if plain else Likely.NAMED
    if words & WEAKER_TEXT_WORDS:
        return Likely.LOOSELY_NAMED_PROSE if prose else Likely.PHRASES
    return Likely.NO if not prose else Likely.PROSE if answers.length >= 2 * _PHRASE_WORDS else Likely.PHRASES


def text_candidates(columns: Sequence[str], rows: list[dict[str, Any]]) -> list[str]:
    """Among some of a table's columns, those that hold the text."""
    found = TextColumns(Table("", list(columns), [{c: row.get(c) for c in columns} for row in rows], iter(())))
    return found.questions or found.likeliest
