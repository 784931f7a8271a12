"""A term that is part of an e-mail address or an account number must not become a theme."""

from aspectra.insights.masking import masked
from aspectra.insights.tables import Tables


def drop_private_terms(tables: Tables) -> None:
    """A part cannot be told from any other word or number, so each is looked at in its text."""
    suspects = tables.stream(r"""
        SELECT text, body, spans FROM records JOIN (
            SELECT text, list([start, stop]) AS spans FROM mentions
            WHERE regexp_matches(spelling, '\pN')
                OR text IN (SELECT text FROM records WHERE regexp_matches(body, '[@＠]|&#0*64;|&#x0*40;|&commat;'))
            GROUP BY text
        ) USING (text)
    """)
    private = []
    for text, body, spans in suspects:
        shown = masked(body)
        private += [(text, start) for start, stop in spans if shown[start:stop] != body[start:stop]]
    tables.create("private", "text INT, start INT", private)
    tables.run("DELETE FROM mentions USING private p WHERE mentions.text = p.text AND mentions.start = p.start")
    tables.drop("private")
