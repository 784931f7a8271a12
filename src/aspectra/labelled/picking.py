"""Choosing the reviews that are most worth labelling: those that the model is unsure of, and unlike each other."""

import heapq
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from aspectra.files.mentions import LINE_KINDS, MentionTable
from aspectra.files.records import Record, json_bytes
from aspectra.labelled.annotation_tools import label_studio_task
from aspectra.labelled.example import fingerprint
from aspectra.results import Analysis
from aspectra.text.lemmas import lemmas
from aspectra.text.words import word_count

SHORTLIST = 20  # candidates kept for each review wanted
FEWEST_WORDS, MOST_WORDS = 5, 200  # shorter teaches little, and longer tires whoever labels


def worth_labelling(records: Iterable[Record], count: int) -> list[Record]:
    distinct: set[int] = set()

    def usable(record: Record) -> bool:
        if record["status"] != "ok" or (mark := fingerprint(record["text"])) in distinct:
            return False
        distinct.add(mark)
        return True

    shortlist = heapq.nlargest(SHORTLIST * count, filter(usable, records), key=_doubt)
    words = list(map(_vocabulary, shortlist))
    spread = Counter(word for found in words for word in found)
    taken: Counter[str] = Counter()

    def worth(index: int) -> float:
        """Doubt, times how much of its vocabulary recurs in this file but is not yet in the selection."""
        fresh = sum(min(spread[word], 2) / (1 + taken[word]) ** 3 for word in words[index])
        return _doubt(shortlist[index]) * fresh / (len(words[index]) + 5)

    # Worth only falls as the selection grows, so a stale value is an upper bound.
    queue = sorted((-worth(index), index) for index in range(len(shortlist)))
    chosen: list[Record] = []
    while queue and len(chosen) < count:
        _, index = heapq.heappop(queue)
        if queue and -(current := worth(index)) > queue[0][0]:
            heapq.heappush(queue, (-current, index))
        else:
            chosen.append(shortlist[index])
            taken.update(words[index])
    return chosen


def write_for_labelling(records: list[Record], path: Path) -> None:
    if path.suffix.lower() == ".json":
        path.write_bytes(json_bytes([label_studio_task(Analysis.from_dict(record)) for record in records]))
    elif path.suffix.lower() in LINE_KINDS:
        path.write_bytes(b"".join(json_bytes(record) + b"\n" for record in records))
    else:
        MentionTable(lambda: records).write(path)


def _vocabulary(record: Record) -> set[str]:
    """English words hardly inflect, and its short ones are mostly grammar."""
    if record["language"] == "en":
        return set(re.findall(r"\w{4,}", record["text"].lower()))
    return lemmas(record["text"], record["language"])


def _doubt(record: Record) -> float:
    doubts = [1 - aspect["confidence"] for aspect in record["aspects"]]
    # An opinion with no term in its sentence is where unknown jargon hides.
    doubts += [
        0.25
        for sentence in record["sentences"]
        if sentence["sentiment"] != "neutral"
        and not any(sentence["start"] <= a["start"] < sentence["end"] for a in record["aspects"])
    ]
    words = word_count(record["text"])
    return float((0.01 + sum(doubts)) / (words + 20) ** 0.5 * (1 if FEWEST_WORDS <= words <= MOST_WORDS else 0.01))
