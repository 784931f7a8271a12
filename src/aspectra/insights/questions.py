"""The questions that texts answer. A survey gets a section for each."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from aspectra.errors import AspectraError
from aspectra.files.columns import spelling_key
from aspectra.insights.options import ReportOptions
from aspectra.insights.sources import Source
from aspectra.insights.tables import ALL_TEXTS, Tables

MOST_QUESTIONS = 40


@dataclass(frozen=True)
class Question:
    section: int
    wording: str | None
    stance: str | None


def find_questions(tables: Tables, sources: Sequence[Source], options: ReportOptions) -> list[Question]:
    """Makes `answers`, with the section of each text. There are no questions unless the results are a survey's."""
    asked = options.named_columns.get("question")
    in_cells = asked is not None and asked.casefold() != "column"
    tables.run(
        """
        CREATE TABLE wordings AS
        SELECT text, origin, if($in_cells, coalesce(cells.question, '(no question)'), '') AS cell
        FROM records JOIN entries USING (text) JOIN cells USING (entry)
        """,
        in_cells=in_cells,
    )
    found = tables.rows("""
        SELECT origin::TEXT, cell, file, heading, question, stance, count(*)
        FROM wordings JOIN origins USING (origin) JOIN files USING (origin) GROUP BY ALL ORDER BY min(text)
    """)
    keys, labels = [], []
    wordings: dict[str, str] = {}
    stances: dict[str, Counter[str]] = defaultdict(Counter)
    of_file: dict[int, set[str]] = defaultdict(set)
    for _, cell, file, heading, recorded, stance, count in found:
        roles = sources[file].roles
        labels.append(roles.label(heading))
        wording = " ".join((cell or (not asked and recorded) or labels[-1]).split())
        keys.append(key := roles.key(heading) if wording == labels[-1] else spelling_key(wording))
        wordings.setdefault(key, wording)
        of_file[file].add(key)
        stances[key].update({stance: count} if stance else {})
    if asked and len(wordings) > MOST_QUESTIONS:
        raise AspectraError(f"--question names a column with over {MOST_QUESTIONS} different values: check it.")

    questions = {
        key: Question(section, wording, max(sorted(stances[key]), key=stances[key].__getitem__, default=None))
        for section, (key, wording) in enumerate(wordings.items())
    }
    surveyed = bool(asked) or (options.question is None and _is_survey(questions, list(of_file.values())))
    places = [
        (origin, cell, label, questions[key].section if surveyed else ALL_TEXTS)
        for (origin, cell, *_), label, key in zip(found, labels, keys, strict=True)
    ]
    tables.create("places", "origin UBIGINT, cell TEXT, heading TEXT, section TINYINT", places)
    tables.run("""
        CREATE TABLE answers AS SELECT text, section FROM wordings JOIN places USING (origin, cell);
        CREATE TABLE headings AS SELECT DISTINCT origin, heading FROM places
    """)
    tables.drop("wordings", "places")
    if surveyed:
        return list(questions.values())
    only = [question for key, question in questions.items() if key != "title"]
    return [Question(ALL_TEXTS, only[0].wording, only[0].stance)] if len(only) == 1 else []


def _is_survey(questions: dict[str, Question], of_files: list[set[str]]) -> bool:
    """A title and a body are not a survey, and nor are two files that give their one text different headers."""
    asking = {key: question for key, question in questions.items() if key not in ("text", "title")}
    plainly = [q for q in asking.values() if "?" in (q.wording or "") or q.stance not in (None, "neutral")]
    side_by_side = any(len(keys - {"title"}) > 1 and keys & asking.keys() for keys in of_files)
    return 1 < len(questions) <= MOST_QUESTIONS and (side_by_side or len(plainly) > 1)
