"""How often a report on pure noise makes a claim, and how often it finds a planted rise. Seeded."""

import random
from collections import Counter
from collections.abc import Iterator

import typer

from aspectra.insights.figures import Figures
from benchmarks.made_results import saying, summary_of

PLANTED = "The wifi kept dropping"
THINGS = """bed lift pool shower breakfast towel carpet mattress heating window kettle fridge lobby garage sauna gym
balcony pillow curtain lamp mirror toilet sink wardrobe television phone safe door lock stairs garden terrace bar
restaurant coffee sofa desk chair corridor"""
RATES = {PLANTED: 0.04} | {f"The {thing} was dirty": 0.25 / rank**0.8 for rank, thing in enumerate(THINGS.split(), 2)}
STARS = {5: 50, 4: 20, 3: 10, 2: 7, 1: 13}


def year(seed: int, each_month: int = 60, rise: float = RATES[PLANTED]) -> Iterator[dict]:
    """Twelve months of reviews with 40 complaints, whose ratings and branches have nothing to do with them."""
    chance = random.Random(seed)
    for number in range(12 * each_month):
        month = number // each_month + 1
        said = [s for s, rate in (RATES | {PLANTED: rise} if month > 10 else RATES).items() if chance.random() < rate]
        made = saying(
            *said,
            date=f"2026-{month:02}-{chance.randint(1, 28):02}",
            rating=chance.choices(list(STARS), list(STARS.values()))[0],
            branch=chance.choice("AAABBCD"),
        )
        yield made | {"text": f"{made['text']} {number}"}


def claims(figures: Figures) -> set[str]:
    """The kinds of claim that a report makes anywhere."""
    made = set()
    for section in figures.every_section:
        subjects, groups = (*section.points, *section.themes), section.groups.groups if section.groups else ()
        series = [subject.trend for subject in subjects]
        series += [one for part in (section, *groups) if part.trend for one in part.trend.complaints]
        if any(change and (change.clear or change.mix) for one in series if one for change in (one.change, one.since)):
            made.add("change")
        if any(subject.stars and subject.stars.clear for subject in subjects):
            made.add("lost stars")
        verdicts = [rate.verdict for subject in subjects for rate in subject.groups]
        if any(verdicts) or any(group.complaining_verdict for group in groups):
            made.add("group difference")
    return made


def finds_the_rise(figures: Figures) -> tuple[bool, bool]:
    """Whether the complaint is called worse, and whether since the right month."""
    (theme,) = (theme for theme in figures.overview.themes if theme.name == "wifi")
    change = theme.trend.change
    worse = change is not None and change.verdict == "worse"
    return worse, worse and change.since == "November 2026"


def main(runs: int = 400) -> None:
    for options in ({}, {"by": "branch"}):
        noise, worse, dated = Counter(), 0, 0
        for seed in range(runs):
            with summary_of(year(seed), **options) as summary:
                noise.update(claims(summary))
            with summary_of(year(runs + seed, rise=0.2), **options) as summary:
                found = finds_the_rise(summary)
            worse, dated = worse + found[0], dated + found[1]
        print(f"{runs} reports, {options or 'no options'}, {len(summary.points)} points. On noise: {dict(noise)}")
        print(f"  a rise from 4% to 20% in the last two months: found in {worse}, with the right month in {dated}")


if __name__ == "__main__":
    typer.run(main)
