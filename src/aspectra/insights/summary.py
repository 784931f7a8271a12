"""The summary of a set of results: the numbers behind the terminal output, the report and its .json and .xlsx forms."""

from pathlib import PurePath
from typing import Any

import numpy as np

from aspectra.errors import AspectraError
from aspectra.files.columns import listed
from aspectra.insights.collector import TOPIC, Collector, asks_for_faults
from aspectra.insights.reviews import OK, Reviews
from aspectra.insights.section import Section
from aspectra.insights.statistics import holm
from aspectra.insights.storage import Array, first_equal
from aspectra.insights.themes import Themes

FORMAT = 1
MOST_QUESTIONS = 40


class Summary:
    def __init__(self, collected: Collector) -> None:
        self.collected, self.options = collected, collected.options
        self.reviews = reviews = Reviews(collected)
        self.themes = Themes(collected, self._term_counts())
        self.watched = self._watched()
        everything = np.ones(len(collected.texts), bool)
        parts: dict[str | None, Any] = {None: everything}
        if self._by_question():
            questions = collected.texts["question"]
            parts = {name: questions == index for name, index in collected.questions.items()}
        self.same_words = first_equal(collected.opinion_words)
        self.sections = [Section(reviews, self.themes, self.same_words, texts) for texts in parts.values()]
        sections = [{"question": name} | section.figures() for name, section in zip(parts, self.sections, strict=True)]
        self._judge_changes(sections)
        sources = [PurePath(source).name for source in collected.sources]
        self.figures: dict[str, Any] = {
            "format": FORMAT,
            "title": self.options.title
            or ", ".join(sources[:3]) + (f" and {len(sources) - 3} more" if sources[3:] else ""),
            "unit": "respondent" if "id" in collected.roles else "review",
            "models": list(collected.models),
            "reviews": reviews.tally(everything),
            "notes": reviews.notes,
            "sections": sections,
        }

    def _term_counts(self) -> Array:
        for name in self.collected.topics_asked:  # a topic that nobody mentions is an answer too
            self.collected.term_number(TOPIC, name)
        counts = np.zeros(len(self.collected.terms), np.int32)
        for rows in self.collected.mentions.blocks():
            np.add.at(counts, rows["term"][self.reviews.status[rows["text"]] == OK], 1)
        return counts

    def _by_question(self) -> bool:
        """Asked for, or several text columns that are plainly a survey's questions rather than a title and a body."""
        questions = list(self.collected.questions)
        if "question" in self.collected.roles:
            if len(questions) > MOST_QUESTIONS:
                raise AspectraError(f"--question names a column with over {MOST_QUESTIONS} different values: check it.")
            return bool(questions)
        surveyed = any("?" in question or asks_for_faults(question) for question in questions)
        return self.options.question is None and surveyed and 1 < len(questions) <= MOST_QUESTIONS

    def _watched(self) -> list[int]:
        topics = {
            name.casefold(): theme
            for theme in np.flatnonzero(self.themes.are(TOPIC)).tolist()
            for name in (self.themes.name(theme), *self.themes.members(theme))
        }
        if missing := [name for name in self.options.watch if name.casefold() not in topics]:
            asked = listed(list(self.collected.topics_asked))
            raise AspectraError(
                f"{missing[0]!r} is not among the results' topics, {asked}: analyse again with --watch."
            )
        return [topics[name.casefold()] for name in self.options.watch]

    def _judge_changes(self, sections: list[dict[str, Any]]) -> None:
        """Every comparison in the report is one family of tests."""
        parts = [*sections, *(group for section in sections for group in (section["groups"] or {}).get("groups", ()))]
        changes = [
            c for part in parts if part["trend"] for window in part["trend"]["comparisons"] for c in window["changes"]
        ]
        tested = [change for change in changes if change["p"] is not None]
        several_models = len(self.collected.models) > 1
        if several_models:
            self.reviews.notes.append(
                "These results come from different models, so a difference may be the model's rather than the "
                "reviews'. No change is called better or worse; analyse everything with one model to compare."
            )
        for change, stands in zip(tested, holm([change["p"] for change in tested]), strict=True):
            direction = "worse" if change["after"] > change["before"] else "better"
            change["verdict"] = "different models" if several_models else direction if stands else "no clear change"
            change["p"] = float(f"{change['p']:.3g}")
