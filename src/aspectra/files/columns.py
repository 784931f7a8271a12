"""What a table's columns are called: the words of a header, and finding the column that a user means."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from aspectra.errors import AspectraError
from aspectra.files.header_words import in_english

TEXT_WORDS = {"review", "text", "comment", "feedback", "body", "content", "verbatim", "sentence", "tweet", "opinion"}
# Headers in other languages come here in English, but for the words that mean both a review and its rating.
REVIEW_OR_RATING = {
    "bewertung",
    "beoordeling",
    "avaliação",
    "avaliacao",
    "değerlendirme",
    "التقييم",
    "تقييم",
    "评价",
    "評価",
}
TEXT_WORDS |= REVIEW_OR_RATING | {"avi"}  # "avis", as `name_words` gives it
WEAKER_TEXT_WORDS = {"message", "response", "answer", "remark", "note", "description", "reason"}
TITLE_WORDS = {"title", "headline", "summary", "subject", "header", "heading"}
_QUALIFIERS = {"customer", "guest", "user", "patient", "product", "verified", "full", "free", "open", "raw", "your"}
SIDE_WORDS = {"pro", "con", "positive", "negative", "like", "liked", "dislike", "disliked"}
_TOPICAL = SIDE_WORDS | {"suggestion", "advice", "improvement", "complaint"}
_JOINING = {"and", "or", "to", "for", "any", "other", "additional", "further", "general", "management", "mgmt"}
_WRAPPERS = {"attribute", "label", "im", "field", "value", "node"}  # keys that JSON exports nest a value under

CODE = re.compile(r"(?:q|qid|v|question)[ _]?\d+[\w.#]*", re.IGNORECASE)  # a question's number in place of its words
_NUMBERING = r"(?:q?\d{1,3}[a-z]?[.):]?\s+)?"
_PROMPT = re.compile(
    rf"{_NUMBERING}(?:(?:please )?(?:tell us|let us know"
    r"|(?:describe|explain|share|rate|list) (?:your|any|why|how|what))"
    r"|please (?:describe|explain|rate|comment|specify|(?:give|provide|add|leave|enter|write) (?:us )?(?:your|any))"
    r"|(?:what|how|why|which) (?:\w+ ){0,2}(?:do|did|could|can|would|should|is|are|was|were) (?:you|your|we)"
    r"|any (?:other |further |additional )?(?:comments?|feedback|suggestions?)|(?:is there )?anything else)\b",
    re.IGNORECASE,
)

Wording = Mapping[str, str]  # the question behind each column that is headed by a code, such as Q1


def name_words(name: str) -> list[str]:
    """reviewText, REVIEW_TEXT and "Reviews text" all give ["review", "text"]."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?i:(?<=review)(?=text|body))", " ", name)
    return [
        word if word.endswith(("ss", "us")) or word in ("nps", "was", "is", "as") else word.removesuffix("s")
        for written in re.findall(r"[^\W\d_]+", unicodedata.normalize("NFC", spaced).replace("İ", "i").lower())
        for word in in_english(written)
    ]


def telling_words(name: str) -> set[str]:
    """The words of a header, without those that only say where a JSON export keeps the value."""
    words = set(name_words(name))
    return words - _WRAPPERS if "." in name or ":" in name else words


@lru_cache(maxsize=4096)
def spelling_key(name: str) -> str:
    """Equal for "Review Text", "review_text" and "reviewText"."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold()) or name.strip()


def names_text(name: str, wanted: Iterable[str] = ()) -> bool:
    """Whether a cell reads like the header of a column of reviews."""
    if any(name.strip().casefold() == other.strip().casefold() for other in wanted):
        return True
    words = telling_words(name) if len(name) < 40 and not name.rstrip().endswith((".", "!")) else set()
    return bool(words - _QUALIFIERS) and words <= TEXT_WORDS | WEAKER_TEXT_WORDS | _QUALIFIERS


def names_answers(name: str) -> bool:
    """Like `names_text`, for a header that also says what was asked: "Cons", "Comments/suggestions"."""
    words = telling_words(name) if len(name) < 40 and not name.rstrip().endswith((".", "!")) else set()
    known = _TOPICAL | _JOINING | TEXT_WORDS | WEAKER_TEXT_WORDS | _QUALIFIERS
    return words <= known and bool(words & _TOPICAL or (words & _JOINING and words & TEXT_WORDS))


def is_prompt(name: str) -> bool:
    """Whether a header is put to the writer: a question, or "Please tell us about your visit."."""
    return bool(re.search("[?？؟]", name)) or is_only_prompt(name)


def is_only_prompt(cell: str) -> bool:
    """Stricter, for a cell that could be a review: those often hold a question, but are seldom nothing else."""
    text = cell.strip()
    asks = re.fullmatch(rf"{_NUMBERING}[^.!?]*[?？؟:](?: ?\([^()]*\))?", text[:200], re.IGNORECASE)
    first_person = re.search(r"\b(i|my)\b", text[:200], re.IGNORECASE)
    return len(text) <= 200 and not first_person and bool(asks or _PROMPT.match(text))


def names_title(name: str) -> bool:
    words = telling_words(name)
    return bool(words & TITLE_WORDS) and words <= TITLE_WORDS | {"review", "comment"}


def is_question(name: str) -> bool:
    """Whether a text column's header says something of its own, as "Cons" does and "Review text" does not."""
    if re.search(r"\d", name):  # "Answer 2" is another question than "Answer 1"
        return not re.fullmatch(r"column_\d+", name)
    return not (names_text(name) or names_title(name))


def distinct_names(cells: Iterable[Any], taken: Iterable[str] = ()) -> list[str]:
    """A name for every column: blank headers are numbered, and repeated ones get a suffix."""
    given = [("" if cell is None else str(cell)).strip() for cell in cells]
    used, names, written = set(taken), [], set(given)
    for number, cell in enumerate(given, 1):
        name = base = cell or f"column_{number}"
        copy = 1
        while name in used or (name != cell and name in written):
            copy += 1
            name = f"{base}_{copy}"
        used.add(name)
        names.append(name)
    return names


def match_column(name: str, columns: Sequence[str], wording: Wording | None = None) -> str | None:
    """The one column that the user means by `name`: its header or its question, in any case and spacing."""
    if name in columns:
        return name
    headers = {column: column for column in columns}
    for names in (headers, wording or {}):
        for key in (lambda text: text.strip().casefold(), spelling_key):
            matches = [column for column in columns if column in names and key(names[column]) == key(name)]
            if matches:
                return matches[0] if len(matches) == 1 else None
    return None


def find_column(name: str, columns: Sequence[str], where: str, wording: Wording | None = None) -> str:
    column = match_column(name, columns, wording)
    if column is None:
        raise AspectraError(f"There is no column {name!r} in {where}: choose from {listed(columns)}.")
    return column


def flattened(cells: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """{"review": {"text": ...}} as {"review.text": ...}."""
    flat: dict[str, Any] = {}
    for key, value in cells.items():
        flat |= flattened(value, f"{prefix}{key}.") if isinstance(value, dict) and value else {prefix + key: value}
    return flat


def cell_text(value: Any) -> str:
    return "" if value is None else str(value).strip()


def listed(names: Sequence[str]) -> str:
    shown = ", ".join(repr(name[:80]) for name in names[:30]) + (", ..." if len(names) > 30 else "")
    return shown or "(none)"
