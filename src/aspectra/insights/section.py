"""The figures for one set of texts: all of them, or the answers to one survey question."""

import heapq
from typing import Any

import numpy as np

from aspectra.insights.collector import COMPLAINT, FEATURE, OVERALL, PRAISE, REQUEST, TOPIC
from aspectra.insights.dates import periods_of
from aspectra.insights.headlines import headlines, without_repeats
from aspectra.insights.ratings import star_losses
from aspectra.insights.reviews import OK, Reviews
from aspectra.insights.statistics import net_sentiment, share
from aspectra.insights.storage import Array, ByTheme, Columns
from aspectra.insights.themes import HIDE, Themes
from aspectra.insights.trends import ANY_COMPLAINT, trend

MOST_THEMES, MOST_TESTED, MOST_SHOWN = 150, 25, 8
COMPARED_THEMES = 12


class Section:
    def __init__(self, reviews: Reviews, themes: Themes, same_words: Array, texts: Array) -> None:
        """`texts` is true for each text that belongs here. `same_words` gives equal opinion words one number."""
        self.reviews, self.themes, self._same_words = reviews, themes, same_words
        self.tally = reviews.tally(texts)
        self.texts = texts & (reviews.status == OK)
        self.counted = reviews.among(self.texts)
        mentions, sentences = reviews.collected.mentions, reviews.collected.sentences
        self._mentioned = self._by_theme(mentions, "text", reviews.of_text)
        self.listed, self.unlisted = self._listed()
        self.names = {theme: themes.name(theme) for theme in self.listed}

        self.requests = sentences.select(lambda rows: self._flagged(rows, REQUEST))
        self.uncovered = sentences.select(lambda rows: self.texts[rows["text"]] & (rows["flags"] == COMPLAINT))
        covering = themes.are(HIDE)
        covering[self.listed] = True
        for rows in mentions.blocks():
            covers = self._flagged(rows, COMPLAINT) & covering[themes.of_term[rows["term"]]] & (rows["sentence"] >= 0)
            self.uncovered[rows["sentence"][covers]] = False
        self.complaining = self._reviews_with(sentences, COMPLAINT) | self._reviews_with(mentions, COMPLAINT)

    def _flagged(self, rows: Array, flag: int) -> Array:
        flagged: Array = self.texts[rows["text"]] & (rows["flags"] & flag > 0)
        return flagged

    def _reviews_with(self, table: Columns, flag: int) -> Array:
        return self.reviews.among(table.select(lambda rows: rows["text"][self._flagged(rows, flag)]))

    def _by_theme(self, table: Columns, column: str, meaning: Array) -> ByTheme:
        """This section's rows of `table`, each with the `meaning` of its number in `column`."""

        def parts(rows: Array) -> tuple[Array, Array, Array]:
            rows = rows[self.texts[rows["text"]]]
            return self.themes.of_term[rows["term"]], meaning[rows[column]], rows["flags"]

        return ByTheme(table, parts)

    def _listed(self) -> tuple[list[int], int]:
        """The themes to show, largest first, and how many others were mentioned."""
        sizes = self._mentioned.distinct_values(len(self.themes))
        sizes[self.themes.are(HIDE)] = 0

        def rank(theme: int) -> tuple[int, str]:
            return -sizes[theme], self.themes.name(theme)

        fewest = np.sort(sizes[sizes > 0])[-MOST_THEMES:].min(initial=self.reviews.count + 1)
        shown = self.themes.are(TOPIC) | (self.themes.are(OVERALL) & (sizes > 0))
        shown[heapq.nsmallest(MOST_THEMES, np.flatnonzero(sizes >= fewest).tolist(), rank)] = True
        unlisted = np.count_nonzero(self.themes.are(FEATURE) & (sizes > 0) & ~shown)
        return sorted(np.flatnonzero(shown).tolist(), key=rank), int(unlisted)

    def _hits(self, theme: int) -> tuple[Array, Array]:
        """The reviews that mention a theme, and the flags of everything that each says of it."""
        reviews, flags = self._mentioned[theme]
        firsts = np.flatnonzero(np.diff(reviews, prepend=-1))
        return reviews[firsts], np.bitwise_or.reduceat(flags, firsts)

    def figures(self) -> dict[str, Any]:
        rows = self._theme_rows()
        themes = [row for row in rows if row["kind"] != OVERALL]
        distinct = without_repeats(themes)
        strengths, problems = headlines(distinct)
        sentences = self.reviews.collected.sentences["text"]
        uncovered, asking = (int(self.reviews.among(sentences[kind]).sum()) for kind in (self.uncovered, self.requests))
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

    def _theme_rows(self) -> list[dict[str, Any]]:
        opinions = self._by_theme(self.reviews.collected.opinions, "words", self._same_words)
        return [self._theme(theme, *opinions[theme]) for theme in self.listed]

    def _theme(self, theme: int, words: Array, word_flags: Array) -> dict[str, Any]:
        flags = self._hits(theme)[1]
        return {
            "id": theme,
            "name": self.names[theme],
            "kind": self.themes.kind(theme),
            **_split(flags),
            "share": share(len(flags), self.tally["analysed"]),
            "members": [{"term": term, "mentions": n} for term, n in self.themes.members(theme).most_common(30)],
            "opinions": {
                side: self._commonest(words[word_flags & flag > 0])
                for side, flag in (("positive", PRAISE), ("negative", COMPLAINT))
            },
        }

    def _commonest(self, words: Array) -> list[dict[str, Any]]:
        words, counts = np.unique(words, return_counts=True)
        return [
            {"words": self.reviews.collected.opinion_words[words[index]], "mentions": int(counts[index])}
            for index in np.argsort(-counts, kind="stable")[:5]
        ]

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
