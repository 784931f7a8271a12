"""The language of each row, and of the whole report."""

from aspectra.insights.tables import Tables


def settle_languages(tables: Tables) -> None:
    """Makes `spoken`: a row is in the language of its longest text. A lone word does not prove a language."""
    tables.run(r"""
        CREATE TABLE proven AS
        SELECT language, count(*) AS texts FROM records
        WHERE status = 'ok' AND language NOTNULL
            AND NOT regexp_full_match(body, '[[:punct:]\s]*[[:alpha:]]+[[:punct:]\s]*')
        GROUP BY language;

        CREATE TABLE main_language AS
        SELECT coalesce(first(language ORDER BY texts DESC, language <> 'en', language), 'en') AS language FROM proven;

        UPDATE records SET language = (FROM main_language)
        WHERE status = 'ok' AND language NOT IN (SELECT language FROM proven) AND EXISTS (FROM proven);

        CREATE TABLE spoken AS
        SELECT entry, arg_max(language, (length, language)) AS language
        FROM records JOIN entries USING (text) WHERE status = 'ok' GROUP BY entry;

        DROP TABLE proven
    """)


def main_language(tables: Tables) -> str:
    """The one that points and themes are named in."""
    return str(tables.one("FROM main_language")[0])
