"""How the reviews that mention a theme feel about it, and in which words."""

from collections import defaultdict

from aspectra.insights.figures import Member, Split, Wording
from aspectra.insights.masking import masked
from aspectra.insights.scope import Scope
from aspectra.insights.statistics import net_interval
from aspectra.insights.tables import COMPLAINT, PRAISE, REQUEST
from aspectra.text.markup import Readable

MOST_MEMBERS, MOST_WORDS = 30, 5
OWN_SIDE = 0.3  # of a word's uses; below it, "better" is no word of complaint


def _split(reviews: int = 0, positive: int = 0, negative: int = 0, mixed: int = 0, requests: int = 0) -> Split:
    neutral, net = reviews - positive - negative - mixed, net_interval(positive, negative, reviews)
    return Split(reviews, positive, negative, mixed, neutral, negative + mixed, requests, *net)


def splits(scope: Scope, by: str = "NULL") -> dict[tuple[int, int | None], Split]:
    """For each subject, and each value of a column of `reviews`."""
    found = scope.rows(f"""
        SELECT subject, part, count(*), count_if(side = {PRAISE}), count_if(side = {COMPLAINT}),
            count_if(side = {PRAISE | COMPLAINT}), count_if(said & {REQUEST} > 0)
        FROM (
            SELECT subject, {by} AS part, bit_or(flags) AS said, said & {PRAISE | COMPLAINT} AS side
            FROM members JOIN reviews USING (review, respondent) WHERE section = $section
            GROUP BY subject, part, respondent
        )
        GROUP BY subject, part
    """)
    return defaultdict(_split, {(subject, part): _split(*counts) for subject, part, *counts in found})


def theme_members(scope: Scope, fewest_writers: int) -> dict[int, list[Member]]:
    """The spellings of each theme, commonest first."""
    members = defaultdict(list)
    for subject, term, mentions in scope.rows(
        f"""
        SELECT subject, term, mentions FROM (
            SELECT h.subject, coalesce(shown, lower(spelling)) AS term, count(*) AS mentions
            FROM section_hits h LEFT JOIN terms USING (spelling, subject)
            WHERE section = $section AND spelling NOTNULL AND coalesce(writers >= $fewest, true) GROUP BY ALL
        )
        QUALIFY row_number() OVER (PARTITION BY subject ORDER BY mentions DESC, term) <= {MOST_MEMBERS}
        ORDER BY mentions DESC, term
        """,
        fewest=fewest_writers,
    ):
        members[subject].append(Member(masked(term), mentions))
    return members


def opinion_words(scope: Scope, fewest_writers: int) -> dict[tuple[int, int], list[Wording]]:
    """For each theme, and PRAISE or COMPLAINT, the commonest first."""
    wordings = defaultdict(list)
    for subject, side, words, mentions in scope.rows(
        f"""
        SELECT subject, side, words, mentions FROM (
            SELECT subject, flags & {PRAISE | COMPLAINT} AS side, words, count(*) AS mentions,
                count(DISTINCT respondent) AS writers
            FROM (
                SELECT subject, flags, respondent, unnest(marks).words AS words FROM section_hits
                WHERE section = $section
            )
            WHERE side > 0 GROUP BY subject, side, words
            QUALIFY sum(mentions) OVER (PARTITION BY side, words) / sum(mentions) OVER (PARTITION BY words)
                >= {OWN_SIDE}
        )
        WHERE writers >= $fewest
        QUALIFY row_number() OVER (PARTITION BY subject, side ORDER BY mentions DESC, words) <= {MOST_WORDS}
        ORDER BY mentions DESC, words
        """,
        fewest=fewest_writers,
    ):
        wordings[subject, side].append(Wording(Readable(masked(words)).text, mentions))
    return wordings
