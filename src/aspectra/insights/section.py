"""The figures for one set of texts: all of them, or the answers to one survey question."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from aspectra.insights.collector import COMPLAINT, OVERALL, PRAISE, REQUEST, TOPIC
from aspectra.insights.dates import periods_of
from aspectra.insights.headlines import headlines, without_repeats
from aspectra.insights.ratings import star_losses
from aspectra.insights.reviews import OK, Array, Reviews
from aspectra.insights.statistics import net_sentiment, share
from aspectra.insights.themes import Theme
from aspectra.insights.trends import ANY_COMPLAINT, trend

MOST_THEMES, MOST_TESTED, MOST_SHOWN = 150, 25, 8
COMPARED_THEMES = 12


class Section:
    def __init__(self, reviews: Reviews, themes: Sequence[Theme], theme_of_mention: Array, texts: Array) -> None:
        """`texts` is true for each text that belongs here."""
        self.reviews, self.themes, self.theme_of_mention = reviews, themes, theme_of_mention
        self.names = [theme.name for theme in themes]
        self._words = list(reviews.collected.opinion_words)
        self.tally = reviews.tally(texts)
        self.texts = texts & (reviews.status == OK)
        self.counted = self._reviews_among(np.flatnonzero(self.texts))
        mentions, sentences = reviews.collected.mentions, reviews.collected.sentences
        self.mentions = self.texts[mentions["text"]]
        self.sentences = self.texts[sentences["text"]]

        self.hit_theme, self.hit_review, self.hit_flags = self._distinct_hits()
        self.listed = self._listed()

        negative = mentions["flags"] & COMPLAINT > 0
        themed = np.isin(theme_of_mention, self.listed + self._hidden())
        complaints = self.sentences & (sentences["flags"] & COMPLAINT > 0)
        self.uncovered = complaints & (sentences["flags"] == COMPLAINT)
        self.uncovered[mentions["sentence"][negative & themed & (mentions["sentence"] >= 0)]] = False
        self.requests = self.sentences & (sentences["flags"] & REQUEST > 0)
        self.complaining = self._reviews_among(sentences["text"][complaints]) | self._reviews_among(
            mentions["text"][self.mentions & negative]
        )

    def _distinct_hits(self) -> tuple[Array, Array, Array]:
        """One for each theme and review, sorted by theme, with everything that the review says of it."""
        mentions = self.reviews.collected.mentions
        themes, reviews = self.theme_of_mention[self.mentions], self.reviews.of_text[mentions["text"][self.mentions]]
        order = np.lexsort((reviews, themes))
        themes, reviews, flags = themes[order], reviews[order], mentions["flags"][self.mentions][order]
        first = np.ones(len(order), bool)
        first[1:] = (themes[1:] != themes[:-1]) | (reviews[1:] != reviews[:-1])
        return themes[first], reviews[first], np.bitwise_or.reduceat(flags, np.flatnonzero(first))

    def _reviews_among(self, texts: Array) -> Array:
        among = np.zeros(self.reviews.count, bool)
        among[self.reviews.of_text[texts]] = True
        return among

    def _hidden(self) -> list[int]:
        return [index for index, theme in enumerate(self.themes) if theme.hidden]

    def _listed(self) -> list[int]:
        sizes = np.bincount(self.hit_theme, minlength=len(self.themes))
        ranked = [
            t for t in sorted(range(len(sizes)), key=lambda t: (-sizes[t], self.names[t])) if not self.themes[t].hidden
        ]
        found = [t for t in ranked if sizes[t]]
        self.unlisted = sum(self.themes[t].kind != TOPIC for t in found[MOST_THEMES:])
        shown = set(found[:MOST_THEMES])
        return [
            t
            for t in ranked
            if t in shown or self.themes[t].kind == TOPIC or (self.themes[t].kind == OVERALL and sizes[t])
        ]

    def _hits(self, theme: int) -> tuple[Array, Array]:
        """(reviews, flags)"""
        start, stop = np.searchsorted(self.hit_theme, np.array([theme, theme + 1], self.hit_theme.dtype))
        return self.hit_review[start:stop], self.hit_flags[start:stop]

    def figures(self) -> dict[str, Any]:
        rows = [self._theme(theme) for theme in self.listed]
        themes = [row for row in rows if row["kind"] != OVERALL]
        distinct = without_repeats(themes)
        strengths, problems = headlines(distinct)
        sentences = self.reviews.collected.sentences["text"]
        uncovered, asking = (
            int(self._reviews_among(sentences[kind]).sum()) for kind in (self.uncovered, self.requests)
        )
        wanted = sorted((row for row in distinct if row["requests"] > 1), key=lambda row: -row["requests"])[:MOST_SHOWN]
        complaining = int(self.complaining.sum())
        by_complaints = sorted((row for row in distinct if row["complaints"]), key=lambda row: -row["complaints"])
        complainers = {row["id"]: self._complainers(row["id"]) for row in by_complaints[:MOST_TESTED]}
        return {
            "reviews": self.tally,
            "complaining": complaining,
            "strengths": [{"theme": row["name"], "id": row["id"]} for row in strengths],
            "problems": [{"theme": row["name"], "id": row["id"]} for row in problems],
            "overall": next((row for row in rows if row["kind"] == OVERALL), None),
            "themes": themes,
            "unlisted_themes": self.unlisted,
            "requests": {
                "reviews": asking,
                "share": share(asking, self.tally["analysed"]),
                "themes": [{"theme": row["name"], "id": row["id"], "reviews": row["requests"]} for row in wanted],
            },
            "uncovered_complaints": {"reviews": uncovered, "share": share(uncovered, complaining)},
            "ratings": self._ratings(complainers),
            "trend": self._trend(self.counted, complainers),
            "groups": self._groups([row["id"] for row in distinct[:COMPARED_THEMES]], complainers),
        }

    def _complainers(self, theme: int) -> Array:
        reviews, flags = self._hits(theme)
        complainers: Array = reviews[flags & COMPLAINT > 0]
        return complainers

    def _theme(self, theme: int) -> dict[str, Any]:
        flags = self._hits(theme)[1]
        return {
            "id": theme,
            "name": self.names[theme],
            "kind": self.themes[theme].kind,
            **_split(flags),
            "share": share(len(flags), self.tally["analysed"]),
            "members": [
                {"term": term, "mentions": count} for term, count in self.themes[theme].members.most_common(30)
            ],
            "opinions": self._opinion_words(theme),
        }

    def _opinion_words(self, theme: int) -> dict[str, list[dict[str, Any]]]:
        collected = self.reviews.collected
        of_mention = collected.opinions["mention"]
        if self.themes[theme].kind == TOPIC:  # a topic borrows the words of the terms in its sentences that agree
            said = collected.mentions["sentence"].astype(np.int64) * 16 + collected.mentions["flags"]
            here = np.isin(said[of_mention], said[self.mentions & (self.theme_of_mention == theme)])
        else:
            here = (self.theme_of_mention[of_mention] == theme) & self.mentions[of_mention]
        flags, used = collected.mentions["flags"][of_mention[here]], collected.opinions["words"][here]
        return {
            side: [
                {"words": self._words[word], "mentions": count}
                for word, count in Counter(used[flags & flag > 0].tolist()).most_common(5)
            ]
            for side, flag in (("positive", PRAISE), ("negative", COMPLAINT))
        }

    def _ratings(self, complainers: dict[int, Array]) -> dict[str, Any] | None:
        if self.reviews.ratings is None:
            return None
        column, (worst, best), all_ratings = self.reviews.ratings
        ratings = np.where(self.counted, all_ratings, np.nan)
        return {
            "column": column,
            "lowest": min(worst, best),
            "highest": max(worst, best),
            "reversed": worst > best,
            "rated": int((~np.isnan(ratings)).sum()),
            "average": _average(ratings),
            "losses": star_losses(ratings, complainers, self.names)[:MOST_SHOWN],
        }

    def _trend(self, among: Array, complainers: dict[int, Array]) -> dict[str, Any] | None:
        if self.reviews.dates is None:
            return None
        column, days = self.reviews.dates
        dated = self.counted & ~np.isnat(days)
        if not dated.any():
            return None
        period = np.full(self.reviews.count, -1)
        unit, labels, period[dated] = periods_of(days[dated])
        series = {ANY_COMPLAINT: np.flatnonzero(self.complaining)} | complainers
        extent = {"column": column, "unit": unit, "from": str(days[dated].min()), "to": str(days[dated].max())}
        return extent | trend(labels, np.where(among, period, -1), series, self.names)

    def _groups(self, themes: list[int], complainers: dict[int, Array]) -> dict[str, Any] | None:
        if (column := self.reviews.collected.roles.get("by")) is None:
            return None
        hits = {theme: self._hits(theme) for theme in themes}
        groups = []
        for name, member in self.reviews.groups(column, self.counted).items():
            groups.append(
                {
                    "name": name,
                    "reviews": int(member.sum()),
                    "complaining_share": share((member & self.complaining).sum(), member.sum()),
                    "rating": self.reviews.ratings and _average(self.reviews.ratings[2][member]),
                    "themes": [
                        {"theme": self.names[t], "id": t, **_split(flags[member[who]])}
                        for t, (who, flags) in hits.items()
                    ],
                    "trend": self._trend(member, complainers),
                }
            )
        return {"column": column, "groups": groups}


def _split(flags: Array) -> dict[str, Any]:
    verdicts = np.bincount(flags & (PRAISE | COMPLAINT), minlength=PRAISE + COMPLAINT + 1).tolist()
    positive, negative, mixed = verdicts[PRAISE], verdicts[COMPLAINT], verdicts[PRAISE | COMPLAINT]
    return {
        "reviews": len(flags),
        "positive": positive,
        "negative": negative,
        "mixed": mixed,
        "neutral": verdicts[0],
        "complaints": negative + mixed,
        "requests": int(np.count_nonzero(flags & REQUEST)),
        **net_sentiment(positive, negative, len(flags)),
    }


def _average(ratings: Array) -> float | None:
    known = ratings[~np.isnan(ratings)]
    return round(float(known.mean()), 2) if len(known) else None
