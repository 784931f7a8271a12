"""Ratings: their average, what each complaint costs in stars, and the Net Promoter Score."""

import math
from typing import NamedTuple

import numpy as np

from aspectra.errors import AspectraError
from aspectra.insights.facts import Columns
from aspectra.insights.figures import Loss, NetPromoterScore, Ratings
from aspectra.insights.scope import Scope, Subjects
from aspectra.insights.statistics import Z95, evidence, holm, net_interval, normal_tails
from aspectra.insights.tables import COMPLAINT, EVERYONE, PRAISE, Tables

FEWEST = 5  # rated reviews with a complaint, and without it
MOST_LOSSES = 8
SMALL = 30  # reviews; the variance of fewer is taken as at least that of all


class Rated(NamedTuple):
    reviews: int
    mean: float
    variance: float

    def without(self, part: "Rated") -> "Rated":
        reviews = self.reviews - part.reviews
        mean = (self.reviews * self.mean - part.reviews * part.mean) / reviews
        squares = self.reviews * (self.variance + self.mean**2) - part.reviews * (part.variance + part.mean**2)
        return Rated(reviews, mean, max(0.0, squares / reviews - mean**2))


def check_direction(tables: Tables, columns: Columns) -> None:
    """Ratings that fall as the text gets kinder are on a scale that runs the other way."""
    found = "sentences" if tables.one("SELECT count(*) FROM sentences")[0] else "mentions"
    correlation, reviews = tables.one(f"""
        SELECT corr(rating, tone), count(rating)
        FROM reviews JOIN (
            SELECT review, avg(sign(flags & {PRAISE}) - sign(flags & {COMPLAINT})) AS tone
            FROM {found} JOIN counted USING (text) GROUP BY review
        ) USING (review)
    """)
    if reviews >= 2 * FEWEST and (correlation or 0) + Z95 / math.sqrt(reviews) < -0.1:
        worst, best = columns.scale
        raise AspectraError(
            f"Ratings in {columns.rating!r} run against the text: {best:g} reads worse than {worst:g}. "
            f"If {worst:g} is best, pass --rating-scale {best:g}-{worst:g}; to leave ratings out, --rating none."
        )


def rated(scope: Scope) -> dict[int, Rated]:
    found = scope.rows("""
        SELECT subject, count(rating) AS rated, round(avg(rating), 9), round(var_pop(rating), 9) FROM raised
        WHERE section = $section GROUP BY subject HAVING rated > 0
    """)
    return {subject: Rated(*figures) for subject, *figures in found}


def star_losses(scope: Scope, subjects: Subjects, ratings: dict[int, Rated]) -> dict[int, Loss]:
    """How the reviews that raise each subject are rated against the rest."""
    everyone = ratings.get(EVERYONE, Rated(0, 0, 0))
    compared = [s for s in subjects if s in ratings and FEWEST <= ratings[s].reviews <= everyone.reviews - FEWEST]
    tested = [s for s in compared if subjects[s].tested and not subjects[s].welcome]
    chances = [_chance(ratings[subject], everyone, scope.layout.columns) for subject in tested]
    clear = {subject for subject, stands in zip(tested, holm(chances, scope.significance), strict=True) if stands}
    losses = {}
    for subject in compared:
        with_it, without = ratings[subject], everyone.without(ratings[subject])
        gap = with_it.mean - without.mean
        margin = Z95 * math.sqrt(sum(_variance_of_mean(side, everyone) for side in (with_it, without)))
        losses[subject] = Loss(
            theme=subjects[subject].name,
            id=subject,
            reviews=with_it.reviews,
            with_=round(with_it.mean, 2),
            without=round(without.mean, 2),
            gap=round(gap, 2),
            low=round(gap - margin, 2),
            high=round(gap + margin, 2),
            of_average=round(gap * with_it.reviews / everyone.reviews, 3),
            clear=subject in clear and gap + margin < 0,
        )
    return losses


def _variance_of_mean(side: Rated, everyone: Rated) -> float:
    own = side.variance * side.reviews / (side.reviews - 1)
    return (own if side.reviews >= SMALL else max(own, everyone.variance)) / side.reviews


def _chance(part: Rated, everyone: Rated, columns: Columns) -> float:
    """A rating is treated as a fraction of a success, which allows for most ratings being at one end of the scale."""
    lowest, width = min(columns.scale), max(columns.scale) - min(columns.scale)
    observed, rate = part.reviews * (part.mean - lowest) / width, (everyone.mean - lowest) / width
    variance = everyone.variance / width**2 * part.reviews * (everyone.reviews - part.reviews) / (everyone.reviews - 1)
    if not variance:
        return 1.0
    due, side = np.array(rate * part.reviews), np.array(part.reviews)
    strength = evidence(np.array(observed), due, np.array(variance), rate * everyone.reviews, everyone.reviews, side)
    return normal_tails(math.sqrt(strength))


def rating_figures(columns: Columns, everyone: Rated | None, losses: list[Loss]) -> Ratings | None:
    if columns.rating is None:
        return None
    worst, best = columns.scale
    return Ratings(
        column=columns.rating,
        lowest=min(worst, best),
        highest=max(worst, best),
        reversed=worst > best,
        rated=everyone.reviews if everyone else 0,
        average=round(everyone.mean, 2) if everyone else None,
        losses=tuple(sorted((loss for loss in losses if loss.clear), key=lambda loss: loss.of_average)[:MOST_LOSSES]),
    )


def promoter_scores(scope: Scope) -> dict[int | None, NetPromoterScore]:
    """Of each group, and of all under None. Those who gave a score but wrote nothing count too."""
    found = scope.tables.rows("""
        SELECT grp, count(*), count_if(recommend >= 9), count_if(recommend <= 6) FROM scores
        GROUP BY ROLLUP (grp) HAVING count(*) > 0 AND (grp NOTNULL OR grouping(grp) = 1)
    """)
    column = scope.layout.columns.recommend or ""
    return {
        group: NetPromoterScore(column, answers, up, answers - up - down, down, *net_interval(up, down, answers))
        for group, answers, up, down in found
    }


def group_averages(scope: Scope) -> dict[int, float]:
    averages = scope.rows(f"""
        SELECT grp, round(avg(rating), 2) FROM raised WHERE section = $section AND subject = {EVERYONE} GROUP BY grp
    """)
    return dict(averages)
