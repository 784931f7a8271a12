"""Text that nobody wrote: placeholders for a missing answer, and labels that a site puts before each review."""

import re
from collections import Counter
from collections.abc import Iterable

# "None" and "no comment", and what shops write for a customer who only gave stars.
_IN_OTHER_LANGUAGES = (
    r"nada|ningun[oa]|sin comentarios?|no aplica|nenhuma?|sem coment[aá]rios?|nada a declarar"
    r"|rien( [àa] signaler)?|aucune?( commentaire)?|n[ée]ant|r\.?a\.?s|(pas de|sans) commentaires?"
    r"|nichts|nix|keine( angabe)?|kein kommentar|k\.\s?a|niente|nulla|nessun[oa]|nessun commento"
    r"|niets|niks|geen( commentaar| opmerkingen)?|n\.?v\.?t|nic|brak( uwag| komentarza)?|nie dotyczy"
    r"|нет|нету|ничего|без комментариев|yok|yorum yok|(tidak|tdk|gak?) ada|لا ?يوجد|لا ?شي[ءئ]?|لا تعليق"
    r"|暂?[无無]|[没沒]有|此用户[没未]有?(填写|及时)(评[价论]|评价内容).{0,12}|系统默认好评|默认好评"
    r"|(特に|とくに)?(なし|無し|ない|ありません|ないです)|없음|없다|없어요|없습니다"
)
_PLACEHOLDER = re.compile(
    r"[\s\-–—－ー_.?/*#\[(<（]*(n\s?[./\\]?\s?a|none|null|nil|nan|blank|x+|skipped|unanswered|deleted|removed|-99"
    r"|not (applicable|answered|provided)|(did ?n[o'’]t|declined to) (answer|respond|comment)"
    r"|no (answer|comments?|response|review( text)?|text|negative|positive)( (given|provided|available))?"
    r"|there are no comments available for this review|this (guest|user) didn['’]t leave a comment"
    r"|the user didn['’]t write a review,? and has left just a rating"
    rf"|{_IN_OTHER_LANGUAGES})?[\s.!\])>。！）]*",
    re.IGNORECASE,
)
_SET_APART = re.compile(r"\s*(?:[^|\n.!?]{1,40}\||\[[^\]\n]{1,80}\]|\([^)\n]{1,40}\))\s*")
_RUN_IN = re.compile(r"\s*[^:\n.!?。，]{1,40}?(?::\s|：|\s[-–—•·]\s|\n)\s*")


def is_placeholder(text: str) -> bool:
    return len(text) < 80 and bool(_PLACEHOLDER.fullmatch(text))


def _label_key(match: re.Match[str]) -> str:
    return " ".join(re.findall(r"\w+", match[0].lower()))


def common_labels(texts: Iterable[str]) -> frozenset[str]:
    """The openings, such as "✅ Trip Verified |", that too many different texts share for their writers to have chosen.

    Writers seldom start with a bar or a bracket, but often with "Update:", so that needs a larger share.
    """
    distinct = {text for text in texts if text.strip()}
    labels = set()
    for pattern, fewest in ((_SET_APART, 2), (_RUN_IN, max(5, len(distinct) // 4))):
        counts = Counter(_label_key(match) for text in distinct if (match := pattern.match(text)))
        labels |= {label for label, count in counts.items() if count >= fewest}
    return frozenset(labels)


def text_start(text: str, labels: frozenset[str]) -> int:
    """Where the writer's own words start."""
    for pattern in (_SET_APART, _RUN_IN):
        match = pattern.match(text)
        if match and match.end() < len(text):
            label = _label_key(match)
            if label in labels or ("verified" in label.split() and len(label.split()) <= 3):
                return match.end()
    return 0
