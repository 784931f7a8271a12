"""Grouping terms and topics into themes, and choosing those that each section lists."""

import html
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

from aspectra.insights.languages import main_language
from aspectra.insights.masking import masked
from aspectra.insights.options import ReportOptions
from aspectra.insights.product_names import Usage, product_names
from aspectra.insights.tables import ALL_TEXTS, Tables
from aspectra.insights.terms import leaders, term_form, term_key
from aspectra.insights.theme_rules import HIDE, OVERALL, ThemeRules

if TYPE_CHECKING:
    from aspectra.analyzer import Analyzer

MOST_THEMES = 150  # listed in a section
MOST_COMPARED = 600  # terms whose meanings are compared; rarer ones are grouped by spelling alone
PRODUCT = "the product as a whole"


class Listed(NamedTuple):
    name: str
    kind: Literal["aspect", "topic", "overall"]


@dataclass(frozen=True)
class Themes:
    count: int  # listed or not; their ids are below it
    by_id: dict[int, Listed]  # all that any section lists
    listed: dict[int, list[int]]  # in each section, largest first
    unlisted: dict[int, int]
    of_topic: dict[str, int]
    keys: set[str]  # those of the themes file that some term or topic has


def find_themes(
    tables: Tables, analyzer: "Analyzer", topics: Sequence[str], rules: ThemeRules, options: ReportOptions
) -> Themes:
    """Makes `terms` and `topic_themes`, with the theme of each spelling and topic. A hidden one's is NULL."""
    _key_terms(tables)
    _group_terms(tables, analyzer, rules)
    renamed = {topic: rules.renamed.get(term_key(topic), topic) for topic in topics}
    names = {topic: topic if name == OVERALL else name for topic, name in renamed.items()}
    shown = {topic: name for topic, name in names.items() if not (rules.hides(topic) or rules.hides(name))}
    ids = {name: index for index, name in enumerate(dict.fromkeys(shown.values()))}
    of_topic = {topic: ids[name] for topic, name in shown.items()}
    tables.create("topic_themes", "name TEXT, subject INT", of_topic.items())

    tables.run(
        f"""
        CREATE TABLE themes AS
        SELECT theme, first(kind) AS kind, coalesce(first(given), arg_min(shown, place)) AS name,
            first(given) NOTNULL OR arg_min(writers, place) >= $fewest AS showable,
            ($first + row_number() OVER (ORDER BY sum(mentions) DESC, theme) - 1)::INT AS subject
        -- A theme is named in the main language if anybody names it so
        FROM (SELECT *, (language <> $main OR writers < $fewest, -mentions, shown) AS place FROM grouped)
        WHERE kind <> '{HIDE}' GROUP BY theme
        """,
        first=len(ids),
        main=main_language(tables),
        fewest=options.fewest_writers,
    )
    tables.run("""
        CREATE TABLE terms AS SELECT spelling, shown, writers, subject FROM grouped LEFT JOIN themes USING (theme)
    """)
    by_id = {index: Listed(name, "topic") for name, index in ids.items()}
    listed: dict[int, list[int]] = defaultdict(lambda: list(ids.values()))
    unlisted: dict[int, int] = defaultdict(int)
    for section, subject, name, kind, others in tables.rows(f"""
        SELECT section, subject, name, kind, count_if(kind = 'aspect') OVER (PARTITION BY section)
        FROM (
            SELECT section, subject, count(DISTINCT respondent) AS reviews
            FROM (
                SELECT unnest(list_distinct([section, {ALL_TEXTS}])) AS section, subject, respondent
                FROM mentions JOIN counted USING (text) JOIN terms USING (spelling) WHERE start >= lead
            ) GROUP BY ALL
        ) JOIN themes USING (subject)
        QUALIFY showable AND (
            row_number() OVER (PARTITION BY section ORDER BY showable DESC, reviews DESC, name) <= {MOST_THEMES}
            OR kind = '{OVERALL}'
        )
    """):
        by_id[subject] = Listed(masked(name), kind)
        listed[section].append(subject)
        unlisted[section] = others - sum(by_id[theme].kind == "aspect" for theme in listed[section])
    wanted = sorted({key for keys in rules.lines.values() for key in keys})
    keys = tables.column("SELECT DISTINCT key FROM spellings WHERE key IN $wanted::TEXT[]", wanted=wanted)
    count = len(ids) + tables.one("SELECT count(*) FROM themes")[0]
    tables.drop("spellings", "grouped", "themes")
    return Themes(count, by_id, listed, unlisted, of_topic, {*keys, *map(term_key, topics)})


