"""The review text behind a summary: typical quotes, and the reviews that a reader can browse."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from aspectra.files.records import Record, json_bytes
from aspectra.highlight import Pieces, marked_pieces
from aspectra.insights.collector import COMPLAINT, PRAISE, REQUEST, TOPIC
from aspectra.insights.reviews import OK, Array
from aspectra.insights.section import Section
from aspectra.insights.summary import Summary
from aspectra.text.markup import Readable

QUOTES_PER_SIDE, LISTED_QUOTES = 2, 8
LONGEST_QUOTE = 400  # characters
BROWSING_BYTES = 5_000_000
REQUESTS, UNCOVERED = -2, -3  # stand in for a theme's id when browsing


def add_evidence(summary: Summary, records: Iterable[Record], browsable: bool) -> list[dict[str, Any]]:
    """Put quotes into the summary's figures, and return the reviews to browse. `records` is a second pass."""
    collected = summary.collected
    first_sentence = np.searchsorted(collected.sentences["text"], np.arange(len(collected.texts)))
    # text -> (list to fill, rank, kind of thing, its place in the record)
    wanted: dict[int, list[tuple[list[Any], int, str, int]]] = defaultdict(list)
    lists: list[tuple[list[Any], int | None]] = []

    def want(table: Any, chosen: Array, kind: str, size: int | None, bonus: Array | int = 0) -> list[Any]:
        quotes: list[Any] = []
        ranked = chosen[np.argsort(-(table["quality"][chosen].astype(int) + bonus), kind="stable")]
        for rank, index in enumerate(ranked[: size and 3 * size].tolist()):
            text = int(table["text"][index])
            place = index - first_sentence[text] if kind == "sentences" else table["place"][index]
            wanted[text].append((quotes, rank, kind, int(place)))
        lists.append((quotes, size))
        return quotes

    usual_word = _usualness(summary)
    for section, figures in zip(summary.sections, summary.figures["sections"], strict=True):
        for row in filter(None, [*figures["themes"], figures["overall"]]):
            mentions = np.flatnonzero(section.mentions & (summary.theme_of_mention == row["id"]))
            kind, flags = "topics" if row["kind"] == TOPIC else "aspects", collected.mentions["flags"][mentions]
            row["quotes"] = {
                side: want(
                    collected.mentions, chosen := mentions[flags == flag], kind, QUOTES_PER_SIDE, usual_word[chosen]
                )
                for side, flag in (("positive", PRAISE), ("negative", COMPLAINT))
            }
            if row["id"] in summary.watched:
                row["hits"] = want(collected.mentions, mentions, kind, None)
        for name, chosen in (("requests", section.requests), ("uncovered_complaints", section.uncovered)):
            figures[name]["quotes"] = want(collected.sentences, np.flatnonzero(chosen), "sentences", LISTED_QUOTES)

    tags = _browsing_tags(summary) if browsable else {}
    browsed: dict[int, dict[str, Any]] = {}
    for text, record in enumerate(records):
        for quotes, rank, kind, place in wanted.get(text, ()):
            quotes.append((rank, _quote(record, kind, record[kind][place])))
        if text in tags:
            browsed[text] = _browsed(summary, text, record, tags[text])
    for quotes, size in lists:
        ranked = [quote for _, quote in sorted(quotes, key=lambda entry: entry[0])]
        quotes[:] = ranked if size is None else list({quote["text"].lower(): quote for quote in ranked}.values())[:size]
    sizes = np.cumsum([len(json_bytes(browsed[text])) + 5 * browsed[text]["marked"] for text in tags])
    return [browsed[text]["review"] for text in sorted(list(tags)[: np.searchsorted(sizes, BROWSING_BYTES)])]


def _usualness(summary: Summary) -> Array:
    """For each mention, a bonus for a quote that uses an opinion word which is common for its theme."""
    opinions = summary.collected.opinions
    pairs = summary.theme_of_mention[opinions["mention"]].astype(np.int64) << 32 | opinions["words"]
    _, which, counts = np.unique(pairs, return_inverse=True, return_counts=True)
    bonus = np.zeros(len(summary.theme_of_mention))
    np.maximum.at(bonus, opinions["mention"], np.minimum(4 + 2 * np.log2(counts[which]), 12))
    return bonus


