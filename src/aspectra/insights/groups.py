"""Groups side by side: how often each says something, and which differences stand beyond chance."""

from collections import defaultdict

import numpy as np

from aspectra.insights.figures import GroupRate
from aspectra.insights.scope import Scope, Subjects
from aspectra.insights.statistics import exact_test, holm, share
from aspectra.insights.tables import EVERYONE

FEWEST_REVIEWS = 10  # in a group, and outside it
FEWEST_HITS = 5

Rates = dict[int, dict[int, GroupRate]]  # subject -> group -> rate


def group_rates(scope: Scope, subjects: Subjects) -> Rates:
    """Each group is compared with all the others together."""
    counts: dict[int, dict[int, int]] = defaultdict(lambda: defaultdict(int))
    for subject, group, reviews in scope.rows("""
        SELECT subject, grp, people(respondent) FROM raised WHERE section = $section AND grp NOTNULL
        GROUP BY ALL ORDER BY grp
    """):
        counts[subject][group] = reviews
    sizes = dict(counts[EVERYONE])
    size = sum(sizes.values())
    hits = {subject: sum(counts[subject].values()) for subject in (EVERYONE, *subjects)}

    judged = [g for g in sizes if g < scope.layout.named_groups and FEWEST_REVIEWS <= sizes[g] <= size - FEWEST_REVIEWS]
    tested = judged[:1] if len(sizes) == 2 else judged  # two groups are one comparison
    pairs = [(s, g) for s in subjects if subjects[s].tested and hits[s] >= FEWEST_HITS for g in tested]
    chances = [exact_test(counts[s][g], *np.array([[hits[s]], [size], [sizes[g]]])) for s, g in pairs]
    clear = {pair for pair, stands in zip(pairs, holm(chances, scope.significance), strict=True) if stands}
    if len(sizes) == 2:
        clear = {(subject, group) for subject, _ in clear for group in judged}

    rates: Rates = defaultdict(dict)
    for subject in hits:
        for group, members in sizes.items():
            own, others = counts[subject][group], hits[subject] - counts[subject][group]
            more = own * (size - members) > others * members
            verdict = subjects[subject].verdict(more) if (subject, group) in clear else None
            name = scope.layout.groups[group]
            rates[subject][group] = GroupRate(name, own, share(own, members), share(others, size - members), verdict)
    return rates
