"""Cutting a sentence into clauses, each short enough to say one thing."""

import re
from functools import cache
from typing import NamedTuple

from aspectra.text.scripts import ARABIC_MARKS, EMOJI, HAN, UNSPACED, UNSPACED_LANGUAGES, UNSPACED_WORD

FEWEST_WORDS = 2
FEWEST_AFTER_AND = 3  # "bed and breakfast" and "rude and very slow" are one thing


class _Joiners(NamedTuple):
    """Regular expressions for what stands between a language's clauses."""

    but: str  # cuts even after one word: "Cheap but noisy"
    also: str
    others: str
    opening: str = ""  # dropped from a clause's start, but no reason to cut: these also stand inside one
    gaps: str = ""  # cuts that are no word of their own, such as the space after a verb's ending
    bound: str = ""  # no clause ends in this: the "aber" of "Das Zimmer war aber klein" joins nothing


_JOINERS = {
    "en": _Joiners(
        "but",
        "and",
        r"although|though|however|whereas|while|because|except|yet|(?<!\ba )plus|so that"
        r"|so(?= (?:i|we|it|you|they)\b)",
    ),
    "es": _Joiners("pero", "y", "aunque|sin embargo|porque|ya que|mientras que|así que|por lo que", "además"),
    "pt": _Joiners("mas", "e", "por[ée]m|embora|porque|pois|só que|no entanto|entretanto"),
    "fr": _Joiners("mais", "et", "car|parce que|alors que|tandis que|sauf que|bien que", "cependant|par contre|donc"),
    "de": _Joiners(
        "aber",
        "und",
        "weil|obwohl|sondern|sodass",
        "jedoch|allerdings|denn|doch",
        bound=r"\b(?:ist|sind|war|waren|hat|habe|haben|hatte|wird|wurde|kann|ich|es|man|wir|sich|dann|dafür) ",
    ),
    "it": _Joiners("ma", "ed?", "anche se|perch[éè]|poich[éè]|mentre|però", "tuttavia|inoltre|quindi"),
    "nl": _Joiners(
        "maar",
        "en",
        "hoewel|omdat|want|terwijl|waardoor|zodat",
        "echter|dus",
        bound=r"\b(?:is|zijn|was|waren|heb|heeft|had|kan|alleen|nog|er|ik|je|het|dan) ",
    ),
    "pl": _Joiners("ale", "i|oraz", "bo|ponieważ|gdyż|chociaż|choć|lecz|więc", "a|jednak|natomiast"),
    "ru": _Joiners("но", "и", "однако|хотя(?! бы)|потому что|так как|поэтому|зато", "а"),
    "tr": _Joiners("ama|fakat", "ve", "ancak|lakin|çünkü", "ayrıca"),
    "id": _Joiners("tapi|tetapi|tp", "dan", "namun|karena|padahal|walaupun|meskipun|sehingga"),
    "ar": _Joiners("و?لكن", "و", "بس|و?لكنه|و?لكنها|رغم|لأن|لان", gaps=" (?=وال)"),
    "zh": _Joiners(
        "但是?|可是|不过|不過", "而且|并且|並且", "然而|所以", gaps=f"(?<=[{HAN}])[ \u3000~～]+(?=[{HAN}])", bound="不"
    ),
    "ja": _Joiners(
        "しかし",
        "そして",
        "ただし",
        "(?:でも|ただ|また)(?=、)",
        gaps="(?:(?<=ですが|ますが|したが|せんが)|(?<=けど))(?![もね、])",
        bound="[はにをもの]",
    ),
    "ko": _Joiners(
        "하지만|그러나",
        "그리고",
        "그런데|근데|그래서|다만",
        gaps="(?<=지만|는데|은데|한데|으나|으며|[하좋았었있없않되]고) (?!싶|있)",
    ),
}
_RUNNING_ON = {
    "ja": re.compile("(?:[がてでくしりも]|けど|から|ため)$"),
    "ko": re.compile("(?:[고만데나며서]|니까)(?<!최고)$"),
}
_MARKS = r"[,;:](?!(?<=\d.)\d|/)|[()\[\]|•…—，、；：،؛（）]|\.{2,}|\s[-–&+]\s|[!?]+(?=\w)"
# "Food 😍 service 🤮". A lone emoji as often decorates a word in the middle of a clause.
_BETWEEN_EMOJI = rf"(?<=[{EMOJI}]) ?(?=\w[\w '’]{{0,80}}[{EMOJI}])"
_LEADING = r"[\s,;:.()\[\]|•…—–&+*>!?，、；：،؛（）¡・-]|\d{1,2}[.)]\s"
_TRAILING = " \t\r\n,;:.([|•…—–&+-!，、；：،؛（。！\u3000"


class _Rules(NamedTuple):
    cut: re.Pattern[str]
    leading: re.Pattern[str]
    word: re.Pattern[str]


def clause_spans(sentence: str, language: str | None = "en") -> list[tuple[int, int]]:
    """(start, end) of each clause, without the commas and conjunctions between them. There is always at least one."""
    rules = _rules(language if language in _JOINERS else "en")
    cuts = [cut for cut in rules.cut.finditer(sentence) if cut.lastgroup != "bound"]
    spans: list[tuple[int, int]] = []
    start = words = position = 0
    for cut, following in zip(cuts, [*(cut.start() for cut in cuts[1:]), len(sentence)], strict=False):
        words += len(rules.word.findall(sentence, position, cut.start()))
        position = cut.end()
        needed = FEWEST_AFTER_AND if cut.lastgroup == "also" else FEWEST_WORDS
        long_enough = words >= FEWEST_WORDS and len(rules.word.findall(sentence, position, following)) >= needed
        if long_enough or (words and cut.lastgroup == "but"):
            spans.append(_trimmed(sentence, start, cut.start(), rules))
            start, words = position, 0
    spans.append(_trimmed(sentence, start, len(sentence), rules))
    return [(start, end) for start, end in spans if start < end] or [(0, len(sentence))]


def runs_on(clause: str, language: str) -> bool:
    """Whether a clause ends as only one that leads to another does: "맛있었고", "狭いですが"."""
    return language in _RUNNING_ON and bool(_RUNNING_ON[language].search(clause))


@cache
def _rules(language: str) -> _Rules:
    but, also, others, opening, gaps, bound = _JOINERS[language]
    spaced = language not in UNSPACED_LANGUAGES
    before, after, word_end = (r"\b", r"(?![\w/-])", r"\b") if spaced else ("", "", "")
    cuts = [
        bound and rf"(?P<bound>{bound}(?:{but}|、){after})",
        rf"(?P<but>{before}(?:{but}){after})",
        rf"(?P<also>{before}(?:{also}){after}|\s&\s)",
        rf"{before}(?:{others}){after}",
        _MARKS,
        _BETWEEN_EMOJI,
        gaps,
    ]
    joiners = "|".join(filter(None, (but, also, others, opening)))
    word = rf"[\w'’{ARABIC_MARKS}]+" if spaced else rf"{UNSPACED_WORD}|[^\W{UNSPACED}]+"
    return _Rules(
        re.compile("|".join(filter(None, cuts)), re.IGNORECASE),
        re.compile(rf"(?:{_LEADING}|{before}(?:{joiners}){word_end})*", re.IGNORECASE),
        re.compile(rf"{word}|(?<=\w) ?[{EMOJI}]"),
    )


def _trimmed(sentence: str, start: int, end: int, rules: _Rules) -> tuple[int, int]:
    leading = rules.leading.match(sentence, start, end)
    start = leading.end() if leading else start
    return start, start + len(sentence[start:end].rstrip(_TRAILING))
