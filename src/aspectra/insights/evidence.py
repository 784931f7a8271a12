"""The review text behind a summary: typical quotes, and the reviews that a reader can browse."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from aspectra.files.records import Record, json_bytes
from aspectra.highlight import Pieces, marked_pieces
from aspectra.insights.collector import COMPLAINT, PRAISE, REQUEST, TOPIC
from aspectra.insights.reviews import OK
from aspectra.insights.storage import Array
from aspectra.insights.summary import Summary
from aspectra.text.markup import Readable

QUOTES_PER_SIDE, LISTED_QUOTES = 2, 8
LONGEST_QUOTE = 400  # characters
BROWSING_BYTES = 5_000_000
BROWSED_OVERHEAD = 60  # the fewest bytes that a review takes beyond its text
REQUESTS, UNCOVERED = -2, -3  # stand in for a theme's id when browsing

Wanted = dict[int, list[tuple[list[Any], int, str, int]]]  # text -> (list to fill, rank, field of the record, place)


def add_evidence(summary: Summary, records: Iterable[Record], browsable: bool) -> list[dict[str, Any]]:
    """Put quotes into the summary's figures, and return the reviews to browse. `records` is a second pass."""
    wanted, lists = _choose_quotes(summary)
    tags = _browsing_tags(summary) if browsable else {}
    questions = summary.collected.texts["question"] if len(summary.sections) > 1 else None
    browsed: dict[int, dict[str, Any]] = {}
    for text, record in enumerate(records):
        for quotes, rank, kind, place in wanted.get(text, ()):
            quotes.append((rank, _quote(record, kind, record[kind][place])))
        if text in tags:
            browsed[text] = _browsed(summary, text, record, tags[text])
            if questions is not None:
                browsed[text]["review"]["section"] = int(questions[text])
    for quotes, size in lists:
        ranked = [quote for _, quote in sorted(quotes, key=lambda entry: entry[0])]
        quotes[:] = ranked if size is None else list({quote["text"].lower(): quote for quote in ranked}.values())[:size]
    sizes = np.cumsum([len(json_bytes(browsed[text])) + 5 * browsed[text]["marked"] for text in tags])
    return [browsed[text]["review"] for text in sorted(list(tags)[: np.searchsorted(sizes, BROWSING_BYTES)])]


def _choose_quotes(summary: Summary) -> tuple[Wanted, list[tuple[list[Any], int | None]]]:
    """Put empty lists into the figures. Return what each text is to add to them, and each list with its final size."""
    mentions, sentences = summary.collected.mentions.select(), summary.collected.sentences.select()
    themes = summary.themes.of_term[mentions["term"]]
    wanted: Wanted = defaultdict(list)
    lists: list[tuple[list[Any], int | None]] = []

    def want(table: Array, chosen: Array, kind: str, size: int | None, bonus: Array | int = 0) -> list[Any]:
        quotes: list[Any] = []
        ranked = chosen[np.argsort(-(table["quality"][chosen].astype(int) + bonus), kind="stable")]
        for rank, row in enumerate(table[ranked[: size and 3 * size]]):
            wanted[int(row["text"])].append((quotes, rank, kind, int(row["place"])))
        lists.append((quotes, size))
        return quotes

    usual_word = _usualness(summary)
    for section, figures in zip(summary.sections, summary.figures["sections"], strict=True):
        here = section.texts[mentions["text"]]
        for row in filter(None, [*figures["themes"], figures["overall"]]):
            found = np.flatnonzero(here & (themes == row["id"]))
            kind, flags = "topics" if row["kind"] == TOPIC else "aspects", mentions["flags"][found]
            row["quotes"] = {
                side: want(mentions, chosen := found[flags == flag], kind, QUOTES_PER_SIDE, usual_word[chosen])
                for side, flag in (("positive", PRAISE), ("negative", COMPLAINT))
            }
            if row["id"] in summary.watched:
                row["hits"] = want(mentions, found, kind, None)
        for name, chosen in (("requests", section.requests), ("uncovered_complaints", section.uncovered)):
            figures[name]["quotes"] = want(sentences, np.flatnonzero(chosen), "sentences", LISTED_QUOTES)
    return wanted, lists


def _usualness(summary: Summary) -> Array:
    """For each mention, a bonus for a quote that uses an opinion word which is common for its theme."""

    def pairs(rows: Array) -> Array:
        joined: Array = summary.themes.of_term[rows["term"]].astype(np.int64) << 32 | summary.same_words[rows["words"]]
        return joined

    opinions = summary.collected.opinions
    distinct, counts = np.unique(opinions.select(pairs), return_counts=True)
    bonuses = np.minimum(4 + 2 * np.log2(counts), 12)
    bonus = np.zeros(len(summary.collected.mentions))
    for rows in opinions.blocks():
        np.maximum.at(bonus, rows["mention"], bonuses[np.searchsorted(distinct, pairs(rows))])
    return bonus


def _browsing_tags(summary: Summary) -> dict[int, list[list[int]]]:
    """The texts to embed, most wanted first, each with its [theme, flags]. Every theme and side gets its turn."""
    collected = summary.collected
    texts, themes, flags = _tags(summary)
    ranked = _in_turns(texts, (themes - UNCOVERED) * 16 + flags, len(collected.texts))
    lengths = collected.texts["length"]
    ranked = ranked[((summary.reviews.status == OK) & (lengths < BROWSING_BYTES // 100))[ranked]]
    ranked = ranked[: BROWSING_BYTES // BROWSED_OVERHEAD]
    ranked = ranked[np.cumsum(lengths[ranked] + BROWSED_OVERHEAD, dtype=np.int64) < BROWSING_BYTES]
    tags: dict[int, list[list[int]]] = {text: [] for text in ranked.tolist()}
    for text, *tag in np.unique(np.stack([texts, themes, flags], 1)[np.isin(texts, ranked)], axis=0).tolist():
        tags[text].append(tag)
    return tags


def _in_turns(texts: Array, cells: Array, count: int) -> Array:
    """All `count` texts in order: one drawn from each cell, then a second from each, and so on, then those in none."""
    luck = np.random.default_rng(0).random(count, np.float32)
    order = np.lexsort((luck[texts], cells))
    turn = np.full(count, len(order), np.int32)
    for cell in np.split(texts[order], np.flatnonzero(np.diff(cells[order])) + 1):
        np.minimum.at(turn, cell, np.arange(len(cell), dtype=np.int32))
    return np.lexsort((luck, turn))


def _tags(summary: Summary) -> Array:
    """[3, tags]: the text, theme and flags of each."""
    mentions, sentence_texts = summary.collected.mentions, summary.collected.sentences["text"]
    texts, themes, flags = mentions["text"], summary.themes.of_term[mentions["term"]], mentions["flags"]
    tags = []
    for section in summary.sections:
        listed = section.texts[texts] & np.isin(themes, section.listed)
        tags.append(np.stack([texts[listed], themes[listed], flags[listed]], dtype=np.int32))
        for theme, flag, chosen in ((REQUESTS, REQUEST, section.requests), (UNCOVERED, COMPLAINT, section.uncovered)):
            tags.append(np.stack(np.broadcast_arrays(sentence_texts[chosen], theme, flag), dtype=np.int32))
    return np.concatenate(tags, axis=1)


def _browsed(summary: Summary, text: int, record: Record, tags: list[list[int]]) -> dict[str, Any]:
    reviews = summary.reviews
    review = reviews.of_text[text]
    pieces = _pieces(record["text"], 0, len(record["text"]), record["aspects"])
    shown: dict[str, Any] = {"row": record["row"], "pieces": pieces, "tags": tags}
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
