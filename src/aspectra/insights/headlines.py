"""Which themes are the main strengths and the main problems."""

from typing import Any

from aspectra.insights.collector import TOPIC
from aspectra.insights.themes import theme_key

Row = dict[str, Any]

HEADLINES = 5
FEWEST_TO_RANK = 4  # reviews that praise a strength, or complain of a problem
SERIOUS = 0.25  # the share of a theme's reviews that complain


def headlines(themes: list[Row]) -> tuple[list[Row], list[Row]]:
    """(strengths, problems). A theme that would be both is a problem if it is serious, and otherwise a strength."""
    usual = sum(row["complaints"] for row in themes) / max(sum(row["reviews"] for row in themes), 1)
    criticised = [
        row for row in themes if row["complaints"] >= max(FEWEST_TO_RANK, min(SERIOUS, usual) * row["reviews"])
    ]
    # Many complaints count for less where they are a small part of what is said.
    criticised = sorted(criticised, key=lambda row: -(row["complaints"] ** 2) / row["reviews"])
    serious = [row for row in criticised[:HEADLINES] if row["complaints"] >= SERIOUS * row["reviews"]]
    praised = [row for row in themes if row["positive"] >= FEWEST_TO_RANK and row["net_low"] > 0 and row not in serious]
    strengths = sorted(praised, key=lambda row: row["negative"] - row["positive"])[:HEADLINES]
    problems = [row for row in criticised if row not in strengths][:HEADLINES]
    return sorted(strengths, key=lambda row: -row["positive"]), sorted(problems, key=lambda row: -row["complaints"])


def without_repeats(themes: list[Row]) -> list[Row]:
    """A term gives way to the user's topic of the same name, which includes it."""
    topics = {theme_key(row["name"]) for row in themes if row["kind"] == TOPIC and row["reviews"]}
    return [row for row in themes if row["kind"] == TOPIC or theme_key(row["name"]) not in topics]
