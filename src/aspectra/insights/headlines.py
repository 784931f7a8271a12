"""Which themes are the main strengths and the main problems."""

from collections.abc import Mapping

from aspectra.insights.figures import Split
from aspectra.insights.terms import term_key
from aspectra.insights.themes import Listed

HEADLINES = 5
FEWEST_TO_RANK = 4  # reviews that praise a strength, or complain of a problem
SERIOUS = 0.25  # the share of a theme's reviews that complain


def headlines(themes: Mapping[int, Split]) -> tuple[list[int], list[int]]:
    """(strengths, problems). A theme that would be both is a problem if it is serious, and otherwise a strength."""
    usual = sum(t.complaints for t in themes.values()) / max(sum(t.reviews for t in themes.values()), 1)
    criticised = [i for i, t in themes.items() if t.complaints >= max(FEWEST_TO_RANK, min(SERIOUS, usual) * t.reviews)]
    # Many complaints count for less where they are a small part of what is said.
    criticised.sort(key=lambda i: -(themes[i].complaints ** 2) / themes[i].reviews)
    serious = [i for i in criticised[:HEADLINES] if themes[i].complaints >= SERIOUS * themes[i].reviews]
    praised = [i for i, t in themes.items() if t.positive >= FEWEST_TO_RANK and t.net_low > 0 and i not in serious]
    strengths = sorted(praised, key=lambda i: themes[i].negative - themes[i].positive)[:HEADLINES]
    problems = [i for i in criticised if i not in strengths][:HEADLINES]
    return sorted(strengths, key=lambda i: -themes[i].positive), sorted(problems, key=lambda i: -themes[i].complaints)


def rankable(themes: Mapping[int, Split], listed: Mapping[int, Listed]) -> dict[int, Split]:
    """The product itself is not ranked, and a term gives way to the topic of the same name, which includes it."""
    topics = {term_key(listed[i].name) for i, theme in themes.items() if listed[i].kind == "topic" and theme.reviews}
    return {
        i: theme
        for i, theme in themes.items()
        if listed[i].kind == "topic" or (listed[i].kind == "aspect" and term_key(listed[i].name) not in topics)
    }
