"""A term that is part of an e-mail address or an account number must not become a theme."""

from aspectra.insights.masking import masked
from aspectra.insights.tables import Tables

REACH = 100  # characters on each side, enough to see the whole of an address or a number


def drop_private_terms(tables: Tables) -> None:
    """A part cannot be told from any other word or number, so each is looked at in its text."""
    tables.create("private", "text INT, start INT")
    for suspects in tables.blocks(rf"""
        SELECT text, greatest(0, start - {REACH}), start, stop FROM mentions
        WHERE regexp_matches(spelling, '\pN') OR text IN (
            SELECT text FROM records WHERE body LIKE '%@%' OR body LIKE '%＠%'
            UNION ALL
            SELECT text FROM records WHERE regexp_matches(body, '&(#0*64|#x0*40|commat);')
        )
    """):
        around = tables.excerpts([(text, first, stop + REACH) for text, first, _, stop in suspects])
        private = [
            (text, start)
            for (text, first, start, stop), words in zip(suspects, around, strict=True)
            if not masked(words).startswith(words[start - first : stop - first], start - first)
        ]
        tables.insert("private", private)
    tables.run("DELETE FROM mentions USING private p WHERE mentions.text = p.text AND mentions.start = p.start")
    tables.drop("private")