def _key_terms(tables: Tables) -> None:
    found = tables.stream(
        """
        SELECT spelling, if(2 * count_if(code = $main) >= count(*), $main, min(code) FILTER (code <> $main)),
            count(*), count_if(overall), count(capitalised), count_if(capitalised), count(DISTINCT respondent)
        FROM mentions JOIN counted USING (text)
        JOIN (SELECT text, coalesce(language, $main) AS code FROM records) USING (text)
        WHERE start >= lead GROUP BY spelling
        """,
        main=main_language(tables),
    )
    counts = "mentions INT, overall INT, inside INT, capitalised INT, writers INT"
    rows = ((*row, *_keys(*row[:2])) for row in found)
    tables.create("spellings", f"spelling TEXT, language TEXT, {counts}, shown TEXT, form TEXT, key TEXT", rows)


def _keys(spelling: str, language: str) -> tuple[str, str, str]:
    *words, last = html.unescape(spelling).lower().split() or [""]
    shown = " ".join([*words, last.capitalize() if language == "de" else last])
    return shown, term_form(shown), term_key(shown)


def _group_terms(tables: Tables, analyzer: "Analyzer", rules: ThemeRules) -> None:
    """Makes `grouped`. What a themes file says of a term goes for those that mean the same, unless it names them."""
    commonest = tables.rows(f"""
        SELECT form, min(key), first(language ORDER BY mentions DESC, shown),
            first(shown ORDER BY mentions DESC, shown), sum(mentions),
            sum(overall) / sum(mentions), coalesce(sum(capitalised) / nullif(sum(inside), 0), 0)
        FROM spellings GROUP BY form ORDER BY sum(mentions) DESC, form LIMIT {MOST_COMPARED}
    """)
    usages = [Usage(*row[3:]) for row in commonest]
    joins = leaders([usage.term for usage in usages], [row[2] for row in commonest], analyzer.meanings.vectors)
    names = product_names(usages)
    meanings = [
        (rank, *commonest[rank][:2], *commonest[leader][:2], usages[leader].term in names)
        for rank, leader in enumerate(joins)
    ]
    tables.create("meanings", "rank INT, form TEXT, key TEXT, leader TEXT, leader_key TEXT, named BOOL", meanings)
    said = {key: HIDE if rules.hides(name) else name for key, name in rules.renamed.items()}
    tables.create("rules", "key TEXT, name TEXT", (said | dict.fromkeys(rules.hidden, HIDE)).items())
    tables.create("exact_rules", "form TEXT, name TEXT", rules.exact.items())
    # A word is the product itself or a feature by majority, so that one theme never appears on both sides.
    tables.run(f"""
        CREATE TABLE grouped AS
        SELECT spelling, shown, language, mentions, writers,
            CASE WHEN rule IN ('{HIDE}', '{OVERALL}') THEN rule WHEN rule ISNULL AND product THEN '{OVERALL}'
                ELSE 'aspect' END AS kind,
            if(kind = '{OVERALL}', '{PRODUCT}', rule) AS given,
            coalesce('named ' || given, meaning) AS theme
        FROM (
            SELECT spellings.*, coalesce(m.leader, by_key.leader, spellings.key) AS meaning,
                coalesce(exact.name, own.name, led.name) AS rule,
                2 * sum(overall) OVER same > sum(mentions) OVER same OR bool_or(m.named) OVER same AS product
            FROM spellings LEFT JOIN meanings m USING (form)
            LEFT JOIN (SELECT key, min_by(leader, rank) AS leader FROM meanings GROUP BY key) by_key
                ON by_key.key = spellings.key
            LEFT JOIN rules own ON own.key = spellings.key LEFT JOIN rules led ON led.key = m.leader_key
            LEFT JOIN exact_rules exact ON exact.form = spellings.form
            WINDOW same AS (PARTITION BY meaning)
        )
    """)
    tables.drop("meanings", "rules", "exact_rules")