def _browsing_tags(summary: Summary) -> dict[int, list[list[int]]]:
    """The texts to embed, most wanted first, each with its [theme, flags]. Every theme and side gets its turn."""
    collected = summary.collected
    parts = [np.zeros((3, 0), np.int64)]
    for section in summary.sections:
        parts += _tags(section, summary)
    texts, themes, flags = np.concatenate(parts, axis=1)
    luck = np.random.default_rng(0).random(len(collected.texts))
    cells = (themes - UNCOVERED) * 16 + flags
    order = np.lexsort((luck[texts], cells))
    turn = np.full(len(luck), float(len(order)))
    np.minimum.at(turn, texts[order], np.arange(len(order)) - np.searchsorted(cells[order], cells[order]))
    ranked = np.lexsort((luck, turn))
    ranked = ranked[
        (summary.reviews.status[ranked] == OK) & (collected.texts["length"][ranked] < BROWSING_BYTES // 100)
    ]
    ranked = ranked[np.cumsum(collected.texts["length"][ranked].astype(np.int64) + 30) < BROWSING_BYTES]
    tags: dict[int, list[list[int]]] = {text: [] for text in ranked.tolist()}
    for text, *tag in np.unique(np.stack([texts, themes, flags], 1)[np.isin(texts, ranked)], axis=0).tolist():
        tags[text].append(tag)
    return tags


def _tags(section: Section, summary: Summary) -> list[Array]:
    mentions, sentences = summary.collected.mentions, summary.collected.sentences
    listed = section.mentions & np.isin(summary.theme_of_mention, section.listed)
    tags = [np.stack([mentions["text"][listed], summary.theme_of_mention[listed], mentions["flags"][listed]])]
    for theme, flag, chosen in ((REQUESTS, REQUEST, section.requests), (UNCOVERED, COMPLAINT, section.uncovered)):
        tags.append(np.stack(np.broadcast_arrays(sentences["text"][chosen], theme, flag)))
    return tags


def _browsed(summary: Summary, text: int, record: Record, tags: list[list[int]]) -> dict[str, Any]:
    reviews = summary.reviews
    review = reviews.of_text[text]
    pieces = _pieces(record["text"], 0, len(record["text"]), record["aspects"])
    shown: dict[str, Any] = {"row": record["row"], "pieces": pieces, "tags": tags}
    if len(summary.sections) > 1:
        shown["section"] = int(summary.collected.texts["question"][text])
    if reviews.ratings and not np.isnan(rating := reviews.ratings[2][review]):
        shown["rating"] = float(rating)
    if reviews.dates and not np.isnat(day := reviews.dates[1][review]):
        shown["date"] = str(day)
    if column := summary.collected.roles.get("by"):
        shown["group"] = summary.collected.cell(record, column)
    # The page spells each of these characters with six.
    return {"review": shown, "marked": sum(map(record["text"].count, "<>&'"))}


def _quote(record: Record, kind: str, found: dict[str, Any]) -> dict[str, Any]:
    text = record["text"]
    whole = {"start": 0, "end": len(text)}
    sentence = next((s for s in record["sentences"] if s["start"] <= found["start"] < s["end"]), whole)
    start = max(sentence["start"], min(found["start"] - LONGEST_QUOTE // 2, sentence["end"] - LONGEST_QUOTE))
    end = min(sentence["end"], start + LONGEST_QUOTE)
    pieces = _pieces(text, start, end, [found] if kind == "aspects" else record["aspects"])
    pieces = [["…"]] * (start > sentence["start"]) + pieces + [["…"]] * (end < sentence["end"])
    shown = {"text": "".join(piece[0] for piece in pieces), "pieces": pieces, "row": record["row"]}
    return shown | ({"sentiment": found["sentiment"]} if kind == "topics" else {})


def _pieces(text: str, start: int, end: int, aspects: Iterable[dict[str, Any]]) -> Pieces:
    return [[Readable(words).text, *role] for words, *role in marked_pieces(text, aspects, start, end)]
