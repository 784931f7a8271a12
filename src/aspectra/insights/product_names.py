"""Which terms are names of the product itself, such as "Alexa" or "BA", and so not features of it."""

from collections.abc import Sequence
from typing import NamedTuple

import simplemma

FEWEST_MENTIONS = 10
CAPITALISED = 0.4  # of its mentions; few writers take care
SOMETIMES_A_VERDICT = 0.05
COMMON, COMMONEST = 25, 2  # terms
LONGEST_ACRONYM = 3  # "AC" and "UI" have capitals without being names


class Usage(NamedTuple):
    term: str
    mentions: int
    overall: float  # the share of them that the model takes for a verdict on the whole
    capitalised: float  # the share that have a capital, among those inside a sentence


def product_names(terms: Sequence[Usage]) -> set[str]:
    """For terms from the commonest down.

    The model sees one sentence, in which a name could be a part as well as the whole. The file tells more: a proper
    name is the product if it is sometimes judged as the whole, or if hardly anything is mentioned more.
    """
    proper = [usage for usage in terms if usage.capitalised >= CAPITALISED]
    names = {
        usage.term
        for usage in terms[:COMMON]
        if usage in proper
        and usage.mentions >= FEWEST_MENTIONS
        and (usage.overall >= SOMETIMES_A_VERDICT or (usage in terms[:COMMONEST] and _is_no_word(usage.term)))
    }
    return names | {usage.term for usage in proper if usage.term.partition(" ")[0] in names and usage.overall}


def _is_no_word(term: str) -> bool:
    lemma = simplemma.lemmatize(term, lang="en", low_memory=True)
    known = lemma.islower() and simplemma.is_known(term, lang="en", low_memory=True)
    return len(term) > LONGEST_ACRONYM and " " not in term and not known
